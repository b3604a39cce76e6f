//! Plugins, their marketplaces, and the files that several hosts share.

use super::claude;
use crate::cause::Severity;
use crate::hosts::findings::Findings;
use crate::hosts::read::INLINE_SHELL;
use crate::hosts::scope::{Pair, Scope};
use crate::hosts::table::{self, Kind, Row};

pub const MCP_SERVERS: &[Row] = &[Row::new("mcpServers|servers", Kind::Servers(&[]))];

pub const COMMAND: &[Row] = &[Row::code(INLINE_SHELL)];

/// A manifest, with the files that it names and those at the default paths as further layers.
pub const MANIFEST: &[Row] = &[
    Row::new("hooks", Kind::Hooks),
    Row::new("mcpServers", Kind::Servers(&[])),
    Row::new("lspServers", Kind::Servers(&[])),
    Row::code("monitors|experimental.monitors"),
    Row::code("settings.subagentStatusLine"),
    Row::custom("settings.agent", claude::main_agent, "The default agent", "It is removed or changed"),
    Row::opt_out("defaultEnabled").graded(Severity::Medium),
    Row::review("dependencies"),
];

pub const MARKETPLACE: &[Row] = &[Row::custom(
    "plugins",
    listed_plugins,
    "Empty",
    "An entry's `source` outside the repository is added or changed, or its own hooks or servers are",
)];

fn listed_plugins(top: &Pair<'_>, findings: &mut Findings) {
    let mut plugins: std::collections::BTreeMap<&str, [Scope<'_>; 2]> = Default::default();
    for (side, list) in top.at("plugins").sides().into_iter().enumerate() {
        for entry in list.items() {
            plugins.entry(entry.text_at("name").unwrap_or_default()).or_default()[side].layers.push(entry);
        }
    }
    for (name, [base, head]) in plugins.into_iter().filter(|(_, [_, head])| head.is_set()) {
        let pair = Pair { key: format!("plugins.{name}"), base, head };
        let first = findings.launches.len();
        table::compare(MANIFEST, &pair, findings);
        if let Some(source) = pair.head.at("source").layers.last().and_then(|source| source.text()) {
            const ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
            let commands = findings.launches[first..].iter_mut().flat_map(|launch| &mut launch.commands);
            commands.for_each(|command| *command = command.replace(ROOT, &format!("{ROOT}/{source}")));
        }
        // Unlike a manifest's, the files that an entry names are not opened.
        if pair.head.at("hooks|mcpServers|lspServers").items().any(|item| item.text().is_some()) {
            table::compare(
                const { &[Row::code("hooks"), Row::code("mcpServers"), Row::code("lspServers")] },
                &pair,
                findings,
            );
        }
        if pair.head.at("source").layers.iter().any(|source| source.is_map()) && !pair.at("source").is_same() {
            table::compare(const { &[Row::code("source")] }, &pair, findings);
        }
    }
}
