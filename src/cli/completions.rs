//! `policygate completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, stdout};

#[derive(Args)]
pub(super) struct Arguments {
    /// The shell to print a script for
    shell: Shell,
}

pub(super) fn run(Arguments { shell }: Arguments) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "policygate", &mut script);
    stdout::print(|out| Ok(out.write_all(&script)?))?;
    Ok(ExitCode::SUCCESS)
}
