//! The files that a script loads, runs or names, as far as its text alone shows. Any text is accepted, in linear time.

mod expression;
mod javascript;
mod place;
mod posix;
mod python;
#[cfg(test)]
mod tests;
pub mod tokens;
mod windows;

use serde::Serialize;

use super::Line;
use super::text::{LineIndex, without_bom};
use place::Place;
pub use place::normalized;
pub use posix::unwrapped;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    pub line: Line,
    pub relation: Relation,
    /// The module or path, as written.
    pub specifier: String,
    /// Repository paths, likeliest first. Empty when the path leads out of the repository.
    pub candidates: Vec<String>,
    /// It may as well be an installed module, a folder or a file made at run time, so its absence means nothing.
    pub is_guess: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Relation {
    #[serde(rename = "static-execution")]
    Execution,
    #[serde(rename = "static-import")]
    Import,
    #[serde(rename = "static-reexport")]
    Reexport,
    /// A path built from the script's own place. The script may run that file, read it or write it.
    #[serde(rename = "static-reference")]
    Reference,
    #[serde(rename = "static-source")]
    Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Batch,
    #[serde(rename = "js-ts")]
    JavaScript,
    PowerShell,
    Python,
    Shell,
}

impl Language {
    /// By the file's extension, or else by its `#!` line.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        Self::of_path(path).or_else(|| {
            let shebang = without_bom(text).strip_prefix("#!")?.lines().next()?;
            shebang.split([' ', '\t', '/']).find_map(Self::of_interpreter)
        })
    }

    pub fn of_path(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Self::JavaScript,
            "py" => Self::Python,
            "sh" | "bash" | "zsh" => Self::Shell,
            "ps1" | "psm1" => Self::PowerShell,
            "bat" | "cmd" => Self::Batch,
            _ => return None,
        })
    }

    /// The language that a program such as `python3.12` or `pwsh.exe` runs.
    pub fn of_interpreter(program: &str) -> Option<Self> {
        let program = program.to_ascii_lowercase();
        let name = program.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some(match name {
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" => Self::JavaScript,
            "python" | "py" | "pypy" | "uv" => Self::Python,
            "sh" | "bash" | "zsh" | "dash" | "ksh" => Self::Shell,
            "pwsh" | "powershell" => Self::PowerShell,
            "cmd" => Self::Batch,
            _ => return None,
        })
    }
}

/// The imports of the script at `path`, in the order of its text. A file in no known language has none.
pub fn find(path: &str, text: &str) -> Vec<Import> {
    Language::of(path, text).map_or_else(Vec::new, |language| find_as(language, path, text))
}

/// For a script whose language the caller knows, as from the command that runs it.
pub fn find_as(language: Language, path: &str, text: &str) -> Vec<Import> {
    let text = without_bom(text);
    let mut found = Found { script: path, lines: LineIndex::new(text), imports: Vec::new() };
    match language {
        Language::JavaScript => javascript::read(text, &mut found),
        Language::Python => python::read(text, &mut found),
        Language::Shell => posix::read(text, &mut found),
        Language::PowerShell | Language::Batch => windows::read(language, text, &mut found),
    }
    found.imports.sort_by_key(|import| import.line);
    found.imports.dedup();
    found.imports
}

struct Found<'a> {
    script: &'a str,
    lines: LineIndex,
    imports: Vec<Import>,
}

impl Found<'_> {
    fn file(&self) -> Place {
        Place::Known(self.script.into())
    }

    fn folder(&self) -> Place {
        self.file().parent()
    }

    /// Records the very file that `place` names.
    fn add(&mut self, offset: usize, relation: Relation, specifier: &str, place: &Place) {
        let Some(candidates) = place.candidates(self.script) else { return };
        let is_sure = matches!(place, Place::Known(_)) || place.is_explicitly_relative();
        self.push(offset, relation, specifier, candidates, !is_sure || relation == Relation::Reference);
    }

    fn push(
        &mut self,
        offset: usize,
        relation: Relation,
        specifier: &str,
        mut candidates: Vec<String>,
        is_guess: bool,
    ) {
        let stays_inside = !candidates.is_empty();
        candidates.retain(|candidate| candidate != self.script && !candidate.is_empty());
        if candidates.is_empty() && (is_guess || stays_inside) {
            return;
        }
        let line = self.lines.line_at(offset);
        self.imports.push(Import { line, relation, specifier: specifier.into(), candidates, is_guess });
    }
}
