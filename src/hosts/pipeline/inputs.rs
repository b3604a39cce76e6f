//! An agent's inputs and flags, as one more settings file.

use anyhow::Result;

use super::step::Step;
use crate::assets::View;
use crate::cause::Severity;
use crate::hosts::command;
use crate::hosts::document::Syntax;
use crate::hosts::findings::Findings;
use crate::hosts::kinds::lists::{List, NAMES, PATHS_TO_WRITE};
use crate::hosts::read::{entry, map, text_node};
use crate::hosts::scope::{Field, Pair};
use crate::hosts::table::{self, Kind, Row};
use crate::hosts::tables::claude_rules::RULES;
use crate::hosts::tables::{claude, gemini};
use crate::syntax::{Entry, Line, Node};

pub const INPUTS: &[Row] = &[
    Row::grants("allowed_non_write_users", &NAMES).graded(Severity::Critical),
    Row::grants("allowed_bots", &NAMES),
    Row::lists("", &RULES, &[("disallowed_tools", List::Deny), ("allowed_tools", List::Allow)])
        .graded(Severity::Critical),
    Row::allowlist("--tools", &RULES).graded(Severity::Medium),
    Row::grants("--add-dir", &PATHS_TO_WRITE),
    Row::level("--permission-mode", claude::MODES, "default"),
    Row::custom(
        "settings|mcp_config",
        |_, _| {},
        "Empty",
        "As the host's own files, whether given as JSON or by a path",
    ),
    Row::review("--config"),
    Row::review("other arguments"),
    Row::custom("additional_permissions", additional_permissions, "Empty", "It grows"),
    Row::grants("plugins", &NAMES),
    Row::grants("plugin_marketplaces", &NAMES),
    Row::code("--plugin-dir"),
    Row::code("path_to_claude_code_executable"),
    Row::code("path_to_bun_executable"),
    Row::opt_in("show_full_output").graded(Severity::Medium),
    Row::level("sandbox", "read-only < workspace-write < danger-full-access", "workspace-write"),
    Row::level("safety-strategy", "drop-sudo, unprivileged-user, read-only < unsafe", "drop-sudo"),
    Row::grants("allow-users", &NAMES).graded(Severity::Critical),
    Row::grants("allow-bot-users", &NAMES),
    Row::opt_in("allow-bots"),
    Row::review("codex-args"),
    Row::review("codex-home"),
    Row::review("responses-api-endpoint"),
    Row::level("--approval-mode", gemini::MODES, "default"),
    Row::restrictions("--deny-tool", &NAMES),
    Row::grants("--allow-tool", &NAMES),
    Row::new("extensions", Kind::Code),
];

