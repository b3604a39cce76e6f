//! `policygate diff`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::Shared;
use super::gate::GateArguments;
use super::output::Format;
use crate::git::{Range, Repo};
use crate::review::{Request, review};

#[derive(Args)]
pub(super) struct Arguments {
    /// A..B, A...B (from the merge base), or one revision to compare with the working tree
    /// [default: from the merge base with the default branch to the working tree]
    range: Option<String>,
    /// A second revision: `A B` means `A..B`
    #[arg(conflicts_with = "staged")]
    to: Option<String>,
    /// Compare the index with HEAD, or with the one revision given
    #[arg(long, alias = "cached")]
    staged: bool,
    /// What to print [default: text, or markdown with --template]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    gate: GateArguments,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let range = arguments.range.as_deref().map_or(Range::WorkingTree(None), Range::parse);
    let range = match (range, arguments.to, arguments.staged) {
        (Range::WorkingTree(from), None, true) => Range::Staged(from),
        (Range::WorkingTree(Some(from)), Some(to), _) => Range::Between(from, to),
        (range, None, false) => range,
        (_, Some(extra), _) => {
            bail!("`{extra}` follows a complete range; to check one folder, use -C")
        }
        (_, None, true) => bail!("--staged takes one revision, not a range"),
    };
    let format =
        arguments.format.unwrap_or(if arguments.gate.has_template() { Format::Markdown } else { Format::Text });
    let hashes = matches!(format, Format::Json) || arguments.gate.writes_files();
    let request = Request { hashes, ..arguments.gate.request(shared.folder.is_some(), None) };
    // The process is about to end, and freeing each object and cause would only delay that.
    let mut repo = ManuallyDrop::new(Repo::open(shared.folder())?);
    let report = ManuallyDrop::new(review(&mut repo, range, &request)?);
    arguments.gate.finish(&report, format, shared.color)
}
