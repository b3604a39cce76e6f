//! Turns each format's text into one tree, in the shape that its table expects.

mod dotenv;
mod inline;
mod markdown;
mod starlark;

use super::document::{Flaw, Parsed, Syntax};
use super::pipeline;
use crate::assets::Format;
use crate::cause::CauseId;
use crate::git::path;
use crate::syntax::{Entry, Line, Node, SyntaxError, Value};
use crate::syntax::{json, recover, text::without_bom, toml, yaml};

/// The key under which a body's shell commands are listed.
pub const INLINE_SHELL: &str = "inline shell";

pub fn parse(format: Format, file: &str, text: &str) -> Parsed {
    let text = without_bom(text);
    let flaw = |error, is_legible| Flaw { error, is_legible, digest: CauseId::digest_content(text.as_bytes()) };
    let or_recovered = |parsed: Result<Node, SyntaxError>, recover: fn(&str) -> Option<Node>| match parsed {
        Ok(root) => (root, None),
        Err(error) => (recover(text).unwrap_or_else(empty), Some(flaw(error, false))),
    };
    let (syntax, (root, mut flaw)) = match format {
        _ if text.trim().is_empty() => (Syntax::Json, (empty(), None)),
        _ if format.is_markdown() => {
            let (root, error) = markdown::parse(format, text);
            (Syntax::Yaml, (root, error.map(|(error, is_legible)| flaw(error, is_legible))))
        }
        _ if format.is_pipeline() => {
            let (jobs, line) =
                after_spec_header(text).filter(|_| format == Format::GitLabPipeline).unwrap_or((text, 1));
            (Syntax::Yaml, or_recovered(yaml::parse(jobs, line), |text| Some(map(1, recover::entries(text, 1)))))
        }
        Format::CodexConfig | Format::CodexAgent | Format::GeminiPolicies | Format::GeminiCommand => {
            (Syntax::Toml, or_recovered(toml::parse(text), toml::recover))
        }
        Format::CodexRules => {
            let (root, error) = starlark::calls(text);
            (Syntax::Json, (root, error.map(|error| flaw(error, false))))
        }
        Format::GeminiEnvironment => (Syntax::Json, (under("env", dotenv::variables(text)), None)),
        Format::CursorIgnore => (Syntax::Json, (ignore_list(text), None)),
        Format::VsCodeSettings => (Syntax::DottedJson, or_recovered(json::parse(text), json::recover)),
        Format::ClaudeSettings | Format::PluginHooks => match or_recovered(json::parse(text), json::recover) {
            (root, None) => (Syntax::Json, (root, json::first_extension(text).map(|error| flaw(error, true)))),
            broken => (Syntax::Json, broken),
        },
        _ => (Syntax::Json, or_recovered(json::parse(text), json::recover)),
    };
    if root.as_map().is_none() && format != Format::PluginMonitors && flaw.is_none() {
        let error = SyntaxError::new(root.line, "it is not a mapping of keys to values");
        flaw = Some(Flaw { error, is_legible: false, digest: CauseId::digest_content(text.as_bytes()) });
    }
    // These files mostly hold other settings. A lenient host may read past the error, and JSON can escape any letter.
    let is_ours = || match format {
        Format::VsCodeSettings => text.contains("chat") || text.contains("\\u00"),
        _ => !format.is_pipeline() || pipeline::may_have_a_step(text),
    };
    Parsed { syntax, root: shaped(format, file, root), flaw: flaw.filter(|_| is_ours()) }
}

/// GitLab takes a first document that only declares inputs.
fn after_spec_header(text: &str) -> Option<(&str, Line)> {
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1);
    let is_header = |header: &str| matches!(yaml::parse(header, 1).ok().as_ref().and_then(Node::as_map), Some([only]) if only.key == "spec");
    let start = starts.take(2).find(|&start| is_header(&text[..start]))?;
    Some((&text[start..], text[..start].matches('\n').count() as Line + 1))
}

/// Gives a file that holds one part of a larger config the keys that the part has there.
fn shaped(format: Format, file: &str, root: Node) -> Node {
    let has = |key: &str| root.as_map().is_some_and(|entries| entries.iter().any(|entry| entry.key == key));
    match format {
        Format::McpServers if !has("mcpServers") => {
            let listed = root.as_map().unwrap_or_default().iter().filter(|entry| entry.key == "servers").cloned();
            map(root.line, listed.chain([entry("mcpServers", root.clone())]).collect())
        }
        Format::OpenCodeConfig => {
            let commands = root.as_map().unwrap_or_default().iter().filter(|entry| entry.key.starts_with("command"));
            let members =
                commands.filter_map(|all| all.node.as_map()).flatten().filter_map(|it| it.node.as_map()).flatten();
            let texts = members.filter(|it| it.key == "template").filter_map(|it| Some((it.node.as_str()?, it.line)));
            let shell = texts.flat_map(|(text, line)| {
                inline::in_body(format, text, line).into_iter().map(move |it| Node { line, ..it })
            });
            let shell = entry(INLINE_SHELL, Node { line: 1, value: Value::List(shell.collect()) });
            map(root.line, root.as_map().unwrap_or_default().iter().cloned().chain([shell]).collect())
        }
        Format::PluginLanguageServers if !has("lspServers") => under("lspServers", root),
        Format::PluginMonitors if !has("monitors") => under("monitors", root),
        Format::PluginLanguageServers => only(&["lspServers"], root),
        Format::PluginMonitors => only(&["monitors"], root),
        Format::PluginHooks => only(&["hooks"], root),
        Format::CopilotHooks if is_hooks_file(file) => only(&["hooks", "version", "disableAllHooks"], root),
        Format::PluginSettings => under("settings", root),
        Format::OpenCodeAgent => {
            let name = path::name(file);
            under("agent", under(name.strip_suffix(".md").unwrap_or(name), root))
        }
        Format::GeminiCommand => {
            let prompts = root.as_map().unwrap_or_default().iter().filter(|entry| entry.key == "prompt");
            list_at(INLINE_SHELL, prompts.flat_map(|prompt| inline::in_braces(&prompt.node)).collect())
        }
        _ => root,
    }
}

/// As opposed to Copilot's settings, which are its other layers.
pub fn is_hooks_file(file: &str) -> bool {
    path::name(path::parent(file)).eq_ignore_ascii_case("hooks")
}

fn ignore_list(text: &str) -> Node {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
    list_at("ignore list", lines.map(|(pattern, line)| text_node(pattern.trim_end(), line)).collect())
}

fn only(keys: &[&str], mut root: Node) -> Node {
    if let Value::Map(entries) = &mut root.value {
        entries.retain(|entry| keys.contains(&entry.key.as_str()));
    }
    root
}

fn empty() -> Node {
    map(1, Vec::new())
}

fn list_at(key: &str, items: Vec<Node>) -> Node {
    under(key, Node { line: 1, value: Value::List(items) })
}

pub fn under(key: &str, node: Node) -> Node {
    map(node.line, vec![entry(key, node)])
}

pub fn map(line: Line, entries: Vec<Entry>) -> Node {
    Node { line, value: Value::Map(entries) }
}

pub fn entry(key: &str, node: Node) -> Entry {
    Entry { key: key.to_owned(), line: node.line, node }
}

pub fn text_node(text: &str, line: Line) -> Node {
    Node { line, value: Value::Text(text.to_owned()) }
}
