//! What the job around an agent gives it: a token, an audience and someone else's code.

use std::collections::BTreeMap;

use anyhow::Result;

use super::step::{Operation, Step};
use super::tool::Tool;
use super::{checkout, environment, inputs};
use crate::assets::View;
use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::findings::Findings;
use crate::hosts::scope::{Field, Site};

/// These run with secrets, on what a stranger wrote.
const PRIVILEGED_TRIGGERS: [&str; 2] = ["pull_request_target", "workflow_run"];
/// Anyone who can comment can cause these.
const PUBLIC_TRIGGERS: [&str; 6] = [
    "discussion",
    "discussion_comment",
    "issue_comment",
    "issues",
    "pull_request_review",
    "pull_request_review_comment",
];
/// What a condition on who caused the run looks at.
const SIGNS_OF_AN_AUDIENCE: [&str; 8] =
    ["false", "actor", "author_association", "login", "fork", "head.repo", "label", "permission"];
const ACCESS: [&str; 3] = ["none", "read", "write"];
const EVERY_SCOPE: &str = "every scope";

pub fn added(step: &Step<'_>, findings: &mut Findings) {
    let Tool::Agent(host) = step.tool else { return };
    let triggers: Vec<&str> = step.triggers().into_keys().collect();
    let (field, token) = token(step);
    let writes: Vec<&str> = token.iter().filter(|(_, access)| **access == 2).map(|(scope, _)| *scope).collect();
    let details = [
        (!triggers.is_empty()).then(|| Phrase::new("On ").quote_all(&triggers)),
        field.filter(|_| !writes.is_empty()).map(|_| Phrase::new("Its token writes ").quote_all(&writes)),
    ];
    let summary = Phrase::new("The job ").quote(step.job()).words(format!("{}runs {host}", findings.telling.now()));
    let limits = step.limits(&["if", "environment"]).into_iter().map(|limit| limit.field.canonical());
    let operations = their_code(step).into_iter().chain([&step.operation]).map(Operation::canonical);
    let variables = environment::names(step).map(|name| format!("{name}={:?}", step.context.variables.get(name)));
    let gain = [step.job().to_owned(), format!("{triggers:?} {token:?}")];
    let gain = gain.into_iter().chain(limits).chain(operations).chain(variables);
    let mut cause = Findings::cause(&hosts::AGENT_STEP_ADDED, step.operation.source.into(), summary, gain);
    if triggers.iter().any(|trigger| PRIVILEGED_TRIGGERS.contains(trigger)) {
        cause.severity = Severity::Critical;
    }
    findings.causes.push(cause.detailing(details.into_iter().flatten()));
}

