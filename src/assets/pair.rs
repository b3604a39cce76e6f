//! Decides which asset of the base became which of the head: by id, path, Skill name, then content.

use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::similarity::{candidates, renames};
use super::{Asset, AssetId, Catalog, View};
use crate::cause::Kind;
use crate::git::path;
use crate::syntax::text;

/// Base and head indexes of primary assets. An asset is in two pairs if it kept its path or name while its id moved.
pub struct Pairing {
    pub pairs: Vec<(AssetId, AssetId)>,
    /// Pairs that a link made by pointing at another, unchanged file, each with that link.
    pub relinked: FxHashMap<(AssetId, AssetId), Arc<str>>,
}

struct Matcher<'a> {
    views: [View<'a>; 2],
    base: &'a Catalog,
    head: &'a Catalog,
    pairs: Vec<(AssetId, AssetId)>,
    base_paired: Vec<bool>,
    head_paired: Vec<bool>,
}

impl Pairing {
    /// For catalogs that hold every asset.
    pub fn of_everything(views: [View<'_>; 2], catalogs: &[Catalog; 2]) -> Result<Self> {
        Self::new(views, catalogs, &moved_ids(catalogs))
    }

    /// `None` if an id joins two paths that nothing else joins, since an unread asset may have that id too.
    pub fn of_part(views: [View<'_>; 2], catalogs: &[Catalog; 2]) -> Result<Option<Self>> {
        let moved = moved_ids(catalogs);
        let pairing = Self::new(views, catalogs, &[])?;
        let is_settled = moved.iter().all(|pair| pairing.pairs.binary_search(pair).is_ok());
        Ok(is_settled.then_some(pairing))
    }

    fn new(views: [View<'_>; 2], [base, head]: &[Catalog; 2], by_id: &[(AssetId, AssetId)]) -> Result<Self> {
        let (base_paired, head_paired) = (vec![false; base.assets.len()], vec![false; head.assets.len()]);
        let pairs = Matcher { views, base, head, pairs: Vec::new(), base_paired, head_paired }.run(by_id)?;
        Ok(Self { pairs, relinked: relinked(base, head) })
    }
}

fn moved_ids([base, head]: &[Catalog; 2]) -> Vec<(AssetId, AssetId)> {
    let mut moved = unique_matches(base.primaries(), head.primaries(), |asset| Some(asset.reference().id));
    moved.retain(|&(from, to)| base.assets[from].path != head.assets[to].path);
    moved
}

impl Matcher<'_> {
    fn run(mut self, by_id: &[(AssetId, AssetId)]) -> Result<Vec<(AssetId, AssetId)>> {
        self.add(self.by_path());
        let is_skill = |asset: &Asset| asset.kind == Kind::Skill;
        let mut by_name = self.by_name();
        self.add(by_id.to_vec());
        // Hosts know a Skill by its name, so one that keeps its name is compared even if its id went elsewhere.
        let taken_by_id: FxHashSet<AssetId> = by_id.iter().map(|&(_, to)| to).collect();
        by_name.retain(|(_, to)| !taken_by_id.contains(to));
        self.add(by_name);
        self.add(self.by_content(is_skill)?);
        self.add(self.following_their_skills());
        self.add(self.by_content(|_| true)?);
        self.pairs.sort_unstable();
        self.pairs.dedup();
        Ok(self.pairs)
    }

    fn add(&mut self, pairs: Vec<(AssetId, AssetId)>) {
        for (from, to) in pairs {
            let (from, to) = (self.base.assets[from].primary, self.head.assets[to].primary);
            (self.base_paired[from], self.head_paired[to]) = (true, true);
            self.pairs.push((from, to));
        }
    }

    /// Paths through links count too: pointing a link elsewhere changes what a host loads there.
    fn by_path(&self) -> Vec<(AssetId, AssetId)> {
        let mut heads = self.head.assets.iter().enumerate().peekable();
        let same_path = self.base.assets.iter().enumerate().filter_map(|(from, asset)| {
            while heads.next_if(|(_, other)| other.path < asset.path).is_some() {}
            heads.next_if(|(_, other)| other.path == asset.path).map(|(to, _)| (from, to))
        });
        same_path.collect()
    }

    /// A name that left one path is followed to each path where it is new, whatever was there before.
    fn by_name(&self) -> Vec<(AssetId, AssetId)> {
        let stay = self.pairs.iter().filter(|&&(from, to)| {
            let [was, is] = [&self.base.assets[from], &self.head.assets[to]];
            was.kind == Kind::Skill && (was.blob == is.blob || skill_name(was) == skill_name(is))
        });
        let (stay_in_base, stay_in_head): (FxHashSet<AssetId>, FxHashSet<AssetId>) = stay.copied().unzip();
        let moving = |catalog, stay: FxHashSet<AssetId>| {
            let skills =
                Catalog::primaries(catalog).filter(move |(id, it)| it.kind == Kind::Skill && !stay.contains(id));
            skills.filter_map(|(id, skill)| Some((skill_name(skill)?, id)))
        };
        // `None` for a name that several had.
        let mut holders: FxHashMap<String, Option<AssetId>> = FxHashMap::default();
        for (name, id) in moving(self.base, stay_in_base) {
            holders.entry(name).and_modify(|holder| *holder = None).or_insert(Some(id));
        }
        moving(self.head, stay_in_head).filter_map(|(name, to)| Some(((*holders.get(&name)?)?, to))).collect()
    }

    fn by_content(&self, wanted: fn(&Asset) -> bool) -> Result<Vec<(AssetId, AssetId)>> {
        // One that became unreadable where it stands has not moved.
        let gone: Vec<_> =
            self.base_left(wanted).filter(|(_, asset)| self.head.find_unread(&asset.path).is_none()).collect();
        let new: Vec<_> = self.head_left(wanted).collect();
        let found = renames((self.views[0].snapshot, &candidates(&gone)), (self.views[1].snapshot, &candidates(&new)))?;
        Ok(found.into_iter().map(|(from, to)| (gone[from].0, new[to].0)).collect())
    }

    fn following_their_skills(&self) -> Vec<(AssetId, AssetId)> {
        let moved = self.pairs.iter().filter(|&&(from, to)| self.base.assets[from].path != self.head.assets[to].path);
        let moved: FxHashMap<AssetId, AssetId> = moved.copied().collect();
        let follow = |(from, asset): (AssetId, &Asset)| {
            let skill = asset.skill?;
            let new_folder = self.head.assets[*moved.get(&skill)?].folder();
            let inside = path::within(&asset.path, self.base.assets[skill].folder())?;
            let to = self.head.find(&path::join(new_folder, inside))?;
            (!self.base_paired[from] || !self.head_paired[self.head.assets[to].primary]).then_some((from, to))
        };
        self.base.primaries().filter_map(follow).collect()
    }

    fn base_left(&self, wanted: fn(&Asset) -> bool) -> impl Iterator<Item = (AssetId, &Asset)> {
        self.base.primaries().filter(move |&(id, asset)| !self.base_paired[id] && wanted(asset))
    }

    fn head_left(&self, wanted: fn(&Asset) -> bool) -> impl Iterator<Item = (AssetId, &Asset)> {
        self.head.primaries().filter(move |&(id, asset)| !self.head_paired[id] && wanted(asset))
    }
}

fn relinked(base: &Catalog, head: &Catalog) -> FxHashMap<(AssetId, AssetId), Arc<str>> {
    let pair = |new: &Asset| {
        let link = new.link.as_ref()?;
        let (old, target) = (&base.assets[base.find(&new.path)?], &base.assets[base.find(&new.file)?]);
        (old.file != new.file && target.blob == new.blob).then(|| ((old.primary, new.primary), Arc::clone(link)))
    };
    head.assets.iter().filter_map(pair).collect()
}

/// Hosts fall back on the folder's name.
fn skill_name(skill: &Asset) -> Option<String> {
    let declared = skill.frontmatter().get("name").and_then(|entry| entry.node.as_str()).map(text::trim);
    Some(declared.unwrap_or(path::name(skill.folder())).to_lowercase()).filter(|name| !name.is_empty())
}

/// Pairs the assets whose key occurs exactly once on each side.
fn unique_matches<'a, K: Hash + Eq>(
    base: impl Iterator<Item = (AssetId, &'a Asset)>,
    head: impl Iterator<Item = (AssetId, &'a Asset)>,
    key: impl Fn(&Asset) -> Option<K>,
) -> Vec<(AssetId, AssetId)> {
    // For each side, how often the key occurs and its last holder.
    let mut holders: FxHashMap<K, [(usize, AssetId); 2]> = FxHashMap::default();
    for (side, (id, asset)) in base.map(|entry| (0, entry)).chain(head.map(|entry| (1, entry))) {
        if let Some(key) = key(asset) {
            let slot = &mut holders.entry(key).or_default()[side];
            *slot = (slot.0 + 1, id);
        }
    }
    holders.into_values().filter(|[old, new]| old.0 == 1 && new.0 == 1).map(|[old, new]| (old.1, new.1)).collect()
}
