//! `policygate audit`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::stdout::{self, PageFormat};
use super::{FAILED, Shared};
use crate::cause::Phrase;
use crate::git::{self, Folder, Repo};
use crate::inventory::Source;
use crate::render;
use crate::trust::{Audit, Policy, audit};

#[derive(Args)]
pub(super) struct Arguments {
    /// A folder to read as it is, a bare clone, or a revision [default: the current folder]
    #[arg(value_name = "DIR|REV")]
    target: Option<String>,
    /// The operator's scope record, outside the target [default: every capability denied, nothing promoted]
    #[arg(long, value_name = "FILE")]
    scope: Option<PathBuf>,
    /// Read nothing but the scope record, and exit 0 if it allows this capability or 1 if not
    #[arg(long, value_name = "CAPABILITY")]
    allows: Option<String>,
    /// Read the folder's own files even if it looks like a bare clone
    #[arg(long)]
    as_folder: bool,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: PageFormat,
}

pub(super) fn run(arguments: Arguments, shared: &Shared) -> Result<ExitCode> {
    // A name is a folder before it is a revision, or the target could choose what is read by naming a branch.
    let here = shared.folder();
    let named =
        arguments.target.as_ref().map(|name| if here == Path::new(".") { name.into() } else { here.join(name) });
    let revision =
        arguments.target.as_deref().filter(|_| named.as_ref().is_some_and(|folder: &PathBuf| !folder.is_dir()));
    let folder = named.filter(|_| revision.is_none()).unwrap_or(here.to_owned());
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let repo = match revision {
        Some(name) => Some(Repo::open_untrusted(&folder).with_context(|| format!("there is no folder {name}"))?),
        None if !arguments.as_folder && git::is_bare_clone(&folder)? => Some(Repo::open_untrusted(&folder)?),
        None => None,
    };
    let policy = match &arguments.scope {
        Some(scope) => operators_policy(scope, repo.as_ref().map_or(&folder, Repo::top))?,
        None => Policy::default(),
    };
    if let Some(capability) = &arguments.allows {
        let Err(denial) = policy.assert_allows(capability) else { return Ok(ExitCode::SUCCESS) };
        let _ = writeln!(std::io::stderr(), "{}", render::visible(&denial.to_string()));
        return Ok(FAILED.into());
    }
    let audit = match repo {
        Some(repo) => of_revision(repo, revision.unwrap_or("HEAD"), &policy)?,
        None => of_folder(&folder, &policy)?,
    };
    stdout::print_page(arguments.format, shared.color, &audit, || render::audit::page(&audit))?;
    Ok(if audit.status == "pass" { ExitCode::SUCCESS } else { FAILED.into() })
}

/// Neither the record nor a link on the way to it may be the target's.
fn operators_policy(scope: &Path, target: &Path) -> Result<Policy> {
    let target = target.canonicalize()?;
    let mut way =
        vec![scope.canonicalize().with_context(|| format!("there is no scope record at {}", scope.display()))?];
    for step in std::path::absolute(scope)?.ancestors().filter(|step| step.is_symlink()) {
        way.extend(step.parent().map(Path::canonicalize).transpose()?);
    }
    ensure!(
        !way.iter().any(|step| step.starts_with(&target)),
        "the scope record {} is inside the target, which must control nothing; keep it elsewhere",
        scope.display()
    );
    Policy::read(scope)
}

fn of_revision(mut repo: Repo, name: &str, policy: &Policy) -> Result<Audit> {
    let endpoint = repo.named_or_current(Some(name))?;
    let target =
        Source { root: String::new(), name: name.to_owned(), commit: endpoint.commit.map(|id| id.to_string()) };
    audit(repo.snapshot(&endpoint), target, policy)
}

fn of_folder(path: &Path, policy: &Policy) -> Result<Audit> {
    let folder = Folder::open(path)?;
    let target = Source { root: String::new(), name: folder.name().to_owned(), commit: None };
    let mut audit = audit(folder.snapshot(), target, policy)?;
    let hooks = git::installed_hooks(path);
    audit.notes.extend(
        (!hooks.is_empty()).then(|| Phrase::new("A clone brings no git hooks, but this one has ").quote_all(hooks)),
    );
    Ok(audit)
}
