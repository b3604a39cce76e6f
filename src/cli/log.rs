//! `policygate log`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, ValueHint};
use jiff::civil::Date;

use super::{Shared, gate, stdout};
use crate::cause::Level;
use crate::git::{Keep, Range, Repo, Target};
use crate::history::{Paths, log};
use crate::render::log::{JsonLog, end_text, write_text};
use crate::render::visible;
use crate::review::Request;

#[derive(Args)]
pub(super) struct Arguments {
    /// A revision and all that led to it, or A..B for what B has and A lacks
    #[arg(default_value = "HEAD")]
    range: String,
    /// Only what reaches these files or folders, under their older names too
    #[arg(last = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<String>,
    /// Stop after this many entries
    #[arg(short = 'n', long, value_name = "COUNT")]
    max_count: Option<usize>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The day on which waivers expire or hold [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let mut repo = Repo::open(shared.folder())?;
    repo.keep_objects(Keep::BlobsAndTrees);
    let inside = |typed: &String| repo.path_of(typed).with_context(|| format!("{typed} is outside the repository"));
    let paths = Paths(arguments.paths.iter().map(inside).collect::<Result<_>>()?);
    let (since, tip) = match Range::parse(&arguments.range) {
        Range::Between(since, tip) | Range::SinceFork(since, tip) => (Some(since), tip),
        _ => (None, arguments.range.clone()),
    };
    if let Ok(newest) = repo.named_or_current(Some(&tip)) {
        let root = Some(&repo.opened_in).filter(|_| shared.folder.is_some());
        // What is gone has a history too, so this is no error.
        for path in paths.0.iter().chain(root) {
            if repo.snapshot(&newest).resolve(path)? == Target::Missing {
                let _ = writeln!(std::io::stderr(), "note: {}", visible(&format!("there is no {path} in {tip}")));
            }
        }
    }
    let commits = repo.first_parents(since.as_deref(), &tip).map_err(|error| {
        match shared.folder().join(&arguments.range).exists() {
            true => anyhow::anyhow!("`{0}` is a path, which goes after `--`: `policygate log -- {0}`", arguments.range),
            false => error,
        }
    })?;
    let request = Request {
        root_is_given: shared.folder.is_some(),
        config: None,
        accepted: Vec::new(),
        threshold: Level::Fail,
        today: arguments.today.unwrap_or_else(gate::today),
        read_all: false,
        hashes: false,
        settings_only: false,
    };
    let selection = (paths, arguments.max_count.unwrap_or(usize::MAX));
    let coloured = stdout::is_coloured(shared.color);
    stdout::print(|out| match arguments.format {
        Format::Text => {
            let totals = log(&repo, commits, &request, selection, |entry| {
                stdout::text(out, coloured, |out| write_text(entry, out))?;
                Ok(out.flush()?)
            })?;
            Ok(stdout::text(out, coloured, |out| end_text(&totals, out))?)
        }
        Format::Json => {
            let mut json = JsonLog::start(out)?;
            let totals = log(&repo, commits, &request, selection, |entry| {
                Ok(json.write(entry, out).and_then(|()| out.flush())?)
            })?;
            Ok(json.end(&totals, out)?)
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
