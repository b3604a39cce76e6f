//! An agent's inputs and flags, as one more settings file.

use anyhow::Result;

use super::step::Step;
use super::tool::Tool;
use super::variables::{first_line, words};
use super::{flags, settings};
use crate::assets::View;
use crate::cause::{Cause, Severity};
use crate::hosts::document::Syntax;
use crate::hosts::findings::Findings;
use crate::hosts::kinds::lists::{List, NAMES, PATHS_TO_WRITE};
use crate::hosts::read::{entry, map, text_node};
use crate::hosts::scope::{Field, Pair};
use crate::hosts::table::{self, Kind, Row};
use crate::hosts::tables::claude_rules::RULES;
use crate::hosts::tables::{claude, gemini};
use crate::syntax::Entry;
use crate::syntax::text::listed;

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
    Row::custom(settings::SOURCES, |_, _| {}, "All", "It leaves out `project`, whose settings restrict"),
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
    Row::opt_in("--search"),
    Row::review("codex-args"),
    Row::review("codex-home"),
    Row::review("responses-api-endpoint"),
    Row::level("--approval-mode", gemini::MODES, "default"),
    Row::level("--sandbox", "enabled < disabled", "enabled..disabled"),
    Row::level("--mode", "plan = ask < agent", "agent"),
    Row::opt_in("--approve-mcps"),
    Row::opt_in("--allow-all-paths"),
    Row::opt_in("--allow-all-urls"),
    Row::restrictions("--deny-url", &NAMES),
    Row::grants("--allow-url", &NAMES),
    Row::restrictions("--deny-tool", &NAMES),
    Row::grants("--allow-tool", &NAMES),
    Row::new("extensions", Kind::Code),
];

pub fn compare(steps: [&Step<'_>; 2], views: [View<'_>; 2], findings: &mut Findings) -> Result<()> {
    let layers = steps.map(|step| {
        let source = step.operation.source;
        vec![source.document.with_root(map(source.line, entries(step)), Syntax::Yaml)]
    });
    let first = findings.causes.len();
    table::compare(INPUTS, &Pair::of(&layers), findings);
    settings::compare(steps, &Pair::of(&layers), views, findings)?;
    let variable = steps[1].edited_variable(steps[0]);
    for cause in &mut findings.causes[first..] {
        *cause = cause.clone().bound_to([steps[1].job()]);
        if let Some(site) = variable.clone().filter(|_| cause.location.path == layers[1][0].file) {
            *cause = Cause { location: site.location, ..cause.clone() }.opposite(site.counterpart);
        }
    }
    Ok(())
}

fn entries(step: &Step<'_>) -> Vec<Entry> {
    let (Tool::Agent(host), operation) = (step.tool, &step.operation) else { return Vec::new() };
    let mut entries = Vec::new();
    for (input, value) in operation.inputs.iter().flatten() {
        let node = if input.text().is_some() { text_node(value, input.node.line) } else { input.node.clone() };
        entries.push(Entry { key: input.key.to_lowercase(), line: input.line, node });
    }
    for (input, value) in ["claude_args", "codex-args"].into_iter().filter_map(|key| operation.input(key)) {
        entries.extend(flags::entries(host, &words(value, first_line(*input))));
    }
    if operation.inputs.is_none() {
        let default = flags::DEFAULTS.iter().filter(|(owner, ..)| *owner == host);
        entries.extend(default.map(|(_, key, value)| entry(key, text_node(value, operation.source.line))));
        entries.extend(flags::entries(host, &operation.words));
    }
    // A flag that skips every check wins wherever it stands.
    let skips_checks = |value: &str| listed("bypassPermissions danger-full-access yolo", value);
    entries.sort_by_key(|entry| entry.node.as_str().is_some_and(skips_checks));
    entries
}

/// Lines such as `actions: read`.
fn additional_permissions(top: &Pair<'_>, findings: &mut Findings) {
    let layers = top.at("additional_permissions").sides().map(|side| {
        let document = |field: Field<'_>| {
            let scopes = field.text().unwrap_or_default().lines().zip(first_line(field)..);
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
