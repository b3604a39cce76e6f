//! The flags that `diff`, `ci-report` and `ci` share.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ColorChoice, ValueEnum};
use jiff::civil::Date;

use super::FAILED;
use super::output::{Format, Output, Printer};
use crate::cause::{CauseId, Level};
use crate::review::{Report, Request};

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

pub(super) fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

impl GateArguments {
    pub(super) fn request(&self, root_is_given: bool, config: Option<String>) -> Request {
        Request {
            root_is_given,
            config,
            accepted: self.accept.clone(),
            threshold: match self.fail_on_status {
                Threshold::Fail => Level::Fail,
                Threshold::Warn => Level::Warn,
            },
            today: self.today.unwrap_or_else(today),
            read_all: self.read_all,
            hashes: true,
            settings_only: false,
        }
    }

    pub(super) fn writes_files(&self) -> bool {
        !self.output.is_empty()
    }

    pub(super) fn has_template(&self) -> bool {
        self.template.is_some()
    }

    pub(super) fn template(&self) -> Result<Option<String>> {
        let read = |file: &PathBuf| {
            std::fs::read_to_string(file).with_context(|| format!("cannot read the template {}", file.display()))
        };
        self.template.as_ref().map(read).transpose()
    }

    /// Writes the report wherever it was asked for, and gives the exit status.
    pub(super) fn finish(&self, report: &Report, format: Format, color: ColorChoice) -> Result<ExitCode> {
        let template = self.template()?;
        let printer = Printer { report, template: template.as_deref() };
        self.output.iter().try_for_each(|output| printer.to_file(output))?;
        printer.to_stdout(format, color)?;
        Ok(if report.holds_the_merge() { FAILED.into() } else { ExitCode::SUCCESS })
    }
}
