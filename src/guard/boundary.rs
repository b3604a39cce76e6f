//! Config edits that narrow what the gate reads.

use std::collections::BTreeSet;

use super::at_setting;
use crate::assets::{Asset, is_in_host_folder};
use crate::cause::rule::guard;
use crate::cause::{AssetRef, Cause, Phrase};
use crate::config::{Boundary, Hidden};
use crate::git::path;
use crate::policy::Comparison;
use crate::syntax::Glob;

pub(super) fn causes(comparison: &Comparison<'_>) -> Vec<Cause> {
    let configs = [comparison.base.config, comparison.head.config];
    let [base, head] = configs.map(|config| &config.boundary);
    let hidden = |reason: Hidden, also: &dyn Fn(&Asset) -> bool| -> Vec<AssetRef> {
        let side = &comparison.head;
        let hidden = side
            .catalog
            .primaries()
            .filter(|&(id, asset)| asset.hidden == Some(reason) && side.counts(id) && also(asset));
        hidden.map(|(id, _)| side.reference(id)).collect()
    };
    let mut causes = Vec::new();

    let excluded = hidden(Hidden::Excluded, &|_| true);
    let is_new = |exclusion: &str| {
        !already_excluded(base, exclusion)
            || excluded.iter().any(|asset| path::within(&asset.path, exclusion).is_some())
    };
    let is_listed = |exclusion: &str| base.exclusions.iter().any(|old| old.value == exclusion);
    let added: Vec<_> = head.exclusions.iter().filter(|it| !is_listed(&it.value) && is_new(&it.value)).collect();
    if let Some(first) = added.first() {
        let names: BTreeSet<&String> = added.iter().map(|exclusion| &exclusion.value).collect();
        let summary = Phrase::new("Newly excluded: ").quote_all(&names);
        let cause = at_setting(configs, [None, Some(first)], |location| {
            Cause::new(&guard::EXCLUSION_ADDED, &names, summary, location)
        });
        causes.push(cause.affecting(excluded));
    }

    let limits = [
        ("max_depth", [&base.max_depth, &head.max_depth], Hidden::TooDeep),
        ("max_file_size_bytes", [&base.max_size, &head.max_size], Hidden::TooLarge),
    ];
    for (key, [before, after], reason) in
        limits.into_iter().filter(|(_, [before, after], _)| after.value < before.value)
    {
        let summary = Phrase::new("Limit lowered: ").quote(key).words(format!(" {} → {}", before.value, after.value));
        let identity = [key, &after.value.to_string()];
        let cause = at_setting(configs, [Some(before), Some(after)], |location| {
            Cause::new(&guard::LIMIT_LOWERED, identity, summary, location)
        });
        causes.push(cause.affecting(hidden(reason, &|_| true)));
    }

    let removed: Vec<_> = base.globs.value.iter().filter(|glob| !head.globs.value.contains(glob)).collect();
    if !removed.is_empty() {
        let lost = hidden(Hidden::Unselected, &|asset| base.selects(&asset.path));
        let hides = |glob: &&&Glob| lost.is_empty() || lost.iter().any(|asset| glob.matches(&asset.path));
        let patterns: Vec<&str> = removed.iter().filter(hides).map(|glob| glob.as_str()).collect();
        let (rule, words) = match lost.is_empty() {
            true => (&guard::GLOBS_EDITED, "Globs edited, hiding no asset; removed: "),
            false => (&guard::GLOB_HIDES_ASSETS, "Assets hidden by removing the glob "),
        };
        let summary = Phrase::new(words).quote_all(&patterns);
        let identity = patterns.iter().copied().chain(lost.iter().map(|asset| &*asset.path));
        let cause = at_setting(configs, [Some(&base.globs), Some(&head.globs)], |location| {
            Cause::new(rule, identity, summary, location)
        });
        causes.push(cause.affecting(lost));
    }
    causes
}

fn already_excluded(base: &Boundary, exclusion: &str) -> bool {
    let mut parents = path::ancestors(exclusion).skip(1);
    // No tree holds a `.git`.
    exclusion == ".git" || parents.any(|parent| base.excludes(parent, is_in_host_folder(parent)))
}
