//! `policygate explain`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};

use super::Shared;
use super::stdout::{self, PageFormat};
use crate::cause::Rule;
use crate::explain::{Explanation, explain};
use crate::git::Repo;
use crate::inventory::Subject;
use crate::render;
use crate::syntax::text;

#[derive(Args)]
pub(super) struct Arguments {
    /// A file, a Skill's folder, or a rule's id [default: list the rules]
    #[arg(value_name = "PATH|RULE", value_hint = ValueHint::AnyPath)]
    subject: Option<String>,
    /// The revision to read the file in [default: the working tree, or HEAD where there is none]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: PageFormat,
}

pub(super) fn run(Arguments { subject, revision, format }: Arguments, shared: &Shared) -> Result<ExitCode> {
    let coloured = stdout::is_coloured(shared.color);
    let Some(subject) = subject else {
        let rules = Vec::from_iter(Rule::all().map(render::rule::json));
        return stdout::print_page(format, shared.color, &rules, render::rule::list).map(|()| ExitCode::SUCCESS);
    };
    let is_on_disk = shared.folder().join(&subject).symlink_metadata().is_ok();
    let Some(rule) = find_rule(&subject).filter(|_| revision.is_none() && !is_on_disk) else {
        let explanation = of_path(&subject, revision.as_deref(), shared).map_err(|error| {
            match text::closest(&subject, Rule::all().map(|rule| rule.id), 0.6).filter(|_| !subject.contains('/')) {
                Some(rule) => anyhow::anyhow!("{error:#}; did you mean `{rule}`?"),
                None => error,
            }
        })?;
        stdout::print_page(format, shared.color, &explanation, || render::explain::page(&explanation))?;
        return Ok(ExitCode::SUCCESS);
    };
    stdout::print(|out| {
        Ok(match format {
            PageFormat::Text => stdout::text(out, coloured, |out| render::rule::write_text(rule, out)),
            PageFormat::Markdown => render::rule::write_markdown(rule, out),
            PageFormat::Json => render::json::write(&render::rule::json(rule), out),
        }?)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// By its id in any letter case, or by the part after the dot where only one rule has that.
fn find_rule(name: &str) -> Option<&'static Rule> {
    let is_named = |id: &str| id.eq_ignore_ascii_case(name);
    let mut found = Rule::all().filter(|rule| is_named(rule.id) || rule.id.rsplit('.').next().is_some_and(is_named));
    found.next().filter(|_| found.next().is_none())
}

fn of_path(typed: &str, revision: Option<&str>, shared: &Shared) -> Result<Explanation> {
    let mut repo = Repo::open(shared.folder())?;
    // A report gives a place as `path:line`.
    let file = typed.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()).map_or(typed, |(file, _)| file);
    let wanted = repo.path_of(file).with_context(|| format!("{typed} is outside the repository"))?;
    let nearby = if revision.is_none() { repo.working_tree_towards(&wanted)? } else { None };
    let endpoint = nearby.map_or_else(|| repo.named_or_current(revision), Ok)?;
    explain(&Subject::new(&repo, &endpoint, shared.folder.is_some())?, &wanted, typed)
}
