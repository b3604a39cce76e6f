//! Standard output, for a reader that may stop early and may not want colour.

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::{ColorChoice, ValueEnum};
use serde::Serialize;

use crate::render::{self, Page};

pub(super) type Stdout = BufWriter<StdoutLock<'static>>;

/// A reader that stops early, such as `head`, is no error.
pub(super) fn print(write: impl FnOnce(&mut Stdout) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(&mut out).and_then(|()| Ok(out.flush()?));
    match written.as_ref().err().and_then(|error| error.downcast_ref::<io::Error>()).map(io::Error::kind) {
        Some(ErrorKind::BrokenPipe) => Ok(()),
        Some(_) => written.context("cannot write the report"),
        None => written,
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum PageFormat {
    Text,
    Markdown,
    Json,
}

/// `value` as JSON, or else its page.
pub(super) fn print_page(
    format: PageFormat,
    color: ColorChoice,
    value: &impl Serialize,
    page: impl FnOnce() -> Page,
) -> Result<()> {
    print(|out| {
        Ok(match format {
            PageFormat::Text => text(out, is_coloured(color), |out| page().write_text(out)),
            PageFormat::Markdown => page().write_markdown(out),
            PageFormat::Json => render::json::write(value, out),
        }?)
    })
}

pub(super) fn is_coloured(color: ColorChoice) -> bool {
    match color {
        ColorChoice::Auto => AutoStream::auto(io::stdout()).current_choice() != anstream::ColorChoice::Never,
        choice => choice == ColorChoice::Always,
    }
}

/// Passes on what `write` writes, with its colours or without.
pub(super) fn text(
    out: &mut impl Write,
    coloured: bool,
    write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    if coloured {
        return out.write_all(&bytes);
    }
    anstream::adapter::strip_bytes(&bytes).try_for_each(|piece| out.write_all(piece))
}
