//! A scan, for the terminal and as Markdown.

use std::io::{self, Write};

use super::outline::counted;
use super::page::{Page, Table, at_line, quoted};
use super::quote::{self, in_backticks};
use super::text::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, plain};
use crate::cause::{Phrase, Severity};
use crate::scan::{Located, Scan, Skipped};

const MAX_FINDINGS: usize = 50;
/// Once this many are shown, those that do not fail the scan are only counted.
const MAX_PASSING: usize = 10;
const MAX_UNREAD: usize = 3;
const INDENT: &str = "      ";

/// It always has colour, as the report of `diff` does.
pub fn write_text(scan: &Scan, out: &mut impl Write) -> io::Result<()> {
    let colour = if scan.fails() { RED } else { GREEN }.bold();
    writeln!(out, "{colour}{}{colour:#}  {DIM}{}{DIM:#}", title(scan), plain(&about(scan)))?;
    let shown = shown(scan);
    for Located { path, finding, .. } in shown {
        let colour = [DIM, YELLOW.bold(), RED.bold(), RED.bold()][finding.severity as usize];
        writeln!(
            out,
            "\n{colour}{:<4}{colour:#}  {BOLD}{}{BOLD:#}",
            finding.severity.as_str(),
            in_backticks(&finding.summary())
        )?;
        writeln!(
            out,
            "{INDENT}{CYAN}{}{CYAN:#}  {DIM}{}{DIM:#}",
            plain(&at_line(path, finding.lines.0)),
            finding.id()
        )?;
        let width = finding.lines.1.to_string().len();
        for (text, line) in finding.snippet.lines().zip(finding.lines.0..) {
            writeln!(out, "{INDENT}{DIM}{line:>width$} │{DIM:#} {}", quote::source_line(text))?;
        }
        if finding.severity >= scan.exit_threshold {
            writeln!(out, "{INDENT}{}", finding.diagnostic.rule.remedy)?;
        }
    }
    if shown.len() < scan.findings.len() {
        writeln!(out, "\n{BOLD}By rule{BOLD:#}")?;
        for rule in &scan.security_posture.top_finding_ids {
            writeln!(out, "{:>6}  {}  {DIM}{}{DIM:#}", rule.count, rule.id, rule.max_severity.as_str())?;
        }
    }
    notes(scan).iter().try_for_each(|note| writeln!(out, "\n{}", in_backticks(note)))
}

pub fn page(scan: &Scan) -> Page {
    let findings = shown(scan).iter().map(|Located { path, finding, .. }| {
        [
            Phrase::new(finding.severity.as_str()),
            finding.summary(),
            at_line(path, finding.lines.0),
            quoted(finding.id()),
        ]
    });
    let rules = scan.security_posture.top_finding_ids.iter().filter(|_| shown(scan).len() < scan.findings.len());
    let rules = rules
        .map(|rule| [quoted(rule.id), Phrase::new(rule.count.to_string()), Phrase::new(rule.max_severity.as_str())]);
    let tables = vec![
        Table::new("Findings", &["Severity", "Finding", "Where", "Rule"], findings),
        Table::new("By rule", &["Rule", "Findings", "Worst"], rules),
    ];
    Page { title: Phrase::new(title(scan)), about: about(scan), tables, notes: notes(scan) }
}

fn shown(scan: &Scan) -> &[Located] {
    let failing = scan.findings.partition_point(|located| located.finding.severity >= scan.exit_threshold);
    &scan.findings[..failing.clamp(MAX_PASSING, MAX_FINDINGS).min(scan.findings.len())]
}

fn title(scan: &Scan) -> String {
    let counts = scan.security_posture.severities.iter().rev().filter(|(_, count)| **count > 0);
    let counts: Vec<String> =
        counts.map(|(severity, count)| format!("{count} {}", Severity::as_str(*severity))).collect();
    let found = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
    match scan.unread.iter().filter(|unread| unread.fails).count() {
        0 => format!("policygate: {found}"),
        unread => format!("policygate: {found}, but {} cannot be read", counted(unread, "file")),
    }
}

fn about(scan: &Scan) -> Phrase {
    let about = Phrase::new(format!("{} of ", counted(scan.scanned_file_count, "file"))).quote(&scan.source.name);
    if scan.source.root.is_empty() { about } else { about.words(" in ").quote(&scan.source.root) }
}

fn notes(scan: &Scan) -> Vec<Phrase> {
    let mut unread = Vec::from_iter(&scan.unread);
    unread.sort_by_key(|unread| !unread.fails);
    let more =
        unread.len().checked_sub(MAX_UNREAD + 1).map(|more| Phrase::new(format!("… and {} more not read.", more + 1)));
    let note = |unread: &Skipped| Phrase::new("Not read: ").quote(&unread.path).words(", ").then(unread.reason.clone());
    let unread = unread.into_iter().take(MAX_UNREAD).map(note).chain(more);
    let classes = scan.security_posture.risk_classes.iter().rev().filter(|(_, count)| **count > 0);
    let classes: Vec<String> = classes.map(|(class, count)| format!("{count} {class}")).collect();
    let totals = [
        (!classes.is_empty()).then(|| format!("By risk class: {}.", classes.join(", "))),
        (!scan.suppressed_findings.is_empty())
            .then(|| format!("{} waived.", counted(scan.suppressed_findings.len(), "finding"))),
        (shown(scan).len() < scan.findings.len()).then(|| "The JSON report lists every finding.".to_owned()),
    ];
    let totals: Vec<String> = totals.into_iter().flatten().collect();
    unread.chain((!totals.is_empty()).then(|| Phrase::new(totals.join(" ")))).collect()
}
