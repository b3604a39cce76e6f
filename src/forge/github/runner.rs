//! What a run tells the runner: annotations, the job summary and step outputs.

use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::cause::Level;
use crate::forge::variable;
use crate::render::{annotations, json, sarif};
use crate::review::{Report, Status};

pub(super) fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// For a step whose failure must not change the verdict.
pub(super) fn warn_of(result: Result<()>) {
    if let Err(error) = result {
        say(&annotations::message("warning", &format!("{error:#}")));
    }
}

pub(super) fn report(outcome: &Result<Report>, page: &str) {
    let outputs = match outcome {
        Ok(report) => {
            annotations::of(report).iter().for_each(|line| say(line));
            outputs(report, page)
        }
        Err(error) => {
            say(&annotations::message("error", &format!("{error:#}")));
            Ok("status=error\n".to_owned())
        }
    };
    warn_of(append("GITHUB_STEP_SUMMARY", page).context("cannot write the job summary"));
    warn_of(outputs.and_then(|outputs| append("GITHUB_OUTPUT", &outputs)).context("cannot write the step's outputs"));
}

/// Reports go out as paths, since repository text in a value could end it and start another.
fn outputs(report: &Report, page: &str) -> Result<String> {
    let status = match report.status {
        Status::Pass => "pass",
        Status::Warn => "warn",
        Status::Fail => "fail",
    };
    let accepted = report.accepted_count();
    let mut outputs = format!(
        "status={status}\nfailing={}\nwarnings={}\naccepted={accepted}\n",
        report.open_at(Level::Fail).count(),
        report.open_at(Level::Warn).count()
    );
    let Some(temporary) = variable("RUNNER_TEMP") else { return Ok(outputs) };
    let folder = tempfile::Builder::new().prefix("policygate-").tempdir_in(temporary)?.keep();
    let files = ["report.md", "report.json", "report.sarif"].map(|name| folder.join(name));
    std::fs::write(&files[0], page)?;
    write_json(&files[1], report)?;
    write_json(&files[2], &sarif::log(report))?;
    outputs.extend(
        ["markdown", "json", "sarif"].iter().zip(files).map(|(name, file)| format!("{name}={}\n", file.display())),
    );
    Ok(outputs)
}

fn write_json(file: &Path, value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    json::write(value, &mut out)?;
    Ok(out.flush()?)
}

fn append(file_variable: &str, text: &str) -> Result<()> {
    let Some(file) = variable(file_variable) else { return Ok(()) };
    Ok(OpenOptions::new().create(true).append(true).open(file)?.write_all(text.as_bytes())?)
}
