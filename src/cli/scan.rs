//! `policygate scan`.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::civil::Date;

use super::output::{Format, Output};
use super::{FAILED, Shared, gate, stdout};
use crate::cause::Severity;
use crate::git::{Folder, Keep, Repo};
use crate::inventory::Subject;
use crate::render;
use crate::scan::{Request, Scan, scan};

/// A scan that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Arguments {
    /// A revision, or a folder to read as it is [default: the working tree, or HEAD where there is none]
    #[arg(value_name = "REV|DIR")]
    target: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The lowest severity that exits 1 [default: `fail_on` in the Renma config, or high]
    #[arg(long, value_name = "SEVERITY", value_parser = severities())]
    fail_on: Option<Severity>,
    /// Also write the report to a file, as in `sarif=scan.sarif`; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    output: Vec<Output>,
    /// The day on which waivers expire or hold [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

fn severities() -> impl TypedValueParser<Value = Severity> {
    let find = |word: String| Severity::ALL.into_iter().find(|severity| severity.as_str() == word);
    PossibleValuesParser::new(Severity::ALL.map(Severity::as_str))
        .try_map(move |word| find(word).ok_or("no such severity"))
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    let request = Request { fail_on: arguments.fail_on, today: arguments.today.unwrap_or_else(gate::today) };
    let scan = read(arguments.target.as_deref(), shared, |subject| {
        let progress = Progress::new();
        scan(subject, &request, |total| progress.advance(total))
    })?;
    for output in &arguments.output {
        output.write(|format, out| write(&scan, format, false, out))?;
    }
    stdout::print(|out| write(&scan, arguments.format, stdout::is_coloured(shared.color), out))?;
    Ok(if scan.fails() { FAILED.into() } else { ExitCode::SUCCESS })
}

/// A name is a revision before it is a folder, as it is to git.
fn read(target: Option<&str>, shared: &Shared, work: impl Fn(&Subject<'_>) -> Result<Scan>) -> Result<Scan> {
    let here = shared.folder();
    let in_repository = Repo::open(here).and_then(|mut repo| Ok((repo.named_or_current(target)?, repo)));
    let folder =
        target.map_or(here.to_owned(), |name| if here == Path::new(".") { name.into() } else { here.join(name) });
    match in_repository {
        Ok((endpoint, mut repo)) => {
            repo.keep_objects(Keep::Blobs);
            work(&Subject::new(&repo, &endpoint, shared.folder.is_some())?)
        }
        Err(_) if folder.is_dir() && (target.is_some() || !Repo::is_around(here)) => {
            let folder = Folder::open(&folder)?;
            work(&Subject::of_folder(&folder)?)
        }
        Err(error) => Err(error),
    }
}

fn write(scan: &Scan, format: Format, coloured: bool, mut out: impl Write) -> Result<()> {
    Ok(match format {
        Format::Text => stdout::text(&mut out, coloured, |out| render::scan::write_text(scan, out)),
        Format::Markdown => render::scan::page(scan).write_markdown(&mut out),
        Format::Json => render::json::write(scan, &mut out),
        Format::Sarif => render::json::write(&render::sarif::log_of(&scan.source.root, scan.causes().iter()), &mut out),
        Format::Codequality => {
            render::json::write(&render::code_quality::issues_of(&scan.source.root, scan.causes().iter()), &mut out)
        }
    }?)
}

struct Progress {
    start: Instant,
    is_watched: bool,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    fn new() -> Self {
        Self {
            start: Instant::now(),
            is_watched: std::io::stderr().is_terminal(),
            done: AtomicU64::new(0),
            bar: OnceLock::new(),
        }
    }

    fn advance(&self, total: usize) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.is_watched && self.start.elapsed() > PATIENCE {
            let style = || {
                ProgressStyle::with_template("Scanning {pos} of {len} files {bar:30}")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            self.bar
                .get_or_init(|| {
                    ProgressBar::new(total as u64).with_style(style()).with_finish(ProgressFinish::AndClear)
                })
                .set_position(done);
        }
    }
}
