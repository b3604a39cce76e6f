//! The inventory, for a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::outline::{by_kind, counted};
use super::page::{Page, Table, at_line, joined, quoted};
use super::surfaces;
use crate::cause::Phrase;
use crate::config::Property;
use crate::inventory::{AssetRow, Counts, FlagCounts, Grant, Inventory, Resolution, Source, Tallied};
use crate::policy::{Contributor, UploadGovernance, wording};

pub fn page(inventory: &Inventory) -> Page {
    let counts = &inventory.summary.counts;
    let assets = counted(counts.total_policy_assets as usize, "asset");
    let floating = inventory.assets.iter().flat_map(|row| {
        let allowances = row.allowed_floating_dependencies.iter();
        allowances.map(|allowance| [quoted(&allowance.selector), at_line(&row.asset.path, allowance.line)])
    });
    let unread = inventory.unread.iter().map(|unread| [quoted(&unread.path), Phrase::new(unread.reason)]);
    let mut tables = vec![
        Table::new(
            "Summary",
            &["", ""],
            summary(inventory).into_iter().map(|(label, value)| [Phrase::new(label), value]),
        ),
        Table::new("Not read", &["Path", "Why"], unread),
        grants(&inventory.host_grants),
        Table::new("Policies", &["Fingerprint", "Assets", "Policy"], policies(&inventory.assets)),
        Table::new("Assets", &["Path", "Kind", "Fingerprint", "Policy sources"], inventory.assets.iter().map(asset)),
        Table::new("Floating dependencies allowed", &["Selector", "Where"], floating),
    ];
    tables.extend(surfaces::tables(&inventory.surfaces));
    Page {
        title: Phrase::new(format!("policygate: {assets}, {} with a policy", counts.assets_with_effective_policy)),
        about: about(&inventory.source),
        tables,
        notes: Vec::new(),
    }
}

pub(super) fn about(source: &Source) -> Phrase {
    let name = quoted(&source.name);
    if source.root.is_empty() { name } else { name.words(", under ").quote(&source.root) }
}

pub(super) fn grants(grants: &[Grant]) -> Table {
    let row = |grant: &Grant| {
        let said = [&grant.summary].into_iter().chain(&grant.details).cloned();
        [Phrase::new(grant.host.unwrap_or("–")), at_line(&grant.path, grant.line), joined(said, ". ")]
    };
    Table::new("Granted to hosts", &["Host", "Where", "What, beyond the host's defaults"], grants.iter().map(row))
}

/// Enough of a fingerprint to tell it from the others.
pub(super) fn short(fingerprint: &str) -> Phrase {
    Phrase::new(fingerprint.trim_start_matches("sha256:").get(..12).unwrap_or_default())
}

fn summary(inventory: &Inventory) -> Vec<(String, Phrase)> {
    let summary = &inventory.summary;
    let counts = &summary.counts;
    let mut lines =
        vec![("Assets".to_owned(), Phrase::new(by_kind(inventory.assets.iter().map(|row| row.asset.kind))))];
    lines.extend(tallies(counts).map(|(label, words)| (label.to_owned(), Phrase::new(words))));
    let lists = [
        (Property::NetworkDestinations, &summary.top_approved_network_destinations),
        (Property::UploadDestinations, &summary.top_approved_upload_destinations),
        (Property::ForbiddenInputs, &summary.top_forbidden_inputs),
        (Property::DisallowedCommands, &summary.top_disallowed_commands),
    ];
    lines.extend(lists.map(|(list, top)| (format!("Top {}s", wording::label(list).to_lowercase()), most_common(top))));
    lines.push(("Top profiles".to_owned(), most_common(counts.security_profiles.names.as_deref().unwrap_or_default())));
    lines.push(("Scripts".to_owned(), Phrase::new(surfaces::totals(&inventory.surfaces))));
    lines.retain(|(_, value)| !value.to_string().is_empty());
    lines
}

