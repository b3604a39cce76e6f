//! What the job does before the gate, which decides what the gate sees and which program it is.

use std::collections::BTreeSet;

use super::{Weakening, invocation};
use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::Findings;
use crate::hosts::pipeline::checkout::{self, git};
use crate::hosts::pipeline::step::{Operation, Step};
use crate::syntax::text::listed;

/// They tell the gate, git or the shell where to look.
const STEERING_VARIABLES: &str =
    "BASH_ENV CI_COMMIT_SHA GITHUB_EVENT_NAME GITHUB_EVENT_PATH GITHUB_SHA GIT_DIR GIT_WORK_TREE SHELLOPTS";
const HARMLESS_PROGRAMS: &str = ": [ [[ apk apt apt-get case cat chmod date echo env exit false for grep head jq ls mkdir \
    mktemp printenv printf pwd set sleep tail tee test touch true type wc which";
const HARMLESS_GIT: &str = "clone config describe diff fetch lfs log ls-files merge-base rev-list rev-parse show status \
    submodule version";

pub fn weakenings(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let mut found = Vec::new();
    if let (None, Some((operation, revision))) = (misplaced_head(old), misplaced_head(new)) {
        let words = Phrase::new("now runs on a checkout that is not the change's");
        found.push((words, Some(checkout::site(operation).into()), revision));
    }
    for (name, variable) in &new.context.variables.0 {
        let is_the_forges_own =
            variable.value.trim_matches(['$', '{', '}', ' ']).replace('.', "_").eq_ignore_ascii_case(name);
        let steers = (listed(STEERING_VARIABLES, name) || name.starts_with("CI_MERGE_REQUEST_")) && !is_the_forges_own;
        if steers && old.context.variables.get(name) != Some(&variable.value) {
            let words = Phrase::new("is now steered by ").quote(name);
            found.push((words, Some(variable.field.into()), variable.value.to_string()));
        }
    }
    for operation in added(old, new).filter(|operation| moves_a_branch_to_head(&operation.texts())) {
        let words = Phrase::new("now runs after a branch is moved to the change");
        found.push((words, Some(operation.source.into()), operation.canonical()));
    }
    found
}

/// Warns of new commands that could get in the gate's way: any in its own step, and those elsewhere that use git or
/// install the gate.
pub fn unexplained(old: &Step<'_>, new: &Step<'_>, findings: &mut Findings) {
    let could_interfere = |operation: &&Operation<'_>| {
        let words = operation.texts();
        let is_near = std::ptr::eq(operation.step.node, new.operation.step.node)
            || words.iter().any(|word| word.to_ascii_lowercase().contains("policygate"));
        match (git(&words), &words[..]) {
            (Some((subcommand, _)), _) => !listed(HARMLESS_GIT, subcommand),
            (_, ["policygate", ..]) => false,
            _ => is_near && operation.inputs.is_none() && !listed(HARMLESS_PROGRAMS, words[0]),
        }
    };
    let commands = Vec::from_iter(added(old, new).filter(could_interfere));
    let Some(first) = commands.first() else { return };
    let summary = Phrase::new("Before policygate, the job now runs ");
    let summary = summary.quote_all(BTreeSet::from_iter(commands.iter().map(|command| &command.words[0].0)));
    let gain = [new.job().to_owned()].into_iter().chain(commands.iter().map(|command| command.canonical()));
    findings.add(&hosts::NEEDS_REVIEW, first.source.into(), summary, gain);
}

fn added<'s, 'a>(old: &Step<'_>, new: &'s Step<'a>) -> impl Iterator<Item = &'s Operation<'a>> + use<'s, 'a> {
    let known = BTreeSet::from_iter(old.earlier().iter().map(Operation::canonical));
    new.earlier().iter().filter(move |operation| !known.contains(&operation.canonical()))
}

/// The last checkout before the gate, if the gate compares `HEAD` and that leaves something else there.
fn misplaced_head<'s, 'a>(step: &'s Step<'a>) -> Option<(&'s Operation<'a>, String)> {
    let checkouts = invocation::reads_head(step).then(|| checkout::all(step.earlier()))?;
    let last = checkouts.into_iter().rfind(|checkout| checkout.moves_head || checkout.is_their_code)?;
    let triggers = step.triggers();
    let runs_at_the_base = triggers.contains_key("pull_request_target") && !triggers.contains_key("pull_request");
    let is_right = last.is_their_code || (checkout::is_the_runs_commit(&last.revision) && !runs_at_the_base);
    (!is_right).then_some((last.operation, last.revision))
}

fn moves_a_branch_to_head(words: &[&str]) -> bool {
    let is_head = |revision: &str| checkout::is_the_runs_commit(revision) || checkout::is_their_code(revision);
    match git(words) {
        Some(("update-ref", [.., revision])) => is_head(revision),
        Some(("branch", ["-f" | "--force", _, start @ ..])) => start.iter().all(|revision| is_head(revision)),
        _ => false,
    }
}
