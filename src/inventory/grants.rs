//! What each agent host is granted by the files that it reads.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Subject;
use crate::assets::Catalog;
use crate::cause::{Cause, Phrase, Rule, Severity};
use crate::hosts;
use crate::syntax::Line;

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
