//! The work of `explain PATH`: each effective value of one asset, the line that supplied it, and what it overrode.

mod find;

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::assets::AssetId;
use crate::cause::Kind;
use crate::config::{Listed, Property, Security};
use crate::inventory::{self, AssetRow, Grant, Source, Subject};
use crate::policy::{self, Contributor, Fate, Key, Policy, Revision, Speaker, Value};
use crate::syntax::Line;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    schema_version: &'static str,
    #[serde(flatten)]
    pub source: Source,
    pub asset: AssetRow,
    /// The real file, where the asset's path leads through a link.
    pub links_to: Option<Arc<str>>,
    /// The Skill in whose folder it lies, whether or not it inherits from it.
    pub skill: Option<Arc<str>>,
    /// Where the profile is selected, then where each selects its parent.
    pub profiles: Vec<Statement>,
    /// All nine, in a fixed order.
    pub properties: Vec<Explained>,
    /// Keys that are written down but cannot be read.
    pub invalid: Vec<Invalid>,
    /// What this file grants to the hosts that read it.
    pub host_grants: Vec<Grant>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    pub property: Property,
    /// Nearest source first. Empty where nothing speaks of it.
    pub statements: Vec<Statement>,
    /// Where the asset declares an empty list in place of one that it would inherit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emptied_at: Option<Place>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    pub value: Value,
    pub status: Fate,
    pub source: Contributor,
    /// The name of the profile that says it.
    pub profile: Option<Arc<str>>,
    pub path: Arc<str>,
    pub line: Line,
}

#[derive(Serialize)]
pub struct Place {
    pub path: Arc<str>,
    pub line: Line,
}

#[derive(Serialize)]
pub struct Invalid {
    pub key: &'static str,
    pub path: Arc<str>,
    pub line: Line,
}

/// `wanted` is a path from the top of the repository, and `typed` how the user wrote it.
pub fn explain(subject: &Subject<'_>, wanted: &str, typed: &str) -> Result<Explanation> {
    let (catalog, id) = find::asset(subject, wanted, typed)?;
    let revision = Revision::alone(&subject.config, &catalog);
    let (asset, resolved) = (revision.asset(id), &revision.resolved[id]);
    let mut explanation = Explanation {
        schema_version: "policygate.explain.v1",
        source: subject.source.clone(),
        asset: AssetRow::new(&revision, id, resolved.policy.fingerprint().into()),
        links_to: asset.link.as_ref().map(|_| Arc::clone(&asset.file)),
        skill: asset.skill.map(|skill| Arc::clone(&revision.asset(skill).path)),
        profiles: Vec::new(),
        properties: Property::ALL
            .map(|property| Explained { property, statements: Vec::new(), emptied_at: None })
            .into(),
        invalid: Vec::new(),
        host_grants: inventory::grants(subject, &catalog)?
            .into_iter()
            .filter(|grant| grant.path == asset.file)
            .collect(),
    };
    // A script without a Skill has no policy, not even the repository's, and neither has a file that is no asset.
    if let Some(holder) = resolved.holder.filter(|_| revision.counts(id)) {
        explanation.trace(&revision, id, holder);
    } else {
        let nothing = Arc::<Policy>::default();
        (explanation.asset.fingerprint, explanation.asset.policy) = (nothing.fingerprint().into(), nothing);
    }
    Ok(explanation)
}

impl Explanation {
    fn trace(&mut self, revision: &Revision<'_>, id: AssetId, holder: AssetId) {
        let (resolved, security) = (&revision.resolved[id], &revision.config.security);
        let (file, config) = (&revision.asset(holder).file, security.file.clone().unwrap_or_default());
        let own = if revision.asset(id).kind.inherits() { Contributor::OwningSkill } else { Contributor::Local };
        let statement = |speaker: Speaker<'_>, value, line, status| {
            let (source, profile, path) = match speaker {
                Speaker::Asset => (own, None, file),
                Speaker::Profile(name) => (Contributor::SecurityProfile, Some(Arc::clone(name)), &config),
                Speaker::Repository => (Contributor::RepositoryConfig, None, &config),
            };
            Statement { value, status, source, profile, path: Arc::clone(path), line }
        };
        for Explained { property, statements, emptied_at } in &mut self.properties {
            let own_list = resolved.declared.layer.get(*property).filter(|_| !property.is_flag());
            let empty = own_list.filter(|_| resolved.policy.list(*property).is_empty());
            *emptied_at = empty.map(|list| Place { path: Arc::clone(file), line: list.line });
            let claims = policy::claims(*property, &resolved.declared, &resolved.policy, security);
            statements
                .extend(claims.into_iter().map(|claim| statement(claim.speaker, claim.value, claim.line, claim.fate)));
        }
        let status = if resolved.policy.chain.is_empty() { Fate::Blocked } else { Fate::Effective };
        let selections = selections(resolved.declared.profile.as_ref(), security).into_iter();
        self.profiles.extend(
            selections
                .map(|(speaker, name)| statement(speaker, Value::Listed(Arc::clone(&name.text)), name.line, status)),
        );
        let keys = Key::spellings(revision.asset(holder).kind == Kind::Skill);
        self.invalid.extend(keys.filter(|(key, _)| resolved.declared.is_invalid(*key)).map(|(key, spelling)| {
            Invalid { key: spelling, path: Arc::clone(file), line: resolved.declared.line(key, None).unwrap_or(1) }
        }));
    }
}

/// Up to the profile that has no parent, is not defined, or was met before.
fn selections<'a>(first: Option<&'a Listed>, security: &'a Security) -> Vec<(Speaker<'a>, &'a Listed)> {
    let mut all = Vec::from_iter(first.map(|name| (Speaker::Asset, name)));
    while let Some(profile) = all.last().and_then(|(_, name)| security.profiles.get(&name.text)) {
        let speaker = Speaker::Profile(&profile.name);
        let Some(parent) = profile.parent.as_ref().filter(|_| all.iter().all(|(seen, _)| *seen != speaker)) else {
            break;
        };
        all.push((speaker, parent));
    }
    all
}