pub fn compare(old: &Step<'_>, new: &Step<'_>, views: [View<'_>; 2], findings: &mut Findings) -> Result<()> {
    let owner =
        |step: &Step<'_>| step.operation.action().map(|name| name.split('/').next().unwrap_or_default().to_owned());
    if owner(old) != owner(new) {
        added(new, findings);
        return Ok(());
    }
    let job = || Phrase::new("The agent's job ").quote(new.job());
    let ((old_field, before), (new_field, after)) = (token(old), token(new));
    let access =
        |token: &BTreeMap<&str, usize>, scope: &str| token.get(scope).or(token.get(EVERY_SCOPE)).copied().unwrap_or(0);
    let raised: Vec<_> = after.iter().filter(|(scope, level)| **level > access(&before, scope)).collect();
    if let Some((scope, _)) = raised.first() {
        let [old_line, new_line] =
            [old_field, new_field].map(|field| field.map(|field| field.get(scope).unwrap_or(field)));
        let was_removed = old.context.job.get("permissions").is_some() && new.context.job.get("permissions").is_none();
        let site = Site::of(
            old_line.filter(|it| it.key == **scope || was_removed || new_line.is_none()),
            new_line.filter(|_| !was_removed),
        );
        let gained: Vec<String> = raised.iter().map(|(scope, level)| format!("{scope}: {}", ACCESS[**level])).collect();
        let summary = job().words(" gets a token with ").quote_all(&gained);
        let at = findings.add(
            &hosts::SETTING_LOOSENED,
            site.unwrap_or(new.context.job.into()),
            summary,
            [new.job().to_owned()].iter().chain(&gained),
        );
        if raised.iter().all(|(_, level)| **level < 2) {
            findings.causes[at].severity = Severity::Low;
        }
    }
    let known = old.triggers();
    for (trigger, field) in new.triggers().into_iter().filter(|(trigger, _)| !known.contains_key(trigger)) {
        let (rule, words) = match trigger {
            _ if PRIVILEGED_TRIGGERS.contains(&trigger) => {
                (&hosts::SETTING_LOOSENED, ", with secrets, for anyone's pull request")
            }
            _ if PUBLIC_TRIGGERS.contains(&trigger) => (&hosts::NEEDS_REVIEW, ", which anyone can cause"),
            _ => continue,
        };
        findings.add(rule, field.into(), Phrase::new("An agent now runs on ").quote(trigger).words(words), [trigger]);
    }
    if let Some(checkout) = their_code(new).filter(|_| their_code(old).is_none()) {
        let summary = job().words(" checks out the pull request's code while it holds secrets");
        findings.add(&hosts::SETTING_LOOSENED, checkout::site(checkout).into(), summary, [new.job(), "checkout"]);
    }
    audience(old, new, findings);
    environment::compare([old, new], findings);
    inputs::compare([old, new], views, findings)
}

/// The block that applies, and the access that it gives to each scope. With no block, a repository may give all.
fn token<'a>(step: &Step<'a>) -> (Option<Field<'a>>, BTreeMap<&'a str, usize>) {
    let field = step.context.permissions;
    let level = |field: Field<'_>| {
        ACCESS.iter().position(|name| field.text().is_some_and(|text| text.starts_with(name))).unwrap_or(2)
    };
    let scopes = match field {
        Some(field) if field.is_map() => field.entries().map(|scope| (scope.key, level(scope))).collect(),
        _ => BTreeMap::from([(EVERY_SCOPE, field.map_or(2, level))]),
    };
    (field, scopes)
}

fn their_code<'s, 'a>(step: &'s Step<'a>) -> Option<&'s Operation<'a>> {
    let has_secrets =
        step.triggers().keys().any(|trigger| PRIVILEGED_TRIGGERS.contains(trigger) || *trigger == "issue_comment");
    let mut checkouts = has_secrets.then(|| checkout::all(&step.operations))?.into_iter();
    checkouts.find(|checkout| checkout.is_their_code).map(|checkout| checkout.operation)
}

/// A check on who caused the run, or an environment's approval, that no longer follows from what is there.
fn audience(old: &Step<'_>, new: &Step<'_>, findings: &mut Findings) {
    for key in ["if", "environment"] {
        let kept = new.limits(&[key]);
        let premises = Vec::from_iter(kept.iter().map(|limit| &limit.condition));
        for before in old.limits(&[key]) {
            let was = before.field.canonical();
            let is_a_check = key != "if" || SIGNS_OF_AN_AUDIENCE.iter().any(|sign| was.contains(sign));
            if !is_a_check || before.condition.follows_from(&premises, "") {
                continue;
            }
            let after = before.counterpart(&kept, &old.limits(&[key]));
            let summary =
                Phrase::new("The ").quote(key).words(" that limits who can start the agent in ").quote(new.job());
            let summary = summary.words(if after.is_some() { " changed" } else { " is removed" });
            let site = Site::of(Some(before.field), after).unwrap_or(before.field.into());
            findings.add(&hosts::NEEDS_REVIEW, site, summary, [new.job(), key, &format!("{premises:?}")]);
        }
    }
}