/// Each group of counts in words, without its zeros. A group of zeros is left out.
fn tallies(counts: &Counts) -> impl Iterator<Item = (&'static str, String)> {
    let coverage = vec![
        (counts.assets_with_effective_policy, "with a policy"),
        (counts.assets_with_local_policy_metadata, "declaring their own"),
        (counts.assets_with_inherited_policy, "inheriting from a Skill"),
        (counts.assets_without_effective_policy, "with none"),
    ];
    let states = |(property, flags): (Property, &FlagCounts)| {
        let all = [(flags.r#true, Some(true)), (flags.r#false, Some(false)), (flags.unspecified, None)];
        (wording::label(property), all.map(|(count, flag)| (count, wording::state(property, flag))).into())
    };
    let (uploads, profiles) = (&counts.external_upload_governance, &counts.security_profiles);
    let uploads = vec![
        (uploads.allowed_approval_required, "allowed with approval required"),
        (uploads.allowed_no_approval_required, "allowed with approval not required"),
        (uploads.allowed_approval_unspecified, "allowed with approval unspecified"),
        (uploads.denied, "denied"),
        (uploads.unspecified, "unspecified"),
    ];
    let profiles = vec![(profiles.resolved, "resolved"), (profiles.missing, "missing"), (profiles.cyclic, "cyclic")];
    let groups = [("Coverage", coverage)].into_iter().chain(counts.flags().map(states));
    groups.chain([("Upload governance", uploads), ("Profile selections", profiles)]).filter_map(|(label, parts)| {
        let parts = parts.into_iter().filter(|(count, _)| *count != 0);
        let words: Vec<String> = parts.map(|(count, words)| format!("{count} {words}")).collect();
        (!words.is_empty()).then(|| (label, words.join(", ")))
    })
}

/// What a change did to the counts, such as `Inventory: assets +1; network allowed +2, denied -2.`
pub(super) fn delta(counts: &Counts) -> Option<String> {
    let flags = counts.flags().map(|(property, flags)| {
        let stated = [(flags.r#true, true), (flags.r#false, false)].into_iter().filter(|(count, _)| *count != 0);
        let states =
            Vec::from_iter(stated.map(|(count, flag)| format!("{} {count:+}", wording::state(property, Some(flag)))));
        (!states.is_empty()).then(|| format!("{} {}", wording::label(property).to_lowercase(), states.join(", ")))
    });
    let signed = |(label, count): (&str, i64)| (count != 0).then(|| format!("{label} {count:+}"));
    let coverage = [("assets", counts.total_policy_assets), ("with a policy", counts.assets_with_effective_policy)];
    let lists = [
        ("approved destinations", counts.approved_network_destination_count),
        ("approved upload destinations", counts.approved_upload_destination_count),
        ("forbidden inputs", counts.forbidden_input_count),
        ("disallowed commands", counts.disallowed_command_count),
    ];
    let parts: Vec<String> = coverage.map(signed).into_iter().chain(flags).chain(lists.map(signed)).flatten().collect();
    (!parts.is_empty()).then(|| format!("Inventory: {}.", parts.join("; ")))
}

fn most_common(top: &[Tallied]) -> Phrase {
    joined(top.iter().map(|tallied| quoted(&tallied.value).words(format!(" ({})", tallied.count))), ", ")
}

/// Each distinct policy, the most common first, with a row for each property that it sets.
fn policies(rows: &[AssetRow]) -> impl Iterator<Item = [Phrase; 3]> {
    let mut distinct: BTreeMap<&str, (usize, &AssetRow)> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.policy.is_effective()) {
        distinct.entry(&row.fingerprint).or_insert((0, row)).0 += 1;
    }
    let mut distinct = Vec::from_iter(distinct.into_values());
    distinct.sort_by_key(|(count, _)| Reverse(*count));
    distinct.into_iter().flat_map(|(count, row)| {
        let policy = &row.policy;
        let value = |property| match policy.upload_governance() {
            UploadGovernance::Denied | UploadGovernance::Unspecified => wording::value(policy, property),
            allowed if property == Property::Upload => Phrase::new(wording::upload_governance(allowed)),
            _ => wording::value(policy, property),
        };
        let flags = Property::ALL.into_iter().filter(|&property| policy.flag(property).is_some()).map(value);
        let lists = Property::ALL.into_iter().filter(|&property| !policy.list(property).is_empty()).map(value);
        let lines = [joined(flags, ". ")].into_iter().filter(|line| !line.parts().is_empty()).chain(lists);
        let mut lead = [short(&row.fingerprint), Phrase::new(count.to_string())];
        Vec::from_iter(lines.map(|line| {
            let [fingerprint, count] = std::mem::take(&mut lead);
            [fingerprint, count, line]
        }))
    })
}

fn asset(row: &AssetRow) -> [Phrase; 4] {
    let fingerprint = if row.policy.is_effective() { short(&row.fingerprint) } else { Phrase::new("no policy") };
    let flaw =
        row.frontmatter_flaw.as_ref().map(|flaw| Phrase::new(format!("flawed frontmatter at line {}", flaw.line)));
    [quoted(&row.asset.path), Phrase::new(row.asset.kind.noun()), fingerprint, joined(sources(row).chain(flaw), ", ")]
}

fn sources(row: &AssetRow) -> impl Iterator<Item = Phrase> {
    let profile = || Phrase::new("profile ").quote(row.policy.selected_profile.as_deref().unwrap_or_default());
    let broken = broken_chain(row.profile_resolution).map(|problem| profile().words(format!(" ({problem})")));
    let source = move |source: &Contributor| match source {
        Contributor::Local => Phrase::new("local"),
        Contributor::SecurityProfile => profile(),
        Contributor::RepositoryConfig => Phrase::new("repository"),
        Contributor::OwningSkill => Phrase::new("through its Skill"),
    };
    row.policy.sources().iter().map(source).chain(broken)
}

pub(super) fn broken_chain(resolution: Resolution) -> Option<&'static str> {
    match resolution {
        Resolution::Missing => Some("it or a parent is not defined"),
        Resolution::Cyclic => Some("its parents form a loop"),
        Resolution::None | Resolution::Resolved => None,
    }
}
