//! The commands in Markdown that run a script: a line of a code block, or a paragraph that opens with "Run".

use std::ops::Range;

use super::{has_script_name, snippet};
use crate::syntax::imports::{Language, unwrapped};
use crate::syntax::markdown::{Block, BlockKind, Document};
use crate::syntax::shell::{self, Word};
use crate::syntax::{Envelope, Line, Parts};

/// The launcher of a script that is run by its own path.
pub(super) const DIRECT: &str = "direct";
const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "powershell", "cmd", "bat"];
/// In bytes. A path further into its line than this is always looked at.
const LOOK_BACK: usize = 256;

pub(super) struct Command {
    pub(super) line: Line,
    pub(super) snippet: String,
    pub(super) launcher: String,
    /// As written.
    pub(super) target: String,
    /// With forward slashes, and without a leading variable that stands for the Skill's or the project's folder.
    pub(super) path: String,
}

/// Whether a script's path may be the target of a command. It spares most files the Markdown parser.
pub(super) fn may_be_run(before: &str, path: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LOOK_BACK))..];
    let is_cue = |word: &str| word == "Run" || Language::of_interpreter(word).is_some();
    let (earlier, line) = near.rsplit_once('\n').unwrap_or(("", near));
    path.starts_with(['.', '/'])
        || line.len() + 4 > LOOK_BACK
        || line.ends_with('$')
        || earlier.trim_end_matches([':', '*', '_', ' ', '\r']).ends_with("Run")
        || line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(is_cue)
}

/// Nothing after the line of `end` is parsed, since no script is run there.
pub(super) fn find(text: &str, end: usize, envelope: Envelope) -> Vec<Command> {
    let Parts { body, body_line, .. } = Parts::of(text, envelope);
    let after = text[end..].split_once('\n').map_or(0, |(_, after)| after.len());
    let mut commands = Vec::new();
    for block in Document::parse(&body[..body.len().saturating_sub(after)], body_line).blocks {
        match &block.kind {
            BlockKind::Code(language) => {
                let is_shell = SHELLS.contains(&language.as_str());
                for (code, line) in block.text.lines().zip(block.line()..) {
                    // A bare path in a block is as likely to be an entry of a file listing.
                    let is_run = |command: &Command| {
                        command.launcher != DIRECT || is_shell && command.target.starts_with(['.', '$'])
                    };
                    commands.extend(in_line(code, line).into_iter().filter(is_run));
                }
            }
            BlockKind::Paragraph if block.quotation.is_none() => commands.extend(in_prose(&block)),
            _ => {}
        }
    }
    commands
}

/// Any other code span is a mention: prose names commands to describe or forbid them too.
fn in_prose(block: &Block) -> Vec<Command> {
    let is_order =
        |span: &Range<usize>| matches!(block.text[..span.start].trim_end_matches(['`', ' ', '\n']), "Run" | "Run:");
    let span = block.code_spans().next().filter(is_order);
    span.map(|span| in_line(&block.text[span.clone()], block.line_at(span.start))).unwrap_or_default()
}

fn in_line(code: &str, line: Line) -> Vec<Command> {
    if !code.split(|c: char| c.is_whitespace() || "\"';)".contains(c)).any(has_script_name) {
        return Vec::new();
    }
    let code = code.trim();
    let code = code.strip_prefix("$ ").unwrap_or(code);
    // The same length, so that spans hold for both.
    let commands = shell::parse(&code.replace('\\', "/"));
    let shown = snippet(code);
    let command = |command: &shell::Command| {
        let (launcher, target) = launched(unwrapped(command))?;
        let path = static_path(&target.text)?.to_owned();
        let target = code.get(target.span.clone())?.replace(['"', '\''], "");
        Some(Command { line, snippet: shown.clone(), launcher, target, path })
    };
    shell::flatten(&commands).into_iter().filter_map(command).collect()
}

fn launched(words: &[Word]) -> Option<(String, &Word)> {
    let (program, arguments) = words.split_first()?;
    if Language::of_interpreter(program.file_name()).is_none() {
        return has_script_name(&program.text).then(|| (DIRECT.to_owned(), program));
    }
    let mut operands = arguments.iter().take_while(|word| !matches!(word.text.as_str(), "-c" | "-m" | "--eval"));
    let target = operands.find(|word| has_script_name(&word.text) && !word.text.starts_with('-'))?;
    Some((program.file_name().to_ascii_lowercase(), target))
}

fn static_path(target: &str) -> Option<&str> {
    let path = if target.starts_with(['$', '{', '<']) { target.split_once('/')?.1 } else { target };
    let is_static = path.chars().all(|c| c.is_alphanumeric() || "_./-".contains(c));
    // An absolute path is worth a row only where it looks like a Skill's script.
    (is_static && (!path.starts_with('/') || path.contains("/scripts/"))).then_some(path)
}
