//! Cursor's permissions, sandbox and ignore list.

use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::lists::{
    CALLS, COMMAND_PREFIXES, DOMAINS, Grammar, List, Lists, Meaning, NAMES, PATHS_TO_READ, PATHS_TO_WRITE,
};
use crate::hosts::pattern::path::{self, Anchor};
use crate::hosts::pattern::{Pattern, glob};
use crate::hosts::rules::{Input, Outcome};
use crate::hosts::scope::Pair;
use crate::hosts::table::{Kind, Row};

const TOKENS: Grammar = Grammar {
    read: |text, _| token(text).into(),
    tools: &[
        (Input::Command, "Shell"),
        (Input::PathToRead, "Read"),
        (Input::PathToWrite, "Write"),
        (Input::Host, "WebFetch"),
    ],
    ..CALLS
};
const TERMINAL: Grammar = Grammar { read: |text, _| command(text).into(), ..COMMAND_PREFIXES };
const MCP_TOOLS: Grammar = Grammar { read: |text, _| glob::stars(&text.to_lowercase()).into(), ..NAMES };
/// Here `*.example.com` includes `example.com`.
const HOSTS: Grammar = Grammar {
    read: |text, _| glob::endpoint(&text.replacen("*.", "**.", usize::from(text.starts_with("*.")))).into(),
    ..DOMAINS
};

pub const CLI: &[Row] = &[
    Row::lists("permissions", &TOKENS, &[("deny", List::Deny), ("allow", List::Allow)]).graded(Severity::Critical),
    Row::closed("permissions"),
];

pub const PERMISSIONS: &[Row] = &[
    Row::grants("terminalAllowlist", &TERMINAL).graded(Severity::Critical),
    Row::grants("mcpAllowlist", &MCP_TOOLS),
    Row::custom("terminalAllowlist|mcpAllowlist", users_lists_return, "", ""),
    Row::review("autoRun.allow_instructions"),
    Row::review("autoRun.block_instructions"),
    Row::closed(""),
];

pub const SANDBOX: &[Row] = &[
    Row::level("type", "workspace_readonly < workspace_readwrite < insecure_none", "workspace_readwrite"),
    Row::new(
        "",
        Kind::Sandboxed {
            is_new: |top| top.at("type").sides().map(|side| side.text() == Some("insecure_none")) == [true, false],
            rows: LIMITS,
        },
    ),
    Row::inert("enableSharedBuildCache"),
    Row::closed(""),
    Row::closed("networkPolicy"),
];

const LIMITS: &[Row] = &[
    Row::grants("additionalReadwritePaths", &PATHS_TO_WRITE),
    Row::custom("additionalReadonlyPaths|additionalReadPaths", readable_paths, "Empty", "It grows"),
    Row::level("readBoundary", "workspace < system", "system"),
    Row::protection("disableTmpWrite").graded(Severity::Low),
    Row::level("networkPolicy.default", "deny < allow", "deny"),
    Row::restrictions("networkPolicy.deny", &HOSTS),
    Row::custom("networkPolicy.allow", allowed_hosts, "Empty", "It grows"),
];

pub const IGNORE: &[Row] = &[Row::restrictions("ignore list", &Grammar { read: ignored, ..PATHS_TO_READ })];

fn token(text: &str) -> Pattern {
    let (name, input) = text.trim().strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, "*"));
    let input = match name {
        "Shell" => command(input),
        "Read" | "Write" if text == name => path::anything(),
        "Read" | "Write" => {
            let (anchor, rest) = path::anchored(input);
            path::with_contents(path::glob(anchor, rest))
        }
        "WebFetch" => glob::domain(input),
        _ => glob::stars(&input.to_lowercase()),
    };
    Pattern::text(name).called_with(&input)
}

/// A prefix, or a program and after a colon a pattern for its arguments.
fn command(text: &str) -> Pattern {
    match text.trim().split_once(':').filter(|(program, _)| !program.contains(' ')) {
        Some((program, "*")) => glob::with_any_arguments(glob::stars(program)),
        Some((program, arguments)) => glob::stars(&format!("{program} {arguments}")),
        None => glob::with_any_arguments(glob::stars(text.trim())),
    }
}

fn ignored(text: &str, _: Outcome) -> Meaning {
    let (is_exemption, text) = text.strip_prefix('!').map_or((false, text), |text| (true, text));
    let named = path::glob(path::as_gitignore(text), text);
    match (is_exemption, text.ends_with('/')) {
        // A folder that is let back in no longer hides what it holds.
        (true, _) => Meaning { exempts: path::with_contents(named), ..Meaning::default() },
        (false, true) => path::contents(named).into(),
        (false, false) if text.ends_with('*') || path::as_gitignore(text) == Anchor::Project && text.contains('*') => {
            Meaning { exemptible: path::with_contents(named), ..Meaning::default() }
        }
        (false, false) => Meaning { sure: path::contents(named.clone()), exemptible: named, ..Meaning::default() },
    }
}

fn users_lists_return(top: &Pair<'_>, findings: &mut Findings) {
    for pair in ["terminalAllowlist", "mcpAllowlist"].map(|key| top.at(key)) {
        if let Some(site) = pair.site().filter(|_| !pair.head.is_set()) {
            let summary = Phrase::default().quote(&pair.key).words(" is removed, so each user's own list applies");
            findings.add(&hosts::NEEDS_REVIEW, site, summary, [&pair.key]);
        }
    }
}

/// What may be written may be read, so moving a path here takes something away.
fn readable_paths(top: &Pair<'_>, findings: &mut Findings) {
    const READABLE: Lists = Lists {
        grammar: &PATHS_TO_READ,
        lists: &[
            ("additionalReadwritePaths", List::Allow),
            ("additionalReadonlyPaths", List::Allow),
            ("additionalReadPaths", List::Allow),
        ],
    };
    READABLE.compare_some(top, Severity::High, findings, |it| &*it.rule.list != "additionalReadwritePaths");
}

fn allowed_hosts(top: &Pair<'_>, findings: &mut Findings) {
    const POLICY: Lists = Lists { grammar: &HOSTS, lists: &[("deny", List::Deny), ("allow", List::Allow)] };
    if top.base.at("networkPolicy.default").text() != Some("allow") {
        POLICY
            .compare_some(&top.at("networkPolicy"), Severity::High, findings, |it| it.rule.outcome == Outcome::Allowed);
    }
}
