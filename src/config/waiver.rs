//! Waivers, which Renma's config calls suppressions.

use std::sync::Arc;

use jiff::civil::Date;

use super::Setting;
use super::fields::{Field, Parsed};
use crate::cause::Switch;
use crate::git::path;
use crate::syntax::Glob;

/// One rule, waived for one path pattern.
#[derive(Debug, Clone)]
pub struct Waiver {
    pub rule: String,
    pub paths: Setting<Glob>,
    pub reason: String,
    /// The last day on which it counts.
    pub expires: Option<Date>,
    /// The mode under which adding it is judged.
    pub switch: Option<Switch>,
}

impl Waiver {
    /// Reads one entry, which gives a waiver for each of its paths. `rule_key` is what the file calls the rule.
    pub(super) fn read(
        entry: &Field<'_>,
        file: &Arc<str>,
        rule_key: &str,
        switch_for: impl Fn(&Field<'_>, &str) -> Parsed<Option<Switch>>,
    ) -> Parsed<Vec<Self>> {
        let members = entry.known_members(&[rule_key, "paths", "reason", "expires"])?;
        let optional = |key: &str| members.iter().find(|member| member.key == key);
        let required = |key: &str| optional(key).ok_or_else(|| entry.error(format!("needs `{key}`")));
        let rule = required(rule_key)?.filled_string()?;
        let switch = switch_for(required(rule_key)?, rule)?;
        let reason = required("reason")?.filled_string()?;
        let expires = optional("expires").map(expiry).transpose()?.flatten();
        let paths = required("paths")?.items()?;
        if paths.is_empty() {
            return Err(required("paths")?.error("must not be empty"));
        }
        let waiver = |item: &Field<'_>| {
            let pattern = item.filled_string()?.replace('\\', "/");
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let glob = Glob::new(pattern).ok_or_else(|| item.error("is too large a pattern"))?.matching_dot_names();
            Ok(Self {
                rule: rule.to_owned(),
                paths: Setting::at(file, item.line, glob),
                reason: reason.to_owned(),
                expires,
                switch,
            })
        };
        paths.iter().map(waiver).collect()
    }

    pub fn last_day(&self) -> Date {
        self.expires.unwrap_or(Date::MAX)
    }

    /// Whether `file` matches the pattern, or lies in the folder that it names.
    pub fn reaches(&self, file: &str) -> bool {
        let pattern = &self.paths.value;
        pattern.matches(file) || (!pattern.as_str().is_empty() && path::within(file, pattern.as_str()).is_some())
    }

    /// Whether `other` waives nothing that this does not.
    pub fn covers(&self, other: &Self) -> bool {
        let (pattern, narrower) = (self.paths.value.as_str(), other.paths.value.as_str());
        let folder = pattern.strip_suffix("/**").unwrap_or(pattern);
        let is_file_name = !narrower.contains(['*', '?', '[', '{']) && path::name(narrower).rfind('.') > Some(0);
        let covers_paths = pattern == "**"
            || pattern == narrower
            || (!folder.is_empty()
                && !folder.contains(['*', '?', '[', '{'])
                && path::within(narrower, folder).is_some())
            || (is_file_name && self.reaches(narrower));
        self.rule == other.rule && self.last_day() >= other.last_day() && covers_paths
    }
}

fn expiry(field: &Field<'_>) -> Parsed<Option<Date>> {
    match field.string()? {
        "never" => Ok(None),
        text => match text.parse::<Date>() {
            Ok(date) if date.to_string() == text => Ok(Some(date)),
            _ => Err(field.error("must be \"never\" or a real date, as YYYY-MM-DD")),
        },
    }
}
