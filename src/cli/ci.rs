//! `policygate ci`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::Shared;
use super::gate::GateArguments;
use super::output::Format;
use crate::forge::{self, Job};
use crate::git::Repo;

#[derive(Args)]
pub(super) struct Arguments {
    /// Leave no comment on the pull request
    #[arg(long)]
    no_comment: bool,
    /// How long to wait for each answer from the forge
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    timeout: u64,
    #[command(flatten)]
    gate: GateArguments,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let template = arguments.gate.template()?;
    let job = Job {
        repo: Repo::open(shared.folder())?,
        request: arguments.gate.request(shared.folder.is_some(), None),
        template: template.as_deref(),
        comments: !arguments.no_comment,
        timeout: Duration::from_secs(arguments.timeout.clamp(1, 3600)),
    };
    match forge::run(job)? {
        Some(report) => arguments.gate.finish(&report, Format::Text, shared.color),
        None => Ok(ExitCode::SUCCESS),
    }
}
