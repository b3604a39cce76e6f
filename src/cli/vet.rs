//! `policygate vet`.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::Timestamp;

use super::stdout::{self, PageFormat};
use super::{FAILED, Shared};
use crate::config::SIZE_CEILING;
use crate::render;
use crate::vet::{self, Content, Source, Stages, TrustedSources, Verdict};

#[derive(Args)]
pub(super) struct Arguments {
    /// The fetched content, or - for standard input [default: standard input]
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// The same, as an option
    #[arg(long, value_name = "FILE", conflicts_with = "path")]
    file: Option<PathBuf>,
    /// Where it came from; nothing is fetched
    #[arg(long, value_name = "URL")]
    source_url: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: PageFormat,
    /// The same as `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The provenance log to append to
    #[arg(long, value_name = "FILE", default_value = vet::DEFAULT_LOG)]
    log: PathBuf,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let project = shared.folder.as_deref().unwrap_or(Path::new(""));
    let (trusted, stages) = (TrustedSources::read(project)?, Stages::read(project)?);
    let file = arguments.path.or(arguments.file).filter(|file| file != Path::new("-"));
    let content = match &file {
        Some(file) => read_file(&project.join(file)).with_context(|| format!("cannot read {}", file.display()))?,
        None => {
            ensure!(!std::io::stdin().is_terminal(), "name a file to vet, or pipe the content in");
            read(std::io::stdin(), 0).context("cannot read standard input")?
        }
    };
    let (content, received) =
        (Content { name: file.map(|file| file.display().to_string()), ..content }, Timestamp::now());
    let source = arguments.source_url.as_deref().map(Source::new).unwrap_or_default();
    let mut vetting = vet::vet(&content, &source, &trusted, &stages);
    vet::append(&project.join(arguments.log), &mut vetting, &content, received)?;
    let format = if arguments.json { PageFormat::Json } else { arguments.format };
    stdout::print_page(format, shared.color, &vetting, || render::vet::page(&vetting, content.name.as_deref()))?;
    Ok(if vetting.verdict == Verdict::Pass { ExitCode::SUCCESS } else { FAILED.into() })
}

fn read_file(path: &Path) -> Result<Content> {
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > SIZE_CEILING => Ok(Content { name: None, bytes: None, size }),
        size => read(file, size),
    }
}

/// Content that is too large is still read for its digest, up to a ceiling.
fn read(from: impl Read, expected: u64) -> Result<Content> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    let size = from.take(SIZE_CEILING + 1).read_to_end(&mut bytes)? as u64;
    Ok(Content { name: None, bytes: (size <= SIZE_CEILING).then_some(bytes), size })
}
