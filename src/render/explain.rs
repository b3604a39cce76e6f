//! The explanation of an asset, for a person.

use super::inventory::{about, broken_chain, grants};
use super::page::{Page, Table, at_line, quoted};
use crate::cause::{Kind, Phrase};
use crate::config::Property;
use crate::explain::{Explained, Explanation, Statement};
use crate::policy::{Contributor, Fate, Value, wording};

pub fn page(explanation: &Explanation) -> Page {
    let row = &explanation.asset;
    let mut title = quoted(&row.asset.path).words(format!(": {}", row.asset.kind.noun()));
    if row.asset.id != row.asset.path {
        title = title.words(" ").quote(&row.asset.id);
    }
    let profiles = explanation.profiles.iter().map(|selection| {
        let value = value(Property::AllowedData, &selection.value);
        [value, at_line(&selection.path, selection.line), speaker(selection)]
    });
    let floating = row.allowed_floating_dependencies.iter();
    let floating = floating.map(|allowance| [quoted(&allowance.selector), at_line(&row.asset.path, allowance.line)]);
    let has_policy = row.asset.kind != Kind::Unknown || row.has_local_policy_metadata;
    let tables = vec![
        Table::new(
            "Effective policy",
            &["Property", "Value", "Where", "Set by"],
            explanation.properties.iter().filter(|_| has_policy).flat_map(rows),
        ),
        grants(&explanation.host_grants),
        Table::new("Profile chain", &["Profile", "Where", "Selected by"], profiles),
        Table::new("Floating dependencies allowed", &["Selector", "Where"], floating),
    ];
    Page { title, about: about(&explanation.source), tables, notes: notes(explanation) }
}

/// What counts, then what it overrode.
fn rows(Explained { property, statements, emptied_at }: &Explained) -> Vec<[Phrase; 4]> {
    let (effective, others): (Vec<_>, Vec<_>) = statements.iter().partition(|it| it.status == Fate::Effective);
    let is_stated = !effective.is_empty() || emptied_at.is_some();
    let row = |statement: &Statement| {
        let lead = match statement.status {
            Fate::Effective => "",
            Fate::Overridden if is_stated => "overrides ",
            Fate::Overridden | Fate::Blocked => "does not inherit ",
        };
        let value = Phrase::new(lead).then(value(*property, &statement.value));
        [Phrase::default(), value, at_line(&statement.path, statement.line), speaker(statement)]
    };
    let nothing = effective.is_empty().then(|| {
        let words = if property.is_flag() { wording::state(*property, None) } else { "none declared" };
        let place = emptied_at.as_ref().map(|place| at_line(&place.path, place.line));
        [Phrase::default(), Phrase::new(words), place.unwrap_or_default(), Phrase::default()]
    });
    let mut rows: Vec<_> = nothing.into_iter().chain(effective.into_iter().chain(others).map(row)).collect();
    let label =
        if property.is_flag() { wording::label(*property).to_owned() } else { wording::list_label(*property, 0) };
    rows[0][0] = Phrase::new(label);
    rows
}

fn value(property: Property, value: &Value) -> Phrase {
    match value {
        Value::Flag(flag) => Phrase::new(wording::state(property, Some(*flag))),
        Value::Listed(text) => quoted(text),
    }
}

fn speaker(statement: &Statement) -> Phrase {
    match statement.source {
        Contributor::Local => Phrase::new("this file"),
        Contributor::OwningSkill => Phrase::new("its Skill"),
        Contributor::SecurityProfile => Phrase::new("profile ").quote_all(&statement.profile),
        Contributor::RepositoryConfig => Phrase::new("the repository"),
    }
}

fn notes(explanation: &Explanation) -> Vec<Phrase> {
    let row = &explanation.asset;
    let mut notes =
        Vec::from_iter(explanation.links_to.iter().map(|file| Phrase::new("It is a link to ").quote(file).words(".")));
    notes.extend(match (&row.owner, &explanation.skill) {
        (Some(owner), _) => Some(Phrase::new("It takes its whole policy from ").quote(&owner.source_path).words(".")),
        _ if row.asset.kind.inherits() => Some(Phrase::new("No Skill owns it, so it has no policy.")),
        (_, Some(skill)) => Some(Phrase::new("Only scripts and bundled files inherit from ").quote(skill).words(".")),
        _ => None,
    });
    if row.asset.kind == Kind::Unknown && !row.has_local_policy_metadata && explanation.host_grants.is_empty() {
        notes.push(Phrase::new("It declares no policy, and grants no host anything beyond its defaults."));
    }
    let broken = broken_chain(row.profile_resolution);
    notes.extend(broken.map(|problem| Phrase::new(format!("The selected profile gives nothing: {problem}."))));
    notes.extend(row.frontmatter_flaw.iter().map(|flaw| {
        Phrase::new(format!("The frontmatter is flawed at line {}: ", flaw.line)).quote(&flaw.message).words(".")
    }));
    notes.extend(explanation.invalid.iter().map(|invalid| {
        let place = at_line(&invalid.path, invalid.line);
        quoted(invalid.key).words(" at ").then(place).words(" is invalid, so nothing permissive is inherited for it.")
    }));
    if row.policy.is_effective() {
        let upload = wording::upload_governance(row.upload_governance);
        notes.push(Phrase::new(format!("{upload}. Fingerprint {}", row.fingerprint)));
    }
    notes
}
