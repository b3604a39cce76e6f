//! Arguments and exit status.

mod audit;
mod ci;
mod ci_report;
mod completions;
mod diff;
mod explain;
mod gate;
mod inventory;
mod log;
mod output;
mod scan;
mod stdout;
mod vet;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ColorChoice, Parser, Subcommand};

use crate::render;

const FAILED: u8 = 1;
const CANNOT_CHECK: u8 = 2;
const INTERNAL_ERROR: u8 = 3;

/// Shows what a change lets AI agents do that they could not do before.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 pass or warn, 1 fail, 2 bad input or cannot check, 3 internal error.")]
struct Cli {
    #[command(flatten)]
    shared: Shared,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
struct Shared {
    /// Run in DIR, and take it as the root that configs and paths are relative to
    #[arg(short = 'C', global = true, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// When to colour the text report; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Shared {
    fn folder(&self) -> &Path {
        self.folder.as_deref().unwrap_or(Path::new("."))
    }
}

#[derive(Subcommand)]
enum Command {
    /// Compare two revisions, and fail if agents may do more than they could
    Diff(diff::Arguments),
    /// The same gate, under Renma's command line
    CiReport(ci_report::Arguments),
    /// The same gate inside GitHub Actions or GitLab CI: finds the range, comments, and honours acceptance
    Ci(ci::Arguments),
    /// List what one revision, or a folder, tells agents to do that is unsafe
    Scan(scan::Arguments),
    /// List who may do what in one revision: each asset's policy, each host's grants, and the scripts
    Inventory(inventory::Arguments),
    /// Say why a file has its policy, or what a rule means
    Explain(explain::Arguments),
    /// List the commits that loosened or tightened something, with who and when
    Log(log::Arguments),
    /// Report what a repository that you do not trust yet would tell an agent, and let it do
    Audit(audit::Arguments),
    /// Check one piece of fetched content before it is used, and log where it came from
    Vet(vet::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

pub fn main() -> ExitCode {
    let Cli { shared, command } = Cli::parse();
    let outcome = std::panic::catch_unwind(|| match command {
        Command::Diff(arguments) => diff::run(arguments, &shared),
        Command::Scan(arguments) => scan::run(arguments, &shared),
        Command::Inventory(arguments) => inventory::run(arguments, &shared),
        Command::Explain(arguments) => explain::run(arguments, &shared),
        Command::Log(arguments) => log::run(arguments, &shared),
        Command::Audit(arguments) => audit::run(arguments, &shared),
        Command::Vet(arguments) => vet::run(arguments, &shared),
        Command::Completions(arguments) => completions::run(arguments),
        Command::Ci(arguments) => ci::run(arguments, &shared),
        Command::CiReport(arguments) => ci_report::run(arguments, &shared),
    });
    match outcome {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            let _ = writeln!(std::io::stderr(), "error: {}", render::visible(&format!("{error:#}")));
            CANNOT_CHECK.into()
        }
        Err(_) => INTERNAL_ERROR.into(),
    }
}
