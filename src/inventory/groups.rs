//! The policy graph at a size that a person can read: assets are grouped by their profile and their four booleans.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{AssetRow, Inventory, Resolution};
use crate::config::{MAX_CHAIN, Profile, Property};

const MAX_PROFILES: usize = 16;
/// Besides these, each profile may have one group for the rest of its assets.
const MAX_GROUPS: usize = 14;

pub struct Picture<'a> {
    pub profiles: Vec<ProfileNode<'a>>,
    /// How many profiles are left out. Their assets are in the groups of `Anchor::OtherProfiles`.
    pub other_profiles: usize,
    pub groups: Vec<Group<'a>>,
}

pub struct ProfileNode<'a> {
    pub name: &'a str,
    /// `None` where it is named but not defined.
    pub profile: Option<&'a Profile>,
    pub resolution: Resolution,
    /// An index into the picture's profiles.
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    Profile(usize),
    OtherProfiles,
    NoProfile,
}

pub struct Group<'a> {
    pub anchor: Anchor,
    pub rows: Vec<&'a AssetRow>,
    /// Its assets differ in their booleans.
    pub is_mixed: bool,
}

impl<'a> Picture<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        let (profiles, other_profiles) = profiles(inventory);
        let mut alike: BTreeMap<_, Vec<&AssetRow>> = BTreeMap::new();
        for row in &inventory.assets {
            let anchor = row.policy.selected_profile.as_ref().map_or(Anchor::NoProfile, |name| {
                profiles.iter().position(|node| node.name == &**name).map_or(Anchor::OtherProfiles, Anchor::Profile)
            });
            let flags = Property::ALL.map(|property| row.policy.flag(property));
            alike.entry((anchor, flags, row.policy.is_effective())).or_default().push(row);
        }
        let mut groups: Vec<_> =
            alike.into_iter().map(|((anchor, ..), rows)| Group { anchor, rows, is_mixed: false }).collect();
        // The last to be folded away are each profile's largest group, and then those that are allowed most.
        groups.sort_by_key(|group| Reverse(group.rows.len()));
        let mut anchors = BTreeSet::new();
        let mut ranked = Vec::from_iter(groups.into_iter().map(|group| (anchors.insert(group.anchor), group)));
        ranked.sort_by_cached_key(|(is_largest, group)| Reverse((*is_largest, group.grants().len())));
        let mut groups = Vec::from_iter(ranked.into_iter().map(|(_, group)| group));
        let mut rest: BTreeMap<Anchor, Group<'_>> = BTreeMap::new();
        for mut group in groups.split_off(groups.len().min(MAX_GROUPS)) {
            if let Some(mut other) = rest.remove(&group.anchor) {
                other.rows.append(&mut group.rows);
                group = Group { is_mixed: true, ..other };
            }
            rest.insert(group.anchor, group);
        }
        groups.extend(rest.into_values());
        groups.sort_by_key(|group| group.anchor);
        Self { profiles, other_profiles, groups }
    }
}

impl Group<'_> {
    /// The permissions that any of its assets is explicitly allowed.
    pub fn grants(&self) -> Vec<Property> {
        let is_allowed = |permission: &Property| self.rows.iter().any(|row| row.policy.flag(*permission) == Some(true));
        [Property::Network, Property::Upload, Property::Secrets].into_iter().filter(is_allowed).collect()
    }
}

/// The profiles that most assets select, each with as much of its chain as fits, and how many others there are.
fn profiles(inventory: &Inventory) -> (Vec<ProfileNode<'_>>, usize) {
    let security = &inventory.security;
    let parent = |name: &str| Some(&*security.profiles.get(name)?.parent.as_ref()?.text);
    let mut uses: BTreeMap<&str, usize> = security.profiles.keys().map(|name| (&**name, 0)).collect();
    let selected = inventory.assets.iter().filter_map(|row| row.policy.selected_profile.as_deref());
    selected.for_each(|name| *uses.entry(name).or_default() += 1);
    let mut ranked: Vec<&str> = uses.keys().copied().collect();
    ranked.sort_by_key(|name| Reverse(uses[name]));
    let chains =
        ranked.into_iter().flat_map(|name| std::iter::successors(Some(name), |name| parent(name)).take(MAX_CHAIN));
    let mut seen = BTreeSet::new();
    let mut names: Vec<&str> = chains.filter(|name| seen.insert(*name)).collect();
    let others = names.split_off(names.len().min(MAX_PROFILES)).len();
    names.sort_unstable();
    let node = |&name| ProfileNode {
        name,
        profile: security.profiles.get(name),
        resolution: Resolution::of_profile(name, security),
        parent: parent(name).and_then(|parent| names.binary_search(&parent).ok()),
    };
    (names.iter().map(node).collect(), others)
}
