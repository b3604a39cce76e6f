//! `policygate ci-report`: the gate under Renma's command line.

use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Shared;
use super::gate::GateArguments;
use super::output::Format;
use crate::git::{Range, Repo, path};
use crate::review::review;

#[derive(Args)]
pub(super) struct Arguments {
    /// The root that configs and paths are relative to
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The base revision
    #[arg(long, visible_alias = "base", value_name = "REV")]
    from: String,
    /// The head revision
    #[arg(long, default_value = "HEAD", value_name = "REV")]
    to: String,
    /// A Renma config inside the root, read from each revision
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value = "markdown")]
    format: Format,
    /// Print JSON, whatever --format says
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    gate: GateArguments,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let start = std::env::current_dir()?.join(shared.folder());
    let folder = normalized(&start.join(&arguments.path));
    let config = arguments.config.map(|file| config_inside(&folder, &normalized(&start.join(file)))).transpose()?;
    let range = Range::Between(arguments.from, arguments.to);
    let format = if arguments.json { Format::Json } else { arguments.format };
    let report = review(&mut Repo::open(&folder)?, range, &arguments.gate.request(true, config))?;
    arguments.gate.finish(&report, format, shared.color)
}

fn config_inside(root: &Path, file: &Path) -> Result<String> {
    ensure!(
        file.extension().is_some_and(|ending| ending == "json" || ending == "jsonc"),
        "--config must end in .json or .jsonc"
    );
    let inside = file
        .strip_prefix(root)
        .ok()
        .with_context(|| format!("--config must lie inside the root, {}", root.display()))?;
    Ok(path::from_native(inside))
}

/// Resolves `..` by name, since the path may exist only in the revisions.
fn normalized(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, component| {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
        path
    })
}
