//! The report: a plain value that every format renders. `docs/report.schema.json` is generated from it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::asset_changes::{AssetChange, asset_changes};
use super::configs::Configs;
use super::scripts::Scripts;
use super::verdict::sort_worst_first;
use crate::assets::{Asset, Catalog};
use crate::cause::{Cause, CauseId, Level, Phrase, Switch};
use crate::config::Mode;
use crate::git::{Endpoint, Range, Revisions};
use crate::inventory::Counts;
use crate::policy::Comparison;
use crate::policy::rows::{Match, SecurityDiff, rows};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "policygate report"))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: &'static str,
    /// The folder that paths are relative to, from the top of the repository.
    pub root: String,
    pub from: Revision,
    pub to: Revision,
    /// The worst level among the causes that are not accepted.
    pub status: Status,
    /// Worst first.
    pub causes: Vec<Cause>,
    pub notes: Vec<Phrase>,
    /// Every asset that the change touches or whose policy it changes, by path.
    pub assets: Vec<AssetChange>,
    pub security_policy: SecurityPolicy,
    pub diff: Diff,
    /// The range as a person would type it.
    #[serde(skip)]
    pub range: String,
    /// The lowest level that holds the merge.
    #[serde(skip)]
    pub threshold: Level,
    #[serde(skip)]
    pub allows_self_acceptance: bool,
    /// The change edits a config, the settings of a host, or the frontmatter of a prompt that a host loads.
    #[serde(skip)]
    pub edits_settings: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Revision {
    /// As typed, or `working tree` or `index`.
    #[serde(rename = "ref")]
    pub name: String,
    /// The commit that was read: in `A...B`, the merge base.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Warn,
    Fail,
}

/// The nine relaxations alone, before any acceptance, as Renma reports them.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SecurityPolicy {
    schema_version: &'static str,
    pub configured: Configured,
    outcome: Status,
    match_count: usize,
    matches: Vec<Match>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Configured {
    from: Mode,
    to: Mode,
    pub effective: Mode,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub security: Security,
    pub executable_surface: Scripts,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Security {
    /// Each count of the inventory in the head, less that in the base.
    pub policy_inventory: Counts,
    #[serde(flatten)]
    rows: SecurityDiff,
}

impl Report {
    pub(super) fn new(
        revisions: &Revisions,
        root: &str,
        comparison: &Comparison<'_>,
        configs: &Configs,
        causes: Vec<Cause>,
        threshold: Level,
    ) -> Self {
        let (rows, matches) = rows(comparison);
        let security = Security { policy_inventory: Counts::delta(&comparison.base, &comparison.head), rows };
        let switch = Switch::Security;
        let configured = Configured {
            from: configs.mode_before(switch),
            to: configs.head.mode(switch).value,
            effective: configs.mode(switch),
        };
        let (from, to) = (&revisions.base.name, &revisions.head.name);
        Self {
            schema_version: "policygate.report.v1",
            root: root.to_owned(),
            from: Revision::new(&revisions.base),
            to: Revision::new(&revisions.head),
            status: status(&causes),
            causes,
            threshold,
            allows_self_acceptance: configs.allow_self_acceptance(),
            edits_settings: configs.is_edited || edits_host_settings(comparison),
            notes: Vec::new(),
            assets: asset_changes(comparison),
            security_policy: SecurityPolicy {
                schema_version: "renma.security-policy-ci-policy.v1",
                outcome: if matches.is_empty() { Status::Pass } else { configured.effective.cap().into() },
                configured,
                match_count: matches.len(),
                matches,
            },
            diff: Diff { security, executable_surface: Scripts::default() },
            range: match revisions.range {
                Range::Between(..) | Range::Resolved { tip: None, .. } => format!("{from}..{to}"),
                Range::SinceFork(..) | Range::Resolved { tip: Some(_), .. } => {
                    format!("{from}...{to}")
                }
                Range::WorkingTree(_) | Range::Staged(_) => format!("{from} → {to}"),
            },
        }
    }

    /// Marks the causes that people accepted on a pull request, by their logins.
    pub fn accept(&mut self, accepted: &BTreeMap<CauseId, String>) {
        for cause in self.causes.iter_mut().filter(|cause| cause.is_open()) {
            cause.accepted_by = accepted.get(&cause.id).cloned();
            cause.accepted = cause.accepted_by.is_some();
        }
        sort_worst_first(&mut self.causes);
        self.status = status(&self.causes);
    }

    /// The causes of this level that are not accepted.
    pub fn open_at(&self, level: Level) -> impl Iterator<Item = &Cause> {
        self.causes.iter().filter(move |cause| cause.is_open() && cause.level == level)
    }

    pub fn accepted_count(&self) -> usize {
        self.causes.iter().filter(|cause| cause.accepted).count()
    }

    pub fn is_held_by(&self, cause: &Cause) -> bool {
        cause.is_open() && cause.level >= self.threshold
    }

    pub fn holds_the_merge(&self) -> bool {
        self.causes.iter().any(|cause| self.is_held_by(cause))
    }
}

fn edits_host_settings(Comparison { base, head, pairing, .. }: &Comparison<'_>) -> bool {
    let settings = |catalog: &Catalog| {
        let is_settings = |asset: &&Asset| asset.host_file().is_some_and(|host| !host.format.is_markdown());
        Vec::from_iter(catalog.assets.iter().filter(is_settings).map(|asset| (asset.path.clone(), asset.blob)))
    };
    let is_edited = |(was, is): (&Asset, &Asset)| {
        was.blob != is.blob && is.host_file().is_some() && was.frontmatter().entries != is.frontmatter().entries
    };
    settings(base.catalog) != settings(head.catalog)
        || pairing.pairs.iter().any(|&(from, to)| is_edited((base.asset(from), head.asset(to))))
}

fn status(causes: &[Cause]) -> Status {
    causes.iter().filter(|cause| !cause.accepted).map(|cause| cause.level.into()).max().unwrap_or(Status::Pass)
}

impl Revision {
    fn new(endpoint: &Endpoint) -> Self {
        Self { name: endpoint.name.clone(), commit: endpoint.commit.map(|id| id.to_string()) }
    }
}

impl From<Level> for Status {
    fn from(level: Level) -> Self {
        match level {
            Level::Note => Self::Pass,
            Level::Warn => Self::Warn,
            Level::Fail => Self::Fail,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn published_schema_is_current() -> anyhow::Result<()> {
        let generator = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
        let schema = serde_json::to_string_pretty(&generator.into_root_schema_for::<super::Report>())? + "\n";
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(file, &schema)?;
        }
        assert_eq!(std::fs::read_to_string(file)?, schema, "run `UPDATE_DOCS=1 cargo test`");
        Ok(())
    }
}
