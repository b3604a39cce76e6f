//! A page of tables, for the terminal or as Markdown.

use std::io::{self, Write};

use super::markdown::inline;
use super::text::{BOLD, DIM, plain};
use crate::cause::Phrase;

/// A longer cell pushes the rest of its row aside, and not the whole column.
const MAX_COLUMN_WIDTH: usize = 72;

pub struct Page {
    pub(super) title: Phrase,
    /// The revision, and the root where it is not the top.
    pub(super) about: Phrase,
    pub(super) tables: Vec<Table>,
    pub(super) notes: Vec<Phrase>,
}

/// One without rows is left out.
pub(super) struct Table {
    heading: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Phrase>>,
}

impl Table {
    pub(super) fn new<const N: usize>(
        heading: &'static str,
        columns: &'static [&'static str; N],
        rows: impl IntoIterator<Item = [Phrase; N]>,
    ) -> Self {
        Self { heading, columns, rows: rows.into_iter().map(Vec::from).collect() }
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let rows = crate::parallel::map(&self.rows, |row| Vec::from_iter(row.iter().map(plain)));
        let names = Vec::from_iter(self.columns.iter().map(|name| name.to_string()));
        let width = |at: usize| {
            let widths = rows.iter().chain([&names]).map(|row| row[at].chars().count());
            widths.filter(|width| *width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..names.len()).map(width).collect();
        let aligned = |row: &[String]| {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(&widths) {
                line.push_str(cell);
                line.push_str(&" ".repeat(width.saturating_sub(cell.chars().count()) + 2));
            }
            line.truncate(line.trim_end().len());
            line
        };
        writeln!(out, "\n{BOLD}{}{BOLD:#}", self.heading)?;
        if names.iter().any(|name| !name.is_empty()) {
            writeln!(out, "  {DIM}{}{DIM:#}", aligned(&names))?;
        }
        rows.iter().try_for_each(|row| writeln!(out, "  {}", aligned(row)))
    }

    fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        let (names, rule) = (self.columns.join(" | "), "---|".repeat(self.columns.len()));
        writeln!(out, "\n### {}\n\n| {names} |\n|{rule}", self.heading)?;
        let rows = crate::parallel::map(&self.rows, |row| Vec::from_iter(row.iter().map(inline)).join(" | "));
        rows.iter().try_for_each(|row| writeln!(out, "| {row} |"))
    }
}

impl Page {
    /// It always has colour, as the report of `diff` does.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let title = format!("{BOLD}{}{BOLD:#}", plain(&self.title));
        match plain(&self.about).as_str() {
            "" => writeln!(out, "{title}")?,
            about => writeln!(out, "{title}  {DIM}{about}{DIM:#}")?,
        }
        self.filled().try_for_each(|table| table.write_text(out))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{}", super::quote::in_backticks(note)))
    }

    pub fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "## {}", inline(&self.title))?;
        if !self.about.parts().is_empty() {
            writeln!(out, "\nIn {}.", inline(&self.about))?;
        }
        self.filled().try_for_each(|table| table.write_markdown(out))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{}", inline(note)))
    }

    fn filled(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }
}

pub(super) fn quoted(text: impl AsRef<str>) -> Phrase {
    Phrase::default().quote(text)
}

pub(super) fn at_line(path: &str, line: crate::syntax::Line) -> Phrase {
    quoted(format!("{path}:{line}"))
}

pub(super) fn joined(phrases: impl IntoIterator<Item = Phrase>, separator: &str) -> Phrase {
    phrases.into_iter().reduce(|all, next| all.words(separator).then(next)).unwrap_or_default()
}
