//! The settings and MCP servers that a step gives its agent, as JSON or as a file of the repository.

use anyhow::Result;

use super::step::Step;
use super::variables::first_line;
use crate::assets::{Format, View};
use crate::cause::rule::hosts;
use crate::cause::{Level, Phrase, Side};
use crate::hosts::document::{Document, Syntax};
use crate::hosts::findings::Findings;
use crate::hosts::read::under;
use crate::hosts::scope::Pair;
use crate::hosts::table::{self, Row};
use crate::hosts::tables::{claude, gemini, plugin};
use crate::hosts::{flaws, settings};
use crate::syntax::{Entry, Line, Node, Value, json};

pub const SOURCES: &str = "--setting-sources";
const KEYS: [(&str, Format, &[&[Row]]); 2] = [
    ("settings", Format::ClaudeSettings, &[claude::SETTINGS, gemini::SETTINGS]),
    ("mcp_config", Format::McpServers, &[plugin::MCP_SERVERS]),
];
/// For values that are neither: an expression, or a file that the job makes.
const ELSEWHERE: &[Row] = &[Row::code("settings"), Row::code("mcp_config")];

pub(super) fn compare(
    steps: [&Step<'_>; 2],
    inputs: &Pair<'_>,
    views: [View<'_>; 2],
    findings: &mut Findings,
) -> Result<()> {
    for (key, format, tables) in KEYS {
        let [mut known, mut unknown]: [[Vec<Document>; 2]; 2] = Default::default();
        for (side, scope) in [Side::Base, Side::Head].into_iter().zip(inputs.at(key).sides()) {
            for field in &scope.layers {
                let text = field.text().unwrap_or_default();
                let document = match json::parse(text).ok().filter(|root| root.as_map().is_some()) {
                    Some(root) => Some(field.document.with_root(moved(root, first_line(*field) - 1), Syntax::Json)),
                    None => {
                        let file =
                            Some(steps[side as usize].context.locate(text.trim())).filter(|it| !it.starts_with('/'));
                        Document::load(views, [file.as_deref(); 2], format)?.into_iter().nth(side as usize).flatten()
                    }
                };
                let list = Node { line: field.line, value: Value::List(vec![field.node.clone()]) };
                match document {
                    Some(document) => known[side as usize].push(document),
                    None => unknown[side as usize].push(field.document.with_root(under(key, list), Syntax::Yaml)),
                }
            }
        }
        findings.secret_keys.extend(settings::secret_keys(&known));
        findings.causes.extend(flaws::set_aside_unreadable(&mut known));
        tables.iter().for_each(|rows| table::compare(rows, &Pair::of(&known), findings));
        table::compare(ELSEWHERE, &Pair::of(&unknown), findings);
    }
    project_settings(&inputs.at(SOURCES), views, findings)
}

/// A step that stops loading the project's settings loses what they restrict.
fn project_settings(sources: &Pair<'_>, views: [View<'_>; 2], findings: &mut Findings) -> Result<()> {
    let loads = sources.sides().map(|side| side.text().is_none_or(|sources| sources.contains("project")));
    let Some(site) = sources.site().filter(|_| loads == [true, false]) else { return Ok(()) };
    let [_, project] = Document::load(views, [None, Format::ClaudeSettings.patterns().next()], Format::ClaudeSettings)?;
    let mut lost = Findings::default();
    table::compare(claude::SETTINGS, &Pair::of(&[Vec::from_iter(project), Vec::new()]), &mut lost);
    if lost.causes.iter().any(|cause| cause.level == Level::Fail) {
        let summary =
            Phrase::default().quote(SOURCES).words(" leaves out the project's settings, restrictions included");
        findings.add(&hosts::SETTING_LOOSENED, site, summary, [SOURCES]);
    }
    Ok(())
}

fn moved(mut node: Node, lines: Line) -> Node {
    node.line += lines;
    node.value = match node.value {
        Value::List(items) => Value::List(items.into_iter().map(|item| moved(item, lines)).collect()),
        Value::Map(entries) => Value::Map(
            entries.into_iter().map(|it| Entry { line: it.line + lines, node: moved(it.node, lines), ..it }).collect(),
        ),
        scalar => scalar,
    };
    node
}
