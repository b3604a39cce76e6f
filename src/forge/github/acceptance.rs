//! Decides which `/policygate accept` comments count. They are read afresh on every run, so nothing is stored.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::api::GitHub;
use super::event::{Event, Subject};
use super::model::{Comment, Pull};
use super::runner;
use crate::cause::{CauseId, Phrase};
use crate::review::Report;

const COMMAND: [&str; 2] = ["/policygate", "accept"];
/// How many of a push's newest commits are traced to pull requests.
const MAX_LANDED_COMMITS: usize = 100;
const MAX_REFUSALS_SHOWN: usize = 5;
const MAX_READINGS: usize = 3;

#[derive(Default)]
struct Decisions {
    accepted: BTreeMap<CauseId, String>,
    /// The login, the reason, and the causes that the comment named.
    refused: Vec<(String, &'static str, Vec<CauseId>)>,
}

/// Judges the comments of one pull request, asking GitHub each question once.
struct Judge<'a> {
    github: &'a GitHub,
    pull: &'a Pull,
    pusher: Option<&'a String>,
    allows_self: bool,
    can_write: BTreeMap<String, bool>,
    involved: Option<Vec<String>>,
    writers: Option<Vec<String>>,
}

/// On any error the report is left as it was.
pub(super) fn apply(github: &GitHub, event: &Event, report: &mut Report) -> Result<()> {
    let open: BTreeSet<CauseId> = report.causes.iter().filter(|cause| cause.is_open()).map(|cause| cause.id).collect();
    let mut decisions = Decisions::default();
    let (pusher, allows_self) = (event.pusher.as_ref(), report.allows_self_acceptance);
    let decide = |pull: &Pull| {
        Judge { github, pull, pusher, allows_self, can_write: BTreeMap::new(), involved: None, writers: None }
            .decide(&open)
    };
    for pull in &pulls(github, &event.subject)? {
        let Decisions { accepted, refused } = decide(pull)?;
        decisions.accepted.extend(accepted);
        decisions.refused.extend(refused);
    }
    if let Subject::Pull(pull) = &event.subject
        && !decisions.accepted.is_empty()
    {
        for twin in github.twins(pull)? {
            let (theirs, ours) = (decide(&twin)?.accepted, decisions.accepted.len());
            decisions.accepted.retain(|id, _| theirs.contains_key(id));
            let note = format!(
                "Pull request {} has this commit and base too, and shares the check. Accept there as well, or close it.",
                twin.number
            );
            report.notes.extend((decisions.accepted.len() < ours).then(|| Phrase::new(note)));
        }
    }
    report.accept(&decisions.accepted);
    let still_open = |id: &CauseId| !decisions.accepted.contains_key(id);
    let refused = decisions.refused.iter().rev().filter(|(_, _, ids)| ids.is_empty() || ids.iter().any(still_open));
    let mut notes: Vec<Phrase> = refused
        .map(|(login, reason, _)| {
            Phrase::new("The acceptance by ").quote(login).words(format!(" does not count: {reason}."))
        })
        .collect();
    notes.dedup();
    if open.iter().any(still_open) {
        report.notes.extend(notes.into_iter().take(MAX_REFUSALS_SHOWN));
    }
    Ok(())
}

/// The pull requests whose acceptances hold for this event.
fn pulls(github: &GitHub, subject: &Subject) -> Result<Vec<Pull>> {
    let push = match subject {
        Subject::Pull(pull) => return Ok(vec![pull.clone()]),
        Subject::Queue(group) => {
            return group.pull_number().into_iter().map(|number| github.pull(number)).collect();
        }
        Subject::Push(push) => push,
    };
    let pushed: BTreeSet<&String> =
        push.commits.iter().rev().take(MAX_LANDED_COMMITS).map(|commit| &commit.id).chain([&push.after]).collect();
    let landed_here = |pull: &Pull| {
        pull.merged_at.is_some()
            && Some(&*pull.base.branch) == push.branch()
            && pull.merge_commit_sha.as_ref().is_some_and(|sha| pushed.contains(sha))
    };
    let mut pulls = BTreeMap::new();
    for sha in &pushed {
        pulls.extend(github.pulls_of_commit(sha)?.into_iter().filter(landed_here).map(|pull| (pull.number, pull)));
    }
    Ok(pulls.into_values().collect())
}

