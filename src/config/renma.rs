//! `renma.config.jsonc` and `renma.config.json`.

use std::sync::Arc;

use super::fields::{Field, Parsed};
use super::{Config, Setting, Waiver, renma_other_gates};
use crate::cause::{Rule, Severity, Switch};
use crate::syntax::{Glob, Value, json};

const KEYS: [&str; 10] = [
    "$schema",
    "fail_on",
    "globs",
    "exclude",
    "max_file_size_bytes",
    "max_depth",
    "suppressions",
    "scan_boundary",
    "executable_surface",
    "security",
];

pub(super) fn read(config: &mut Config, file: &Arc<str>, text: &str) -> Parsed<()> {
    let root = json::parse(text)?;
    config.security.file = Some(Arc::clone(file));
    if matches!(root.value, Value::Null) {
        return Ok(());
    }
    for member in Field::root(&root).known_members(&[&KEYS[..], &renma_other_gates::KEYS].concat())? {
        let mut mode = None;
        match member.key {
            "$schema" => {}
            "fail_on" => config.fail_on = Some(member.one_of(&Severity::ALL, Severity::as_str)?),
            "globs" => {
                config.boundary.globs =
                    Setting::at(file, member.line, member.items()?.iter().map(glob).collect::<Parsed<_>>()?)
            }
            "exclude" => config.boundary.exclusions = exclusions(&member, file)?,
            "max_file_size_bytes" => {
                config.boundary.max_size = Setting::at(file, member.line, member.positive_integer()?)
            }
            "max_depth" => config.boundary.max_depth = Setting::at(file, member.line, member.positive_integer()?),
            "suppressions" => {
                // One that names a rule of ours must not be cheaper to add than that rule is to break.
                let switch = |id: &str| {
                    Rule::find(id).filter(|rule| rule.adjustable).map_or(Some(Switch::Boundary), |rule| rule.switch)
                };
                for entry in member.items()? {
                    config.waivers.extend(Waiver::read(&entry, file, "id", |_, id| Ok(switch(id)))?);
                }
            }
            "scan_boundary" => mode = Some(Switch::Boundary).zip(member.known_members(&["ci_policy"])?.pop()),
            "executable_surface" => {
                mode = Some(Switch::ExecutableSurface).zip(member.known_members(&["ci_policy"])?.pop())
            }
            "security" => mode = Some(Switch::Security).zip(config.security.read(&member)?),
            _ => renma_other_gates::check(&member)?,
        }
        if let Some((switch, field)) = mode {
            config.modes.insert(switch, Setting::at(file, field.line, field.mode()?));
        }
    }
    Ok(())
}

pub(super) fn exclusions(list: &Field<'_>, file: &Arc<str>) -> Parsed<Vec<Setting<String>>> {
    list.items()?.iter().map(|item| Ok(Setting::at(file, item.line, item.string()?.to_owned()))).collect()
}

fn glob(item: &Field<'_>) -> Parsed<Glob> {
    Glob::new(item.string()?.trim_start_matches("./")).ok_or_else(|| item.error("is too large a pattern"))
}
