//! The Markdown report, through a template.
//!
//! Every string that a template receives is finished Markdown, so no template can turn repository text into markup.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::{outline, quote};
use crate::cause::{Cause, Phrase, Severity};
use crate::review::{AssetChange, Report, Status};

const DEFAULT_TEMPLATE: &str = include_str!("../../templates/report.md");
/// Under GitHub's limit of 65,536 characters for a comment.
const MAX_BYTES: usize = 60_000;
const MAX_ROWS: usize = 30;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub template: Option<&'a str>,
    /// Whether the page is for a pull request on which a comment accepts causes.
    pub accept_by_comment: bool,
}

#[derive(Serialize)]
struct Page {
    title: String,
    status: Status,
    compared: String,
    /// Causes that fail or warn.
    open: Vec<CauseRow>,
    accepted: Vec<CauseRow>,
    /// Causes that are notes or waived.
    settled: Vec<CauseRow>,
    assets: Vec<AssetRow>,
    omitted: Omitted,
    /// The ids of the causes in `open` that hold the merge.
    accept: Vec<String>,
    accept_by_comment: bool,
    notes: Vec<String>,
    scripts: Vec<String>,
    totals: String,
    inventory: String,
}

#[derive(Serialize)]
struct Omitted {
    open: usize,
    accepted: usize,
    settled: usize,
    assets: usize,
}

#[derive(Serialize)]
struct CauseRow {
    id: String,
    rule: &'static str,
    level: &'static str,
    severity: Severity,
    summary: String,
    details: Vec<String>,
    place: String,
    reach: String,
    remedy: &'static str,
    /// A fenced block, or nothing.
    edit: String,
}

#[derive(Serialize)]
struct AssetRow {
    path: String,
    change: &'static str,
    differences: Vec<String>,
}

/// Shows fewer rows until the page fits. The worst causes come first, so they are the last to go.
pub fn render(report: &Report, Options { template, accept_by_comment }: Options<'_>) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    let template = environment
        .template_from_named_str("template", template.unwrap_or(DEFAULT_TEMPLATE))
        .context("the template is invalid")?;
    let mut rows = MAX_ROWS;
    loop {
        let page = template
            .render(Serde(Page::new(report, rows, accept_by_comment)))
            .context("the template cannot be rendered")?;
        if page.len() < MAX_BYTES || rows == 0 {
            return Ok(format!("{}\n", page.trim_end()));
        }
        rows /= 2;
    }
}

impl Page {
    fn new(report: &Report, rows: usize, accept_by_comment: bool) -> Self {
        let (open, settled) = report.causes.split_at(report.causes.partition_point(Cause::is_open));
        let (accepted, settled): (Vec<&Cause>, Vec<&Cause>) =
            settled.iter().filter(|cause| !cause.is_dormant()).partition(|cause| cause.accepted);
        let assets = outline::listed_assets(report);
        let beyond = |count: usize| count.saturating_sub(rows);
        Self {
            title: outline::title(report),
            status: report.status,
            compared: inline(&outline::compared(report)),
            open: open.iter().take(rows).map(CauseRow::new).collect(),
            accepted: accepted.iter().copied().take(rows).map(CauseRow::new).collect(),
            settled: settled.iter().copied().take(rows).map(CauseRow::new).collect(),
            accept_by_comment,
            omitted: Omitted {
                open: beyond(open.len()),
                accepted: beyond(accepted.len()),
                settled: beyond(settled.len()),
                assets: beyond(assets.len()),
            },
            assets: assets.into_iter().take(rows).map(AssetRow::new).collect(),
            accept: open
                .iter()
                .take(rows)
                .filter(|cause| report.is_held_by(cause))
                .map(|cause| cause.id.to_string())
                .collect(),
            notes: report.notes.iter().map(inline).collect(),
            scripts: outline::scripts(report).iter().map(inline).collect(),
            totals: outline::totals(report),
            inventory: outline::inventory(report),
        }
    }
}

impl CauseRow {
    fn new(cause: &Cause) -> Self {
        let lines = [('-', &cause.edit.before), ('+', &cause.edit.after)];
        let diff: String = lines
            .iter()
            .filter_map(|(sign, line)| Some(format!("{sign} {}\n", quote::source_line(&line.as_ref()?.text))))
            .collect();
        let fence = fence(&diff, 3);
        Self {
            id: cause.id.to_string(),
            rule: cause.rule.id,
            level: outline::standing(cause),
            severity: cause.severity,
            summary: inline(&cause.summary),
            details: outline::details(cause).map(|detail| inline(&detail)).collect(),
            place: inline(&outline::place(cause)),
            reach: outline::reach(cause).as_ref().map(inline).unwrap_or_default(),
            remedy: cause.rule.remedy,
            edit: if diff.is_empty() { diff } else { format!("{fence}diff\n{diff}{fence}") },
        }
    }
}

impl AssetRow {
    fn new(asset: &AssetChange) -> Self {
        let path = inline(&Phrase::default().quote(&asset.asset.path));
        Self {
            path,
            change: outline::verb(asset.change),
            differences: outline::differences(asset).iter().map(inline).collect(),
        }
    }
}

pub fn inline(phrase: &Phrase) -> String {
    quote::phrase(phrase, code_span)
}

/// Safe in a paragraph and in a table cell. Forges link no mention, issue or URL inside code.
fn code_span(text: &str) -> String {
    // A cell ends at a bare pipe even inside code, and parsers disagree on a backslash before an escaped one.
    let text = text.replace("\\|", "<U+005C>|").replace('|', "\\|");
    let fence = fence(&text, 1);
    let padding =
        if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ', '\\']) { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks than any run in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
