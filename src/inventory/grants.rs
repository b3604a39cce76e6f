//! What each agent host is granted by the files that it reads.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Subject;
use crate::assets::Catalog;
use crate::cause::{Cause, Kind, Phrase, Rule, Severity};
use crate::hosts;
use crate::parallel;
use crate::syntax::{Frontmatter, Line};

/// The keys of the Agent Skills specification, but for `allowed-tools`.
const DESCRIPTIVE_KEYS: [&str; 5] = ["name", "description", "license", "compatibility", "metadata"];

#[derive(Serialize)]
pub struct Grant {
    /// `None` for a job in CI, or a program that a plugin ships.
    pub host: Option<&'static str>,
    /// The rule under which adding it would be a cause.
    pub rule: &'static Rule,
    pub severity: Severity,
    pub summary: Phrase,
    pub details: Vec<Phrase>,
    pub path: Arc<str>,
    pub line: Line,
}

/// Drops the Skills that can grant nothing, which most are, so that their frontmatter is not parsed a second time.
pub(super) fn without_plain_skills(subject: &Subject<'_>, mut catalog: Catalog) -> Result<Catalog> {
    let may_grant = parallel::try_map(&catalog.assets, |asset| {
        let Frontmatter { entries, flaw } = asset.frontmatter();
        let only_describes = || flaw.is_none() && entries.iter().all(|entry| DESCRIPTIVE_KEYS.contains(&&*entry.key));
        match asset.kind == Kind::Skill && only_describes() {
            true => subject.snapshot.read(asset.blob, &asset.file, may_hold_a_command),
            false => Ok(asset.host_file().is_some()),
        }
    })?;
    let mut may_grant = may_grant.into_iter();
    catalog.assets.retain(|_| may_grant.next() == Some(true));
    for (id, asset) in catalog.assets.iter_mut().enumerate() {
        (asset.primary, asset.skill, asset.owner) = (id, None, None);
    }
    Ok(catalog)
}

/// An inline command has its `!` beside a backtick or a fence.
fn may_hold_a_command(text: &[u8]) -> bool {
    memchr::memchr_iter(b'!', text)
        .any(|at| matches!(text[..at].trim_ascii_end().last(), Some(b'`' | b'~')) || text.get(at + 1) == Some(&b'`'))
}

/// By host, file and line.
pub fn grants(subject: &Subject<'_>, catalog: &Catalog) -> Result<Vec<Grant>> {
    let grant = |Cause { host, rule, severity, summary, details, location, .. }| Grant {
        host,
        rule,
        severity,
        summary,
        details,
        path: location.path,
        line: location.line,
    };
    let mut grants = Vec::from_iter(subject.with_view(|view| hosts::grants(view, catalog))?.into_iter().map(grant));
    grants.sort_by_key(|grant| (grant.host.is_none(), grant.host));
    Ok(grants)
}
