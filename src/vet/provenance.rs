//! Step 7: one line in the operator's log for each run. Later releases must keep reading and writing this shape.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Content, Flag, Verdict, Vetting};
use crate::cause::hex;

pub const DEFAULT_LOG: &str = ".claude/context/runtime/external-fetch-audit.jsonl";

#[derive(Serialize)]
struct Record<'a> {
    source_url: &'a Option<String>,
    fetch_time: String,
    content_size_bytes: u64,
    content_sha256: Option<String>,
    scan_result: Verdict,
    /// Here a step is its number, as text.
    red_flags: Vec<Flag>,
    reviewer: &'static str,
    reviewed_at: String,
}

/// `received` is when the content was read.
pub fn append(log: &Path, vetting: &mut Vetting, content: &Content, received: Timestamp) -> Result<()> {
    let numbered = |flag: &Flag| match super::STEPS.iter().position(|step| *step == flag.step) {
        Some(at) => Flag { step: (at + 1).to_string(), ..flag.clone() },
        None => flag.clone(),
    };
    let record = Record {
        source_url: &vetting.source_url,
        fetch_time: format!("{received:.3}"),
        content_size_bytes: content.size,
        content_sha256: content.bytes.as_ref().map(|bytes| hex(&Sha256::digest(bytes))),
        scan_result: vetting.verdict,
        red_flags: vetting.red_flags.iter().chain(&vetting.notes).map(numbered).collect(),
        reviewer: "content-security-scan",
        reviewed_at: format!("{:.3}", Timestamp::now()),
    };
    let line = in_ascii(&serde_json::to_string(&record)?) + "\n";
    write_line(log, &line).with_context(|| format!("cannot write the provenance log {}", log.display()))?;
    vetting.provenance_logged = true;
    Ok(())
}

/// Some readers end a line at U+2028, and a terminal obeys others of the characters that an excerpt may hold.
fn in_ascii(json: &str) -> String {
    let escaped = |c: char| match c {
        ' '..='~' => c.to_string(),
        _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    json.chars().map(escaped).collect()
}

fn write_line(log: &Path, line: &str) -> io::Result<()> {
    log.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(log)?;
    if !file.metadata()?.is_file() {
        return file.write_all(line.as_bytes());
    }
    file.lock()?;
    let length = file.metadata()?.len();
    let start = if ends_a_line(&mut file, length)? { "" } else { "\n" };
    // On a full disk, half a record would spoil the next one too.
    file.write_all([start, line].concat().as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}

fn ends_a_line(file: &mut File, length: u64) -> io::Result<bool> {
    let mut last = [b'\n'];
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last == [b'\n'])
}
