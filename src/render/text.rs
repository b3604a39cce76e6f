//! The terminal report. It always has colour; the stream that it is written to strips it where unwanted.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::outline;
use super::quote::{self, in_backticks};
use crate::cause::{Cause, Gate, Phrase};
use crate::review::{ChangeKind, Report, Status};

const MAX_CAUSES: usize = 50;
const MAX_ASSETS: usize = 15;
const INDENT: &str = "      ";

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let colour = status_colour(report.status).bold();
    writeln!(out, "{colour}{}{colour:#}  {DIM}{}{DIM:#}", outline::title(report), plain(&outline::compared(report)))?;
    for cause in outline::causes(report).take(MAX_CAUSES) {
        write_cause(cause, out)?;
    }
    if let more @ 1.. = outline::causes(report).count().saturating_sub(MAX_CAUSES) {
        writeln!(out, "\n… and {more} more; --format json has them all.")?;
    }
    write_other_changes(report, out)?;
    for note in &report.notes {
        writeln!(out, "\n{}", in_backticks(note))?;
    }
    let failing = report.causes.iter().take(MAX_CAUSES).filter(|cause| report.is_held_by(cause));
    let ids: Vec<String> = failing.map(|cause| cause.id.to_string()).collect();
    if !ids.is_empty() {
        writeln!(out, "\nTo accept, run again with:\n  --accept {}", ids.join(" "))?;
    }
    Ok(())
}

fn write_cause(cause: &Cause, out: &mut impl Write) -> io::Result<()> {
    let colour = if cause.is_open() { status_colour(cause.level.into()).bold() } else { DIM };
    writeln!(out, "\n{colour}{}{colour:#}  {BOLD}{}{BOLD:#}", outline::standing(cause), in_backticks(&cause.summary))?;
    for detail in outline::details(cause) {
        writeln!(out, "{INDENT}{}", in_backticks(&detail))?;
    }
    let reach = outline::reach(cause).map(|reach| format!(", reaches {}", plain(&reach))).unwrap_or_default();
    writeln!(out, "{INDENT}{CYAN}{}{CYAN:#}{reach}", plain(&outline::place(cause)))?;
    let lines = [('-', RED, &cause.edit.before), ('+', GREEN, &cause.edit.after)];
    let width = lines.iter().filter_map(|(_, _, line)| Some(line.as_ref()?.line.to_string().len())).max().unwrap_or(0);
    for (sign, colour, line) in lines.iter().filter_map(|(sign, colour, line)| Some((sign, colour, line.as_ref()?))) {
        writeln!(
            out,
            "{INDENT}{DIM}{:>width$} │{DIM:#} {colour}{sign} {}{colour:#}",
            line.line,
            quote::source_line(&line.text)
        )?;
    }
    if cause.gate != Gate::Policy && cause.is_open() {
        writeln!(out, "{INDENT}{}", cause.rule.remedy)?;
    }
    writeln!(out, "{INDENT}{DIM}{} {}{DIM:#}", cause.rule.id, cause.id)
}

fn write_other_changes(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let scripts = outline::scripts(report);
    if report.assets.is_empty() && scripts.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let mut listed = outline::listed_assets(report);
    let new_scripts = &report.diff.executable_surface.added_surface_paths;
    listed.retain(|asset| asset.change != ChangeKind::Relaxed && new_scripts.binary_search(&asset.asset.path).is_err());
    for asset in listed.iter().take(MAX_ASSETS) {
        let differences: Vec<String> = outline::differences(asset).iter().map(in_backticks).collect();
        let differences = if differences.is_empty() { String::new() } else { format!(" ({})", differences.join("; ")) };
        writeln!(
            out,
            "{:<9} {CYAN}{}{CYAN:#}{differences}",
            outline::verb(asset.change),
            quote::visible(&asset.asset.path)
        )?;
    }
    if let more @ 1.. = listed.len().saturating_sub(MAX_ASSETS) {
        writeln!(out, "… and {more} more")?;
    }
    scripts.iter().try_for_each(|line| writeln!(out, "{}", in_backticks(line)))?;
    let totals = [outline::totals(report), outline::inventory(report)];
    totals.iter().filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "{DIM}{line}{DIM:#}"))
}

fn status_colour(status: Status) -> Style {
    match status {
        Status::Pass => GREEN,
        Status::Warn => YELLOW,
        Status::Fail => RED,
    }
}

pub(super) fn plain(phrase: &Phrase) -> String {
    quote::phrase(phrase, str::to_owned)
}
