//! Collects what one pipeline's jobs do, within a budget.

use std::rc::Rc;

use super::files::{Files, Kind};
use super::shell::Escape;
use super::step::{Context, Operation, Step};
use super::tool::{self, Tool};
use super::variables::Variables;
use crate::cause::Side;
use crate::hosts::document::Document;
use crate::hosts::scope::Field;

/// A few files that use each other can stand for any number of steps. A unit is about one command.
const BUDGET: usize = 1_000_000;
const COST_OF_A_FILE: usize = 64;

pub struct Walk<'a> {
    files: &'a Files,
    side: Side,
    budget: usize,
    pub steps: Vec<Step<'a>>,
    /// The reusable workflows that it calls.
    pub called: Vec<&'a str>,
    /// What earlier steps of this job wrote to `GITHUB_ENV`.
    pub exported: Variables<'a>,
    operations: Vec<Operation<'a>>,
}

impl<'a> Walk<'a> {
    pub fn new(files: &'a Files, side: Side) -> Self {
        let (steps, called, exported, operations) = Default::default();
        Self { files, side, budget: BUDGET, steps, called, exported, operations }
    }

    /// Goes into another file or script, unless that leads back to itself or too far.
    pub fn enter(&mut self, context: &mut Context<'a>, file: Option<Field<'a>>) -> Option<()> {
        self.spend(COST_OF_A_FILE).then(|| context.enter(file))?
    }

    /// Returns whether any is left.
    pub fn spend(&mut self, effort: usize) -> bool {
        self.budget = self.budget.saturating_sub(effort);
        self.budget > 0
    }

    pub fn open(&self, kind: Kind, path: &str) -> &'a [Document] {
        self.files.open(kind, path, self.side)
    }

    pub fn perform(&mut self, operation: Operation<'a>, context: &Context<'a>) {
        let tool = match operation.action() {
            Some(action) => tool::of_action(&action),
            None => tool::of_command(&operation.texts()),
        };
        self.steps.extend(tool.map(|tool| Step {
            tool,
            operation: operation.clone(),
            context: context.clone(),
            escapes: Default::default(),
            operations: Default::default(),
            at: self.operations.len(),
        }));
        self.operations.push(operation);
    }

    /// `run` goes through one job.
    pub fn job(&mut self, run: impl FnOnce(&mut Self)) {
        let first = self.steps.len();
        run(self);
        self.exported = Variables::default();
        let operations = std::mem::take(&mut self.operations).into();
        self.steps[first..].iter_mut().for_each(|step| step.operations = Rc::clone(&operations));
    }

    /// Among the steps from index `first` on.
    pub fn has_a_gate_from(&self, first: usize) -> bool {
        self.steps[first..].iter().any(|step| step.tool == Tool::Gate)
    }

    pub fn let_escape(&mut self, first: usize, escapes: impl IntoIterator<Item = Escape> + Clone) {
        self.steps[first..].iter_mut().for_each(|step| step.escapes.extend(escapes.clone()));
    }
}
