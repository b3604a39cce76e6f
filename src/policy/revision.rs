//! The declared and effective policy of each asset in one revision.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declared::Strictness;
use super::{Declared, Policy, Sources};
use crate::assets::{Asset, AssetId, Catalog};
use crate::cause::{AssetRef, Kind};
use crate::config::Config;
use crate::parallel;
use crate::syntax::FlawKind;

pub struct Revision<'a> {
    pub config: &'a Config,
    pub catalog: &'a Catalog,
    /// By asset.
    pub resolved: Vec<Resolved>,
    /// By asset: it is malformed, and was not before.
    pub(super) newly_malformed: Vec<bool>,
}

#[derive(Clone, Default)]
pub struct Resolved {
    pub declared: Arc<Declared>,
    pub policy: Arc<Policy>,
    /// Whose frontmatter declares it: the asset's own, or its Skill's. A script without a Skill has none.
    pub holder: Option<AssetId>,
}

impl<'a> Revision<'a> {
    /// A revision by itself, read as the base of a change is.
    pub fn alone(config: &'a Config, catalog: &'a Catalog) -> Self {
        Self::new(config, catalog, [])
    }

    /// `was_well_formed` lists the assets whose frontmatter, if it is malformed, is newly so.
    pub(super) fn new(
        config: &'a Config,
        catalog: &'a Catalog,
        was_well_formed: impl IntoIterator<Item = AssetId>,
    ) -> Self {
        let mut newly_malformed = vec![false; catalog.assets.len()];
        was_well_formed.into_iter().for_each(|id| newly_malformed[id] = is_malformed(&catalog.assets[id]));
        let nothing = Arc::new(Declared::default());
        let declared = parallel::map(&catalog.assets, |asset| {
            let lenient = is_malformed(asset) && !newly_malformed[asset.primary];
            let may_declare = !asset.kind.inherits()
                && (asset.frontmatter().flaw.is_some() || !asset.frontmatter().entries.is_empty());
            may_declare.then(|| Arc::new(read(asset, if lenient { Strictness::KeyByKey } else { Strictness::Strict })))
        });
        // Most assets declare one of a few policies, so each is resolved once, with the form that scripts inherit.
        let mut policies: FxHashMap<&Declared, [Arc<Policy>; 2]> = FxHashMap::default();
        let orphan = Resolved::default();
        let resolved = catalog.assets.iter().enumerate().map(|(id, asset)| {
            let Some(holder) = (if asset.kind.inherits() { asset.owner } else { Some(id) }) else {
                return orphan.clone();
            };
            let declared = declared[holder].as_ref().unwrap_or(&nothing);
            let [own, inherited] = policies.entry(declared).or_insert_with(|| {
                let policy = Policy::resolve(declared, Sources::all(&config.security));
                let inherited = policy.inherited();
                [policy, inherited].map(Arc::new)
            });
            let policy = Arc::clone(if holder == id { own } else { inherited });
            Resolved { declared: Arc::clone(declared), policy, holder: Some(catalog.assets[holder].primary) }
        });
        Self { config, catalog, resolved: resolved.collect(), newly_malformed }
    }

    pub fn asset(&self, id: AssetId) -> &'a Asset {
        &self.catalog.assets[id]
    }

    pub fn policy(&self, id: AssetId) -> &Arc<Policy> {
        &self.resolved[id].policy
    }

    /// The policy that the asset chose, without the repository's lists.
    pub fn own_policy(&self, id: AssetId) -> Policy {
        Policy::resolve(&self.lenient(id), Sources::profiles_only(&self.config.security))
    }

    /// Whether it chose a restriction. The repository's lists reach every asset, so they single none out.
    pub fn is_governed(&self, id: AssetId) -> bool {
        self.own_policy(id).restricts_anything()
    }

    /// What it declares, with whatever can be recovered from broken frontmatter.
    pub fn lenient(&self, id: AssetId) -> Arc<Declared> {
        match self.holder_to_recover(id) {
            Some(holder) => Arc::new(read(self.asset(holder), Strictness::KeyByKey)),
            None => Arc::clone(&self.resolved[id].declared),
        }
    }

    /// What it declares to a parser that recovers nothing.
    pub fn strict(&self, id: AssetId) -> Arc<Declared> {
        let (asset, declared) = (self.asset(id), &self.resolved[id].declared);
        if is_malformed(asset) { Arc::new(read(asset, Strictness::Strict)) } else { Arc::clone(declared) }
    }

    pub fn reference(&self, id: AssetId) -> AssetRef {
        let reference = self.asset(id).reference();
        if self.newly_malformed[id] { AssetRef { id: Arc::clone(&reference.path), ..reference } } else { reference }
    }

    /// A file of no known kind is an asset only while it declares policy.
    pub fn counts(&self, id: AssetId) -> bool {
        self.asset(id).kind != Kind::Unknown || self.lenient(id).declares_anything()
    }

    pub(super) fn is_binary(&self, id: AssetId) -> bool {
        self.asset(id).frontmatter().flaw_kind() == Some(FlawKind::Binary)
    }

    /// The policy as a lenient host would read it, where a strict reading drops values.
    pub(super) fn recovered(&self, id: AssetId) -> Option<Resolved> {
        let holder = self.holder_to_recover(id)?;
        let declared = self.lenient(id);
        let policy = Policy::resolve(&declared, Sources::all(&self.config.security));
        Some(Resolved { declared, policy: Arc::new(policy), holder: Some(holder) })
    }

    /// The asset's holder, if a strict reading drops some of what it declares.
    pub(super) fn holder_to_recover(&self, id: AssetId) -> Option<AssetId> {
        let Resolved { holder, declared, .. } = &self.resolved[id];
        holder.filter(|&holder| self.newly_malformed[holder] || self.is_binary(holder) || declared.repeats_a_key)
    }
}

pub(super) fn is_malformed(asset: &Asset) -> bool {
    asset.frontmatter().flaw_kind().is_some_and(|kind| kind.is_malformed() || kind == FlawKind::Binary)
}

fn read(asset: &Asset, strictness: Strictness) -> Declared {
    Declared::read(asset.frontmatter(), asset.kind == Kind::Skill, strictness)
}
