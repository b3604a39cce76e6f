//! Which revision a job puts in its working tree.

use super::files::local;
use super::step::Operation;
use crate::git::path;
use crate::hosts::scope::Field;
use crate::syntax::text::listed;

const SIGNS_OF_THEIR_CODE: &str = "merge_commit_sha pull_request.head head_ref headref head.ref head_sha head.sha pull/ \
    workflow_run.head ci_merge_request_source ci_merge_request_ref";
/// What a run is about, unless `pull_request_target` started it.
const SIGNS_OF_THE_RUNS_COMMIT: &str = "github.sha github_sha github.ref github_ref ci_commit_sha ci_commit_ref";
const REPLACE_THE_TREE: &str = "checkout switch reset";
const ADD_TO_THE_TREE: &str = "cherry-pick merge pull rebase restore worktree";

pub struct Checkout<'s, 'a> {
    pub operation: &'s Operation<'a>,
    /// Empty for the run's own commit.
    pub revision: String,
    pub is_their_code: bool,
    /// Otherwise it only adds to what is there.
    pub moves_head: bool,
}

pub fn is_their_code(revision: &str) -> bool {
    has_a_sign(SIGNS_OF_THEIR_CODE, revision)
}

pub fn is_the_runs_commit(revision: &str) -> bool {
    revision.is_empty() || revision == "HEAD" || has_a_sign(SIGNS_OF_THE_RUNS_COMMIT, revision)
}

fn has_a_sign(signs: &str, revision: &str) -> bool {
    let revision = revision.to_ascii_lowercase();
    signs.split(' ').any(|sign| revision.contains(sign))
}

fn is_a_file(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, ending)| listed("json lock md sum toml txt yaml yml", ending))
}

/// The line that names the revision.
pub fn site<'a>(operation: &Operation<'a>) -> Field<'a> {
    operation.input("ref").map_or(operation.source, |(field, _)| *field)
}

/// The subcommand of a `git` command, and what follows it.
pub fn git<'w>(words: &'w [&'w str]) -> Option<(&'w str, &'w [&'w str])> {
    let mut rest = words.strip_prefix(&["git"])?;
    loop {
        rest = match rest {
            ["-C" | "-c", _, rest @ ..] => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return rest.split_first().map(|(subcommand, rest)| (*subcommand, rest)),
        };
    }
}

/// In the order in which they happen.
pub fn all<'s, 'a>(operations: &'s [Operation<'a>]) -> Vec<Checkout<'s, 'a>> {
    // The local names that `git fetch` gave to their code.
    let mut fetched: Vec<String> = Vec::new();
    let mut found = Vec::new();
    for operation in operations {
        let words = operation.texts();
        let (revision, moves_head) = match git(&words) {
            _ if operation.action().is_some_and(|action| action.contains("checkout") && local(&action).is_none()) => {
                let is_elsewhere = operation.input("path").is_some_and(|(_, path)| path != ".");
                (operation.input("ref").map(|(_, revision)| revision.clone()).unwrap_or_default(), !is_elsewhere)
            }
            _ if words.windows(2).any(|pair| pair == ["pr", "checkout"]) => ("pull/".to_owned(), true),
            Some(("fetch", arguments)) => {
                for source in arguments.iter().filter(|source| is_their_code(source)).take(1) {
                    let local = source.rsplit([':', '/']).next().filter(|_| source.contains(':'));
                    fetched.extend(local.into_iter().chain(["FETCH_HEAD"]).map(str::to_owned));
                }
                continue;
            }
            Some((subcommand, arguments))
                if listed(REPLACE_THE_TREE, subcommand) || listed(ADD_TO_THE_TREE, subcommand) =>
            {
                let revisions =
                    arguments.iter().take_while(|word| **word != "--").filter(|word| !word.starts_with('-'));
                let names_a_branch = arguments.iter().any(|word| listed("-b -B -c -C", word));
                let previous = arguments.iter().find(|word| **word == "-").map(|_| &"");
                let revision = revisions.skip(names_a_branch.into()).filter(|word| !is_a_file(word)).last();
                let Some(revision) = revision.filter(|it| !listed("HEAD .", it)).or(previous) else { continue };
                let is_elsewhere = matches!(words[..], [_, "-C", folder, ..] if folder.starts_with(['/', '~']));
                let is_whole = !arguments.iter().any(|word| *word == "--" || is_a_file(word));
                ((*revision).to_owned(), listed(REPLACE_THE_TREE, subcommand) && is_whole && !is_elsewhere)
            }
            _ => continue,
        };
        let was_fetched = fetched.iter().any(|name| name == path::name(&revision));
        found.push(Checkout {
            operation,
            is_their_code: was_fetched || is_their_code(&revision),
            revision,
            moves_head,
        });
    }
    found
}
