//! `policygate inventory`.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Shared, stdout};
use crate::git::Repo;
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
    let mut repo = Repo::open(shared.folder())?;
    let endpoint = repo.named_or_current(arguments.revision.as_deref())?;
    repo.keep_objects();
    let inventory = inventory(&Subject::new(&repo, &endpoint, shared.folder.is_some())?)?;
    let page = || render::inventory::page(&inventory);
    stdout::print(|out| {
        Ok(match arguments.format {
            Format::Text => stdout::text(out, stdout::is_coloured(shared.color), |out| page().write_text(out)),
            Format::Markdown => page().write_markdown(out),
            Format::Json => render::json::write(&inventory.with_graph(), out),
            Format::Mermaid => render::mermaid::write(&inventory, out),
        }?)
    })?;
    // The process is about to end, and freeing each row would only delay that.
    std::mem::forget((inventory, repo));
    Ok(ExitCode::SUCCESS)
}
