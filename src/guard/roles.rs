//! Links that make one file serve in two roles.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assets::{Asset, Catalog, Role};
use crate::cause::rule::guard;
use crate::cause::{Cause, Location, Phrase};
use crate::policy::Comparison;

pub(super) fn causes(comparison: &Comparison<'_>) -> Vec<Cause> {
    let Comparison { base, head, pairing, .. } = comparison;
    let (before, after) = (roles_of_linked_files(base.catalog), roles_of_linked_files(head.catalog));
    // A file keeps the roles that it had under its former name.
    let former: FxHashMap<&str, &str> = match after.is_empty() {
        true => return Vec::new(),
        false => pairing.pairs.iter().map(|&(from, to)| (&*head.asset(to).file, &*base.asset(from).file)).collect(),
    };
    let mut reported = FxHashSet::default();
    let cause = |asset: &'_ Asset| {
        let (link, role) = (asset.link.as_ref()?, asset.role?);
        let roles = after.get(&*asset.file)?;
        let had = |file: &str| before.get(file).is_some_and(|old| roles.is_subset(old));
        let own_role = head.catalog.find(&asset.file).and_then(|real| head.asset(real).role);
        let other = own_role.or(roles.iter().copied().find(|other| *other != role)).filter(|other| *other != role)?;
        if had(&asset.file)
            || former.get(&*asset.file).is_some_and(|file| had(file))
            || !reported.insert((asset.file.clone(), role))
        {
            return None;
        }
        let summary = Phrase::new("A link makes ").quote(&asset.file).words(format!(
            " serve as {} as well as {}",
            noun(role),
            if noun(other) == noun(role) { "another kind of them" } else { noun(other) }
        ));
        let cause = Cause::new(&guard::SECOND_ROLE, [&*asset.file, &asset.path], summary, Location::head(link, 1));
        Some(cause.affecting([head.reference(asset.primary)]))
    };
    head.catalog.assets.iter().filter_map(cause).collect()
}

fn roles_of_linked_files(catalog: &Catalog) -> FxHashMap<&str, BTreeSet<Role>> {
    let mut roles: FxHashMap<&str, BTreeSet<Role>> = FxHashMap::default();
    for asset in catalog.assets.iter().filter(|asset| asset.link.is_some()) {
        let own_role = catalog.find(&asset.file).and_then(|real| catalog.assets[real].role);
        roles.entry(&asset.file).or_default().extend(asset.role.into_iter().chain(own_role));
    }
    roles
}

fn noun(role: Role) -> &'static str {
    match role {
        Role::Skill => "a Skill",
        Role::Settings(_) => "host settings",
        Role::Instructions => "an instruction or support file",
    }
}
