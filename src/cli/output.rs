//! Sends a report to standard output and to files.

use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::{ColorChoice, ValueEnum};

use super::stdout;
use crate::render;
use crate::render::markdown::Options;
use crate::review::Report;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Text,
    Markdown,
    Json,
    Sarif,
    /// GitLab Code Quality
    Codequality,
}

#[derive(Clone)]
pub(super) struct Output {
    format: Format,
    file: PathBuf,
}

impl FromStr for Output {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text
            .split_once('=')
            .and_then(|(format, file)| Some(Self { format: Format::from_str(format, true).ok()?, file: file.into() }));
        parsed.ok_or("expected text, markdown, json, sarif or codequality, then = and a file, as in json=report.json")
    }
}

impl Output {
    pub(super) fn write(&self, write: impl FnOnce(Format, &mut BufWriter<&File>) -> Result<()>) -> Result<()> {
        let buffered = |file: &File| {
            let mut out = BufWriter::new(file);
            write(self.format, &mut out).and_then(|()| Ok(out.flush()?))
        };
        replace(&self.file, buffered).with_context(|| format!("cannot write {}", self.file.display()))
    }
}

pub(super) struct Printer<'a> {
    pub(super) report: &'a Report,
    pub(super) template: Option<&'a str>,
}

impl Printer<'_> {
    pub(super) fn to_stdout(&self, format: Format, color: ColorChoice) -> Result<()> {
        stdout::print(|out| self.write(format, stdout::is_coloured(color), out))
    }

    pub(super) fn to_file(&self, output: &Output) -> Result<()> {
        output.write(|format, out| self.write(format, false, out))
    }

    fn write(&self, format: Format, coloured: bool, out: impl Write) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Text => stdout::text(&mut out, coloured, |out| render::text::write(self.report, out))?,
            Format::Markdown => out.write_all(
                render::markdown::render(self.report, Options { template: self.template, accept_by_comment: false })?
                    .as_bytes(),
            )?,
            Format::Json => render::json::write(self.report, &mut out)?,
            Format::Sarif => render::json::write(&render::sarif::log(self.report), &mut out)?,
            Format::Codequality => render::json::write(&render::code_quality::issues(self.report), &mut out)?,
        }
        Ok(out.flush()?)
    }
}

/// Writes beside `file` and renames, so that a failure leaves no half-written report.
///
/// A link is replaced and not followed, since a checked-out pull request could have planted it.
fn replace(file: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    if file.starts_with("/dev") {
        return write(&OpenOptions::new().append(true).open(file)?);
    }
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    write(temporary.as_file())?;
    temporary.persist(file)?;
    Ok(())
}
