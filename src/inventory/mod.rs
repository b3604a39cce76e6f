//! The work of `inventory`: who may do what in one revision.

mod counts;
mod grants;
pub mod graph;
pub mod groups;
mod row;
mod subject;
pub mod surfaces;

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

pub use counts::{Counts, FlagCounts, Summary, Tallied};
pub use grants::{Grant, grants};
pub use row::{AssetRow, Floating, Resolution, Rows};
pub use subject::{Source, Subject};

use crate::assets::{Focus, UnreadReason};
use crate::config::Security;
use crate::policy::Revision;
use graph::Graph;
use surfaces::Surfaces;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    schema_version: &'static str,
    #[serde(flatten)]
    pub source: Source,
    #[serde(rename = "securityPolicyInventory")]
    pub summary: Summary,
    /// By path.
    pub assets: Vec<AssetRow>,
    pub unread: Vec<UnreadRow>,
    pub host_grants: Vec<Grant>,
    #[serde(rename = "executableSurfaceInventory")]
    pub surfaces: Surfaces,
    #[serde(skip)]
    pub security: Security,
}

/// The inventory with its graph, which only JSON spells out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WithGraph<'a> {
    #[serde(flatten)]
    inventory: &'a Inventory,
    trust_graph: Graph<'a>,
}

/// Something that may hold an asset, and is in no count.
#[derive(Serialize)]
pub struct UnreadRow {
    pub path: Arc<str>,
    pub reason: &'static str,
}

pub fn inventory(subject: &Subject<'_>) -> Result<Inventory> {
    let catalog = subject.catalog(&Focus::everything())?;
    let revision = Revision::alone(&subject.config, &catalog);
    let rows = Rows::new(&revision);
    let unread = catalog
        .unread
        .iter()
        .map(|unread| UnreadRow { path: Arc::clone(&unread.path), reason: reason(&unread.reason) });
    Ok(Inventory {
        schema_version: "policygate.inventory.v1",
        source: subject.source.clone(),
        summary: Summary::new(&revision),
        unread: unread.collect(),
        surfaces: surfaces::surfaces(subject, &catalog, &rows)?,
        assets: rows.into_all(),
        security: subject.config.security.clone(),
        host_grants: grants(subject, &grants::without_plain_skills(subject, catalog)?)?,
    })
}

impl Inventory {
    pub fn with_graph(&self) -> WithGraph<'_> {
        WithGraph { inventory: self, trust_graph: Graph::new(&self.assets, &self.security) }
    }
}

pub fn reason(unread: &UnreadReason) -> &'static str {
    match unread {
        UnreadReason::TooLarge { .. } => "larger than the size limit",
        UnreadReason::TooDeep => "deeper than the depth limit",
        UnreadReason::TooIntricate(_) => "beyond the limits for frontmatter",
        UnreadReason::Submodule => "a submodule",
        UnreadReason::OutsideLink(_) => "a link that leaves the repository",
        UnreadReason::BrokenLink => "a link that leads nowhere",
        UnreadReason::LinkLoop => "a loop of links",
    }
}
