//! The log, an entry at a time.

use std::io::{self, Write};

use super::quote::{self, in_backticks};
use super::text::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, plain};
use super::{json, outline};
use crate::cause::Level;
use crate::history::{Entry, Totals};

/// Of each kind, for one commit.
const MAX_LINES: usize = 12;

pub fn write_text(entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    let short = |text: &str| quote::shortened(quote::visible(text), 120);
    let (id, day) = (&entry.commit[..12], entry.date.split('T').next().unwrap_or_default());
    let author = format!("{} <{}>", short(&entry.author.name), short(&entry.author.email));
    writeln!(out, "{YELLOW}{id}{YELLOW:#}  {day}  {author}  {BOLD}{}{BOLD:#}", short(&entry.subject))?;
    if let Some(error) = &entry.error {
        writeln!(out, "  {RED}unchecked{RED:#}  {}", quote::visible(error))?;
    }
    for cause in entry.loosenings().take(MAX_LINES) {
        let colour = if cause.level == Level::Fail { RED } else { YELLOW };
        writeln!(out, "  {colour}{:<9}{colour:#}  {}", outline::standing(cause), in_backticks(&cause.summary))?;
        outline::details(cause).try_for_each(|detail| writeln!(out, "{:13}{}", "", in_backticks(&detail)))?;
        let reach = outline::reach(cause).map(|reach| format!(", reaches {}", plain(&reach))).unwrap_or_default();
        writeln!(out, "{:13}{CYAN}{}{CYAN:#}{reach}", "", plain(&outline::place(cause)))?;
    }
    for tightening in entry.tightenings.iter().take(MAX_LINES) {
        let changes = Vec::from_iter(tightening.changes.iter().map(in_backticks)).join("; ");
        writeln!(out, "  {GREEN}tightened{GREEN:#}  {changes}")?;
        if let Some(first) = tightening.path.as_ref().or(tightening.affected.first().map(|asset| &asset.path)) {
            let more = tightening.affected.len().saturating_sub(1);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            writeln!(out, "{:13}{CYAN}{}{CYAN:#}{more}", "", quote::visible(first))?;
        }
    }
    let beyond = |count: usize| count.saturating_sub(MAX_LINES);
    if let more @ 1.. = beyond(entry.loosenings().count()) + beyond(entry.tightenings.len()) {
        writeln!(out, "  … and {more} more; --format json has them all.")?;
    }
    writeln!(out)
}

pub fn end_text(totals: &Totals, out: &mut impl Write) -> io::Result<()> {
    let parts =
        [(totals.loosened, "loosened"), (totals.tightened, "tightened"), (totals.unchecked, "could not be checked")];
    let parts =
        Vec::from_iter(parts.iter().filter(|(count, _)| *count > 0).map(|(count, verb)| format!("{count} {verb}")));
    let outcome = if parts.is_empty() { "none loosened or tightened anything".to_owned() } else { parts.join(", ") };
    writeln!(out, "{DIM}Of {}, {outcome}.{DIM:#}", outline::counted(totals.examined, "commit"))?;
    totals.shallow_boundary.iter().try_for_each(|commit| {
        let commit = &commit[..12];
        writeln!(
            out,
            "This shallow clone ends at {commit}, which has no parent here; `git fetch --unshallow` gets the rest."
        )
    })
}

/// One JSON document, written as the entries come.
pub struct JsonLog {
    entries: usize,
}

impl JsonLog {
    pub fn start(out: &mut impl Write) -> io::Result<Self> {
        write!(out, "{{\n  \"schemaVersion\": \"policygate.log.v1\",\n  \"commits\": [")?;
        Ok(Self { entries: 0 })
    }

    pub fn write(&mut self, entry: &Entry, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{}", if self.entries == 0 { "" } else { "," })?;
        self.entries += 1;
        lines(entry)?.lines().try_for_each(|line| write!(out, "\n    {line}"))
    }

    pub fn end(self, totals: &Totals, out: &mut impl Write) -> io::Result<()> {
        let members = lines(totals)?;
        write!(out, "{}],{}", if self.entries == 0 { "" } else { "\n  " }, members.trim_start_matches('{'))
    }
}

fn lines(value: &impl serde::Serialize) -> io::Result<String> {
    let mut bytes = Vec::new();
    json::write(value, &mut bytes)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}
