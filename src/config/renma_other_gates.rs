//! Keys of Renma's config that policygate does not act on.
//!
//! They are checked as Renma checks them, so that a config which merges here also works there.

use super::fields::{Field, Parsed};

pub(super) const KEYS: [&str; 5] = ["format", "concurrency", "quality", "metadata", "skill_discovery"];

/// Each kind's default warning and high thresholds.
const TOKEN_BUDGETS: [(&str, u64, u64); 5] = [
    ("skill", 6400, 8000),
    ("context", 6400, 8000),
    ("reference", 7200, 9000),
    ("profile", 3200, 4000),
    ("example", 4800, 6000),
];

const METADATA_FIELDS: [&str; 18] = [
    "version",
    "owner",
    "status",
    "status_reason",
    "status_changed_at",
    "purpose",
    "last_reviewed_at",
    "review_cycle",
    "expires_at",
    "tags",
    "when_to_use",
    "when_not_to_use",
    "requires_context",
    "optional_context",
    "requires_lens",
    "optional_lens",
    "conflicts",
    "superseded_by",
];

pub(super) fn check(field: &Field<'_>) -> Parsed<()> {
    match field.key {
        "format" => word(field, &["text", "json"]).map(drop),
        "concurrency" => field.positive_integer().map(drop),
        "quality" => quality(field),
        "metadata" => metadata(field),
        _ => skill_discovery(field),
    }
}

fn word(field: &Field<'_>, choices: &[&'static str]) -> Parsed<&'static str> {
    field.one_of(choices, |choice| choice)
}

fn quality(section: &Field<'_>) -> Parsed<()> {
    let keys = TOKEN_BUDGETS.map(|(kind, ..)| [format!("{kind}_token_warning"), format!("{kind}_token_high")]);
    let known: Vec<&str> = keys.iter().flatten().map(String::as_str).chain(["ci_policy"]).collect();
    let members = section.known_members(&known)?;
    let find = |key: &str| members.iter().find(|member| member.key == key);
    find("ci_policy").map(Field::mode).transpose()?;
    for ([warning_key, high_key], (_, warning, high)) in keys.iter().zip(TOKEN_BUDGETS) {
        let threshold = |key, default| find(key).map_or(Ok(default), Field::positive_integer);
        if threshold(warning_key, warning)? >= threshold(high_key, high)? {
            return Err(section.error(format!("must keep `{warning_key}` below `{high_key}`")));
        }
    }
    Ok(())
}

fn metadata(section: &Field<'_>) -> Parsed<()> {
    for member in section.known_members(&["ci_policy", "required"])? {
        if member.key == "ci_policy" {
            member.mode()?;
            continue;
        }
        let mut seen = std::collections::BTreeSet::new();
        for item in member.items()? {
            if !seen.insert(word(&item, &METADATA_FIELDS)?) {
                return Err(item.error("is listed twice"));
            }
        }
    }
    Ok(())
}

fn skill_discovery(section: &Field<'_>) -> Parsed<()> {
    let (mut adopted, mut warns) = (false, false);
    for member in section.known_members(&["adopted", "ci_policy"])? {
        match member.key {
            "adopted" => adopted = member.boolean()?,
            _ => warns = word(&member, &["off", "warn"])? == "warn",
        }
    }
    if warns && !adopted { Err(section.error("needs `adopted: true` for `ci_policy: \"warn\"`")) } else { Ok(()) }
}
