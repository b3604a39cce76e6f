//! A step that runs an agent or this gate, with all that holds for it, wherever that was written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::condition::Condition;
use super::shell::Escape;
use super::tool::Tool;
use super::variables::Variables;
use crate::assets::Format;
use crate::git::path;
use crate::hosts::scope::{Field, Site};
use crate::syntax::Line;
use crate::syntax::imports::normalized;

/// Both forges stop at about this many nested files.
pub const MAX_NESTING: usize = 10;
pub const WORKSPACE: &str = "${{ github.workspace }}";
const OTHER_NAMES_OF_THE_ROOT: [&str; 3] = ["$GITHUB_WORKSPACE", "$CI_PROJECT_DIR", "$(git rev-parse --show-toplevel)"];

/// A command or a `uses`, with the pipeline's own variables filled in.
#[derive(Clone)]
pub struct Operation<'a> {
    /// The `uses` or script, at its line.
    pub source: Field<'a>,
    /// In GitLab, the job.
    pub step: Field<'a>,
    pub words: Vec<(String, Line)>,
    /// Only an action has them.
    pub inputs: Option<Vec<(Field<'a>, String)>>,
}

/// A key that can keep a step from running, or its failure from counting.
pub struct Limit<'a> {
    pub field: Field<'a>,
    /// When it does not.
    pub condition: Condition,
}

#[derive(Clone)]
pub struct Context<'a> {
    pub format: Format,
    /// The file and the job that a run starts from, which may call others.
    pub workflow: Field<'a>,
    pub job: Field<'a>,
    pub step: Field<'a>,
    pub permissions: Option<Field<'a>>,
    pub limits: Vec<Rc<Limit<'a>>>,
    pub variables: Variables<'a>,
    pub folder: String,
    /// The files that led here, with `None` for a script in quotes.
    nesting: Vec<Option<&'a str>>,
}

pub struct Step<'a> {
    pub tool: Tool,
    pub operation: Operation<'a>,
    pub context: Context<'a>,
    pub escapes: BTreeSet<Escape>,
    /// All that its job does, and its own index in that.
    pub operations: Rc<[Operation<'a>]>,
    pub at: usize,
}

impl<'a> Operation<'a> {
    pub fn texts(&self) -> Vec<&str> {
        self.words.iter().map(|(text, _)| &text[..]).collect()
    }

    /// Its action's repository or folder.
    pub fn action(&self) -> Option<String> {
        let (uses, _) = self.words.first().filter(|_| self.inputs.is_some())?;
        uses.split('@').next().map(str::to_lowercase)
    }

    pub fn input(&self, key: &str) -> Option<&(Field<'a>, String)> {
        self.inputs.as_ref()?.iter().rfind(|(field, _)| field.key.eq_ignore_ascii_case(key))
    }

    /// Equal for two that do the same.
    pub fn canonical(&self) -> String {
        let inputs = self.inputs.iter().flatten().map(|(field, value)| format!(" {}={value}", field.key));
        self.texts().join(" ") + &String::from_iter(BTreeSet::from_iter(inputs))
    }
}

impl Limit<'_> {
    /// What stands in its place among the other revision's limits. `own` are those of its own revision.
    pub fn counterpart<'a>(&self, others: &[&Limit<'a>], own: &[&Limit<'_>]) -> Option<Field<'a>> {
        let is_edited = |other: &&&Limit<'a>| own.iter().all(|limit| limit.condition != other.condition);
        others.iter().filter(is_edited).map(|other| other.field).find(|field| field.key == self.field.key)
    }
}

impl<'a> Context<'a> {
    pub fn new(format: Format, workflow: Field<'a>, job: Field<'a>) -> Self {
        let (limits, variables, folder, nesting) = Default::default();
        Self { format, workflow, job, step: job, permissions: None, limits, variables, folder, nesting }
    }

    /// `None` if the file leads back to itself, or lies too deep.
    pub fn enter(&mut self, file: Option<Field<'a>>) -> Option<()> {
        let path = file.map(|top| &*top.document.path);
        let is_new = path.is_none() || !self.nesting.contains(&path);
        (is_new && self.nesting.len() < MAX_NESTING).then(|| self.nesting.push(path))
    }

    pub fn limit(&mut self, field: Field<'a>, condition: Condition) {
        self.limits.push(Rc::new(Limit { field, condition }));
    }

    /// A path from the root. One that leaves the repository starts with `/`.
    pub fn locate(&self, word: &str) -> String {
        let rooted = OTHER_NAMES_OF_THE_ROOT.iter().chain([&WORKSPACE]).find_map(|root| word.strip_prefix(root));
        let beside = word.rsplit_once(')').filter(|(start, _)| start.starts_with("$(") && start.contains("dirname"));
        let (folder, rest) = match (rooted, beside.zip(self.nesting.iter().flatten().last())) {
            (Some(rest), _) => ("", rest.to_owned()),
            (_, Some(((inside, rest), script))) => {
                // As in `$(cd "$(dirname "$0")/.." && pwd)`.
                let way = inside.split_once(')').and_then(|(_, after)| after.split(['"', ' ']).next());
                (path::parent(script), [way.unwrap_or_default(), rest].concat())
            }
            _ if word.starts_with(['/', '~', '$']) || self.folder.starts_with('/') => return format!("/{word}"),
            _ => (&self.folder[..], word.to_owned()),
        };
        normalized(folder, &rest).unwrap_or_else(|| format!("/{word}"))
    }
}

/// The events that start a workflow.
pub fn triggers(workflow: Field<'_>) -> BTreeMap<&str, Field<'_>> {
    let named = workflow.get("on").into_iter().flat_map(Field::items);
    named
        .flat_map(|item| item.text().map(|name| (name, item)).into_iter().chain(item.entries().map(|it| (it.key, it))))
        .collect()
}

impl<'a> Step<'a> {
    pub fn job(&self) -> &'a str {
        self.context.job.key
    }

    pub fn triggers(&self) -> BTreeMap<&'a str, Field<'a>> {
        if self.context.format == Format::Workflow { triggers(self.context.workflow) } else { BTreeMap::new() }
    }

    /// What its job does before it.
    pub fn earlier(&self) -> &[Operation<'a>] {
        self.operations.get(..self.at).unwrap_or_default()
    }

    /// Those whose key is among `keys`, from the outermost.
    pub fn limits(&self, keys: &[&str]) -> Vec<&Limit<'a>> {
        self.context.limits.iter().map(|limit| &**limit).filter(|limit| keys.contains(&limit.field.key)).collect()
    }

    /// The variable or input whose edit changed the step, if the step itself reads as before.
    pub fn edited_variable(&self, old: &Step<'_>) -> Option<Site> {
        let written = |step: &Step<'_>| {
            let Operation { source, step, inputs, .. } = &step.operation;
            if inputs.is_some() { step.canonical() } else { source.canonical() }
        };
        let now = Some(self.operation.canonical()).filter(|_| written(old) == written(self))?;
        let edited = self.context.variables.0.iter().filter_map(|(name, variable)| {
            let before = old.context.variables.0.get(name);
            let is_edited = before.is_none_or(|before| before.field.canonical() != variable.field.canonical());
            (is_edited && now.contains(&*variable.value)).then_some((before, variable))
        });
        let (before, variable) = edited.max_by_key(|(_, variable)| variable.value.len())?;
        Site::of(before.map(|it| it.field), Some(variable.field)).filter(|_| now != old.operation.canonical())
    }
}