impl Judge<'_> {
    /// Looking people up can take a while, so the comments are read again after: a late run must not undo a newer one.
    fn decide(mut self, open: &BTreeSet<CauseId>) -> Result<Decisions> {
        let mut commands = self.commands()?;
        for _ in 0..MAX_READINGS {
            let decisions = self.weigh(&commands, open)?;
            if commands.is_empty() || std::mem::replace(&mut commands, self.commands()?) == commands {
                return Ok(decisions);
            }
        }
        bail!("the comments keep changing")
    }

    fn commands(&self) -> Result<Vec<Comment>> {
        let mut comments = self.github.comments(self.pull)?;
        comments.retain(|comment| arguments(&comment.body).is_some());
        Ok(comments)
    }

    fn weigh(&mut self, commands: &[Comment], open: &BTreeSet<CauseId>) -> Result<Decisions> {
        let mut decisions = Decisions::default();
        for (comment, user) in commands.iter().filter_map(|comment| Some((comment, comment.user.as_ref()?))) {
            let ids: Option<Vec<CauseId>> =
                arguments(&comment.body).into_iter().flatten().map(|word| word.parse().ok()).collect();
            let Some(mut ids) = ids.filter(|ids| !ids.is_empty()) else {
                decisions.refused.push((
                    user.login.clone(),
                    "the first line must be the command and cause ids alone",
                    Vec::new(),
                ));
                continue;
            };
            if commands.last() == Some(comment) && !ids.iter().any(|id| open.contains(id)) {
                decisions.refused.push((
                    user.login.clone(),
                    "none of its ids is a cause of the change as it is now",
                    Vec::new(),
                ));
            }
            ids.retain(|id| open.contains(id) && !decisions.accepted.contains_key(id));
            if ids.is_empty() {
                continue;
            }
            match self.objection(comment, &user.login)? {
                Some(reason) => decisions.refused.push((user.login.clone(), reason, ids)),
                None => decisions.accepted.extend(ids.into_iter().map(|id| (id, user.login.clone()))),
            }
        }
        Ok(decisions)
    }

    fn objection(&mut self, comment: &Comment, login: &str) -> Result<Option<&'static str>> {
        let is_them = |other: &String| other.eq_ignore_ascii_case(login);
        Ok(if comment.was_edited() {
            Some("the comment was edited, so post a new one")
        } else if !comment.is_by_a_person() {
            Some("a bot or an app posted it")
        } else if !self.can_write(login)? {
            Some("it needs write access")
        } else if self.allows_self
            || !self.involved()?.iter().any(is_them)
            || matches!(self.writers()?, [only] if is_them(only))
        {
            None
        } else {
            Some("they opened this pull request or pushed to it")
        })
    }

    fn can_write(&mut self, login: &str) -> Result<bool> {
        let known = self.can_write.get(login).copied().map_or_else(|| self.github.can_write(login), Ok)?;
        self.can_write.insert(login.to_owned(), known);
        Ok(known)
    }

    fn writers(&mut self) -> Result<&[String]> {
        let known = self.writers.take().map_or_else(|| self.github.writers(), Ok)?;
        Ok(self.writers.insert(known))
    }

    fn involved(&mut self) -> Result<&[String]> {
        if self.involved.is_none() {
            let pushers = self.github.pushers(self.pull)?.unwrap_or_else(|| {
                runner::say("policygate: the head branch's activity is not visible, so its commits say who pushed");
                Vec::new()
            });
            let known = self.pull.user.iter().map(|author| &author.login).chain(self.pusher).cloned();
            self.involved = Some(known.chain(pushers).chain(self.github.committers(self.pull)?).collect());
        }
        Ok(self.involved.as_deref().unwrap_or_default())
    }
}

/// The words after the command, if the body starts with it. Anything before it could be a quotation.
fn arguments(body: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = body
        .lines()
        .next()
        .filter(|line| line.starts_with('/'))?
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty());
    COMMAND.iter().all(|expected| words.next() == Some(expected)).then_some(words)
}
