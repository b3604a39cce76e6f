//! The result of `audit`, for a person.

use std::collections::BTreeMap;

use super::outline::counted;
use super::page::{Page, Table, at_line, quoted};
use crate::cause::Phrase;
use crate::git::path;
use crate::trust::{Audit, Grant, MODE};

const MAX_ROWS: usize = 40;

pub fn page(audit: &Audit) -> Page {
    let denied = audit.grants.iter().filter(|grant| grant.denied).count();
    let unread = audit.unread.iter().filter(|unread| unread.fails).count();
    let parts = [
        (audit.quarantined.len(), format!("{} quarantined", counted(audit.quarantined.len(), "passage"))),
        (denied, format!("{} would use a denied capability", counted(denied, "setting"))),
        (unread, format!("{} cannot be read", counted(unread, "control file"))),
    ];
    let parts: Vec<String> = parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect();
    let title = if parts.is_empty() {
        "nothing is quarantined, and nothing would use a denied capability".to_owned()
    } else {
        parts.join(", ")
    };

    let mut grants: Vec<&Grant> = audit.grants.iter().filter(|grant| !grant.capabilities.is_empty()).collect();
    grants.sort_by_key(|grant| (!grant.denied, path::name(&grant.path).ends_with(".md"), grant.capabilities));
    let grant = |grant: &&Grant| {
        let needs = Vec::from_iter(grant.capabilities.iter().map(|capability| capability.as_str())).join(", ");
        let standing = if grant.denied { "denied" } else { "allowed" };
        [Phrase::new(needs), Phrase::new(standing), at_line(&grant.path, grant.line), grant.summary.clone()]
    };
    let quarantined = audit
        .quarantined
        .iter()
        .map(|it| [Phrase::new(<&str>::from(it.pattern)), at_line(&it.path, it.line), quoted(&it.excerpt)]);
    let mut not_read: Vec<_> = audit.unread.iter().collect();
    not_read.sort_by_key(|unread| !unread.fails);
    let control = control_files(audit);
    let is_cut =
        [audit.quarantined.len(), grants.len(), control.len(), not_read.len()].iter().any(|rows| *rows > MAX_ROWS);
    let tables = vec![
        Table::new("Quarantined text", &["Class", "Where", "Text"], quarantined.take(MAX_ROWS)),
        Table::new(
            "What a host would run or allow",
            &["Needs", "", "Where", "What"],
            grants.iter().map(grant).take(MAX_ROWS),
        ),
        Table::new(
            "Not read",
            &["Path", "Why"],
            not_read.iter().map(|it| [quoted(&it.path), it.reason.clone()]).take(MAX_ROWS),
        ),
        Table::new("Control-shaped files", &["Path", "Standing"], control.into_iter().take(MAX_ROWS)),
    ];
    let allowed =
        Vec::from_iter(audit.capabilities.iter().filter(|it| it.allowed).map(|it| it.name.as_str())).join(", ");
    let capabilities = match allowed.as_str() {
        "" => format!("{MODE}: all seven capabilities are denied."),
        allowed => format!("{MODE}: the operator allows {allowed}; the other capabilities are denied."),
    };
    let cut = is_cut.then(|| Phrase::new(format!("Tables end at {MAX_ROWS} rows; --format json has them all.")));
    let notes = audit.notes.iter().cloned().chain(cut).chain([Phrase::new(capabilities)]).collect();
    Page { title: Phrase::new(format!("policygate audit: {title}")), about: quoted(&audit.target.name), tables, notes }
}

/// Where there are many, the files below one top folder are one row.
fn control_files(audit: &Audit) -> Vec<[Phrase; 2]> {
    let mut rows = Vec::new();
    let mut folders: BTreeMap<&str, usize> = BTreeMap::new();
    for file in &audit.control_files {
        match (&file.promotion, file.path.split_once('/')) {
            (Some(promotion), _) => {
                rows.insert(0, [quoted(&file.path), Phrase::new("promoted by ").quote(&promotion.promoted_by)])
            }
            (None, Some((folder, _))) if audit.control_files.len() > MAX_ROWS => {
                *folders.entry(folder).or_default() += 1
            }
            _ => rows.push([quoted(&file.path), Phrase::new("data, not promoted")]),
        }
    }
    let folder = |(folder, count)| {
        [quoted(format!("{folder}/")), Phrase::new(format!("{}: data, not promoted", counted(count, "file")))]
    };
    rows.into_iter().chain(folders.into_iter().map(folder)).collect()
}
