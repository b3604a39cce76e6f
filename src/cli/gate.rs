//! The flags and the run that `diff` and `ci-report` share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ColorChoice, ValueEnum};
use jiff::civil::Date;

use super::FAILED;
use super::output::{Format, Output, Printer};
use crate::cause::CauseId;
use crate::git::{Range, Repo};
use crate::review::{Request, Status, review};

#[derive(Args)]
pub(super) struct GateArguments {
    /// Accept these causes, by the ids that the report prints
    #[arg(long, value_name = "ID", num_args = 1.., value_delimiter = ',')]
    accept: Vec<CauseId>,
    /// The lowest status that exits 1
    #[arg(long, value_enum, value_name = "STATUS", default_value = "fail")]
    fail_on_status: Threshold,
    /// Also write the report to a file, as in `json=report.json`; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    output: Vec<Output>,
    /// Render Markdown with this minijinja template
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// The day on which waivers expire or hold [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
    /// Read every asset, not only those that the change can affect; slower, with the same report
    #[arg(long)]
    read_all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Fail,
    Warn,
}

/// What to compare, and where.
pub(super) struct Target<'a> {
    pub(super) folder: &'a Path,
    pub(super) is_root: bool,
    pub(super) config: Option<String>,
    pub(super) range: Range,
}

impl GateArguments {
    pub(super) fn run(
        self,
        target: Target<'_>,
        format: Format,
        color: ColorChoice,
    ) -> Result<ExitCode> {
        let read = |file: &PathBuf| {
            std::fs::read_to_string(file)
                .with_context(|| format!("cannot read the template {}", file.display()))
        };
        let template = self.template.as_ref().map(read).transpose()?;
        let request = Request {
            range: target.range,
            root_is_given: target.is_root,
            config: target.config,
            accepted: self.accept,
            today: self.today.unwrap_or_else(|| {
                jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
            }),
            read_all: self.read_all,
        };
        let report = review(&mut Repo::open(target.folder)?, &request)?;
        let printer = Printer { report: &report, template: template.as_deref() };
        self.output.iter().try_for_each(|output| printer.to_file(output))?;
        printer.to_stdout(format, color)?;
        let threshold = match self.fail_on_status {
            Threshold::Fail => Status::Fail,
            Threshold::Warn => Status::Warn,
        };
        Ok(if report.status >= threshold { FAILED.into() } else { ExitCode::SUCCESS })
    }
}
