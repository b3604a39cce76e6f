//! `policygate.toml`.

use std::sync::Arc;

use super::fields::{Field, Parsed};
use super::{Config, Setting, Waiver, renma};
use crate::cause::{Level, Rule, Switch};
use crate::syntax::{text, toml};

pub(super) fn read(config: &mut Config, file: &Arc<str>, text: &str) -> Parsed<()> {
    let root = toml::parse(text)?;
    for member in Field::root(&root).known_members(&[
        "acceptance",
        "baseline_profile",
        "exclude",
        "gates",
        "levels",
        "waivers",
    ])? {
        match member.key {
            "acceptance" => {
                for key in member.known_members(&["allow_self"])? {
                    config.self_acceptance = key.boolean()?.then(|| Setting::at(file, key.line, ()));
                }
            }
            "baseline_profile" => {
                let name = member.string()?;
                if !config.security.profiles.contains_key(name) {
                    return Err(member.error("must name a profile under `security.profiles` in the Renma config"));
                }
                config.baseline = Some(Setting::at(file, member.line, name.to_owned()));
            }
            "exclude" => config.boundary.exclusions.extend(renma::exclusions(&member, file)?),
            "gates" => {
                for gate in member.known_members(&["content", "guard", "hosts"])? {
                    let switch =
                        Switch::ALL.into_iter().find(|switch| switch.key().strip_prefix("gates.") == Some(gate.key));
                    config.modes.extend(switch.zip(Some(Setting::at(file, gate.line, gate.mode()?))));
                }
            }
            "levels" => levels(config, file, &member, "")?,
            _ => {
                for entry in member.items()? {
                    config
                        .waivers
                        .extend(Waiver::read(&entry, file, "rule", |field, id| Ok(adjustable(field, id)?.switch))?);
                }
            }
        }
    }
    Ok(())
}

/// A rule id holds a dot, which TOML reads as a nested table unless the key is quoted. Both spellings work.
fn levels(config: &mut Config, file: &Arc<str>, table: &Field<'_>, prefix: &str) -> Parsed<()> {
    for member in table.members()? {
        let id = format!("{prefix}{}", member.key);
        if member.node.as_map().is_some() {
            levels(config, file, &member, &format!("{id}."))?;
            continue;
        }
        let level = Setting::at(file, member.line, member.one_of(&Level::ALL, Level::as_str)?);
        if config.levels.insert(adjustable(&member, &id)?.id, level).is_some() {
            return Err(member.error("is set twice; keep one"));
        }
    }
    Ok(())
}

fn adjustable(field: &Field<'_>, id: &str) -> Parsed<&'static Rule> {
    match (Rule::find(id), text::closest(id, Rule::all().map(|rule| rule.id), 0.5)) {
        (Some(rule), _) if rule.adjustable => Ok(rule),
        (Some(_), _) => Err(field.error("names a rule that only acceptance can pass")),
        (None, Some(known)) => Err(field.error(format!("names no rule; did you mean `{known}`?"))),
        (None, None) => Err(field.error("names no rule")),
    }
}