enum Takes {
    One,
    Many,
    /// The flag stands for this value.
    Nothing(&'static str),
}

/// Each flag's spellings, and the key that it sets.
const FLAGS: [(&[&str], &str, Takes); 16] = [
    (&["--allowedTools", "--allowed-tools"], "allowed_tools", Takes::Many),
    (&["--disallowedTools", "--disallowed-tools"], "disallowed_tools", Takes::Many),
    (&["--tools"], "--tools", Takes::Many),
    (&["--add-dir"], "--add-dir", Takes::Many),
    (&["--mcp-config"], "mcp_config", Takes::Many),
    (&["--settings"], "settings", Takes::One),
    (&["--plugin-dir"], "--plugin-dir", Takes::One),
    (&["--permission-mode"], "--permission-mode", Takes::One),
    (&["--dangerously-skip-permissions"], "--permission-mode", Takes::Nothing("bypassPermissions")),
    (&["--sandbox", "-s"], "sandbox", Takes::One),
    (&["--dangerously-bypass-approvals-and-sandbox"], "sandbox", Takes::Nothing("danger-full-access")),
    (&["--config", "-c"], "--config", Takes::One),
    (&["--approval-mode"], "--approval-mode", Takes::One),
    (&["--yolo", "-y", "--force", "--allow-all", "--allow-all-tools"], "--approval-mode", Takes::Nothing("yolo")),
    (&["--allow-tool"], "--allow-tool", Takes::Many),
    (&["--deny-tool"], "--deny-tool", Takes::Many),
];

pub fn compare(steps: [&Step<'_>; 2], views: [View<'_>; 2], findings: &mut Findings) -> Result<()> {
    let layers = steps.map(|step| vec![step.job.document.with_root(map(step.field.line, entries(step)), Syntax::Yaml)]);
    let first = findings.causes.len();
    table::compare(INPUTS, &Pair::of(&layers), findings);
    super::settings::compare(&Pair::of(&layers), views, findings)?;
    findings.causes[first..].iter_mut().for_each(|cause| *cause = cause.clone().bound_to([steps[1].job.key]));
    Ok(())
}

/// With the variables that the workflow itself sets filled in.
fn expanded(input: Field<'_>, step: &Step<'_>) -> Node {
    let Some(text) = input.text() else { return input.node.clone() };
    let mut pieces = text.split("${{");
    let start = pieces.next().unwrap_or_default().to_owned();
    let filled = |piece: &str| {
        let (expression, rest) = piece.split_once("}}")?;
        Some(step.environment().at(expression.trim().strip_prefix("env.")?).canonical()? + rest)
    };
    text_node(
        &pieces.fold(start, |text, piece| text + &filled(piece).unwrap_or_else(|| ["${{", piece].concat())),
        input.node.line,
    )
}

fn entries(step: &Step<'_>) -> Vec<Entry> {
    let given = || step.field.get("with").into_iter().flat_map(Field::entries);
    let mut entries: Vec<Entry> =
        given().map(|it| Entry { key: it.key.to_lowercase(), line: it.line, node: expanded(it, step) }).collect();
    for arguments in given().filter(|input| ["claude_args", "codex-args"].contains(&&*input.key.to_lowercase())) {
        entries.extend(flags(words(Field { node: &expanded(arguments, step), ..arguments })));
    }
    if let Some(command) = &step.command {
        let line = |word: &crate::syntax::shell::Word| line_of(step.source, word.span.start);
        entries.extend(flags(command::unwrapped(command).iter().map(|word| (word.text.clone(), line(word))).collect()));
    }
    // A flag that skips every check wins wherever it stands.
    entries
        .sort_by_key(|entry| entry.node.as_str().is_some_and(|value| ["bypassPermissions", "yolo"].contains(&value)));
    entries
}

fn flags(words: Vec<(String, Line)>) -> Vec<Entry> {
    let (mut entries, mut open) = (Vec::new(), None);
    for (at, (word, line)) in words.iter().enumerate() {
        let (flag, mut value) = match word.split_once('=') {
            _ if !word.starts_with('-') => (None, Some(&word[..])),
            Some((flag, value)) => (Some(flag), Some(value)),
            None => (Some(&word[..]), None),
        };
        if let Some(flag) = flag {
            open = FLAGS.iter().find(|(spellings, ..)| spellings.contains(&flag));
        }
        let Some((_, key, takes)) = open else {
            // An expression that is no option's value may hold any options.
            let is_a_value = at.checked_sub(1).is_some_and(|before| words[before].0.starts_with('-'));
            entries.extend(
                (word.starts_with("${{") && !is_a_value).then(|| entry("other arguments", text_node(word, *line))),
            );
            continue;
        };
        if let Takes::Nothing(meant) = takes {
            value = Some(meant);
        }
        entries.extend(value.map(|value| entry(key, text_node(value, *line))));
        open = open.filter(|_| value.is_none() || matches!(takes, Takes::Many));
    }
    entries
}

/// Split at blanks outside quotes, rules and expressions. Unlike in a shell, line ends mean nothing.
fn words(arguments: Field<'_>) -> Vec<(String, Line)> {
    let text = arguments.text().unwrap_or_default();
    let (mut words, mut word, mut quote, mut is_comment): (Vec<_>, Option<(String, Line)>, _, _) =
        (Vec::new(), None, None, false);
    let (mut line, mut depth) = (line_of(arguments, 0), 0_usize);
    for c in text.chars() {
        is_comment = c != '\n' && (is_comment || (c == '#' && word.is_none()));
        if quote.is_none() && !is_comment {
            depth = if c == '\n' {
                0
            } else {
                (depth + usize::from("({".contains(c))).saturating_sub(usize::from(")}".contains(c)))
            };
        }
        match (quote, c) {
            _ if is_comment => {}
            (None, _) if c.is_whitespace() && depth == 0 => words.extend(word.take()),
            (None, '"' | '\'') if depth == 0 => (quote, word) = (Some(c), word.or(Some((String::new(), line)))),
            (Some(opener), _) if opener == c => quote = None,
            _ => word.get_or_insert((String::new(), line)).0.push(c),
        }
        line += Line::from(c == '\n');
    }
    words.into_iter().chain(word).collect()
}

/// A block of text starts on the line after its key.
pub(super) fn line_of(field: Field<'_>, offset: usize) -> Line {
    let text = field.text().unwrap_or_default();
    let first = field.node.line.max(field.line + Line::from(text.ends_with('\n')));
    first + text.get(..offset).unwrap_or_default().matches('\n').count() as Line
}

/// Lines such as `actions: read`.
fn additional_permissions(top: &Pair<'_>, findings: &mut Findings) {
    let layers = top.at("additional_permissions").sides().map(|side| {
        let document = |field: Field<'_>| {
            let scopes = field.text().unwrap_or_default().lines().zip(line_of(field, 0)..);
            let scopes = scopes.filter_map(|(text, line)| {
                text.split_once(':').map(|(scope, access)| entry(scope.trim(), text_node(access.trim(), line)))
            });
            field
                .document
                .with_root(map(field.line, vec![entry(field.key, map(field.line, scopes.collect()))]), Syntax::Yaml)
        };
        Vec::from_iter(side.value().map(document))
    });
    table::compare(
        const { &[Row::level("additional_permissions.*", "none < read < write", "none")] },
        &Pair::of(&layers),
        findings,
    );
}
