//! `policygate inventory`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Shared, stdout};
use crate::git::{Folder, Keep, Repo};
use crate::inventory::{Subject, inventory};
use crate::render;

#[derive(Args)]
pub(super) struct Arguments {
    /// The revision to read [default: the working tree, or HEAD where there is none]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    /// Everything, with the policy graph
    Json,
    /// The policy graph, grouped
    Mermaid,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    if arguments.revision.is_none() && shared.folder().is_dir() && !Repo::is_around(shared.folder()) {
        return print(&Subject::of_folder(&Folder::open(shared.folder())?)?, arguments.format, shared);
    }
    let mut repo = Repo::open(shared.folder())?;
    let endpoint = repo.named_or_current(arguments.revision.as_deref())?;
    repo.keep_objects(Keep::BlobsAndTrees);
    // The process is about to end, and freeing each object and row would only delay that.
    let repo = ManuallyDrop::new(repo);
    print(&Subject::new(&repo, &endpoint, shared.folder.is_some())?, arguments.format, shared)
}

fn print(subject: &Subject<'_>, format: Format, shared: &Shared) -> Result<ExitCode> {
    let inventory = ManuallyDrop::new(inventory(subject)?);
    let page = || render::inventory::page(&inventory);
    stdout::print(|out| {
        Ok(match format {
            Format::Text => stdout::text(out, stdout::is_coloured(shared.color), |out| page().write_text(out)),
            Format::Markdown => page().write_markdown(out),
            Format::Json => render::json::write(&inventory.with_graph(), out),
            Format::Mermaid => render::mermaid::write(&inventory, out),
        }?)
    })?;
    Ok(ExitCode::SUCCESS)
}
