//! Host files that cannot be read, or that a host may skip.

use std::collections::BTreeSet;

use super::document::{Document, Flaw, Syntax};
use super::findings::Findings;
use super::scope::{Field, Pair, Site};
use super::table::{self, Row};
use crate::assets::is_skill_file;
use crate::cause::rule::hosts;
use crate::cause::{Cause, Level, Phrase, Side};
use crate::git::path;

/// Reports each changed file of the head that does not parse, and puts the base's in its place.
pub fn set_aside_unreadable([base, head]: &mut [Vec<Document>; 2]) -> Vec<Cause> {
    let mut causes = Vec::new();
    head.retain_mut(|document| {
        let Some(flaw) = changed_flaw(document).filter(|flaw| !flaw.is_legible) else { return true };
        // A link that makes a Skill double as settings is the guard gate's cause, once and not for each edit.
        if is_skill_file(path::name(&document.file)) {
            return false;
        }
        let summary = Phrase::new("Cannot be read: ").quote(&flaw.error.message);
        causes.push(
            Cause::new(
                &hosts::UNREADABLE,
                [&*document.file, &flaw.digest],
                summary,
                document.location(flaw.error.line),
            )
            .blinding(),
        );
        let before = base.iter().find(|old| old.path == document.path);
        before.map(|old| *document = Document { is_unchanged: true, ..old.clone() }).is_some()
    });
    causes
}

/// A file that its host may newly skip takes its restrictions with it. `invalid` are values that have this effect.
pub fn skipped(
    layers @ [base, head]: &[Vec<Document>; 2],
    rows: &'static [Row],
    invalid: &[(String, Site)],
) -> Vec<Cause> {
    let cause = |(at, document): (usize, &Document)| {
        let had_flaw = base.iter().any(|old| old.flaw.is_some() && (old.path == document.path || base.len() == 1));
        let (reason, line, identity) = match changed_flaw(document).filter(|_| !had_flaw) {
            Some(Flaw { error, digest, .. }) => (Phrase::default().quote(&error.message), error.line, digest),
            None => {
                let (key, site) = invalid.iter().find(|(_, site)| site.location.path == document.file)?;
                (Phrase::default().quote(key).words(" has an invalid value"), site.location.line, key)
            }
        };
        let mut without = layers.clone();
        without[1].remove(at);
        let mut lost = Findings::default();
        table::compare(rows, &Pair::of(&without), &mut lost);
        lost.causes.retain(|cause| cause.level == Level::Fail);
        let (rule, words) = match lost.causes.is_empty() {
            true if document.syntax == Syntax::Yaml => return None,
            true => (&hosts::NEEDS_REVIEW, "The host may skip this file: "),
            false => (&hosts::UNREADABLE, "The host may skip these settings, restrictions included: "),
        };
        let identity = [document.file.to_string(), identity.clone()]
            .into_iter()
            .chain(lost.causes.iter().map(|it| it.id.to_string()));
        Some(Cause::new(rule, identity, Phrase::new(words).then(reason), document.location(line)).blinding())
    };
    head.iter().enumerate().filter_map(cause).collect()
}

/// Readers differ on which of two equal keys counts, and a reviewer may see only the first.
pub fn repeated_keys([base, head]: &[Vec<Document>; 2], rows: &'static [Row]) -> Vec<Cause> {
    let is_json =
        |document: &&Document| !document.is_unchanged && matches!(document.syntax, Syntax::Json | Syntax::DottedJson);
    let [mut old, mut new] = [Vec::new(), Vec::new()];
    head.iter().filter(is_json).for_each(|document| repeats(document.top(), "", &mut new));
    if new.is_empty() {
        return Vec::new();
    }
    base.iter().for_each(|document| repeats(document.top(), "", &mut old));
    let first_name = |key: &str| key.split('.').next().unwrap_or_default().to_owned();
    let known: BTreeSet<String> = table::keys(rows).iter().map(|(key, _)| first_name(key)).collect();
    new.retain(|(key, _)| known.contains(&first_name(key)) && old.iter().all(|(was, _)| was != key));
    let cause = |(key, field): (String, Field<'_>)| {
        let summary = Phrase::new("The key ").quote(&key).words(" is repeated, and only its last value counts");
        Findings::cause(&hosts::NEEDS_REVIEW, field.into(), summary, [key, field.canonical()])
    };
    new.into_iter().take(1).map(cause).collect()
}

fn repeats<'a>(field: Field<'a>, above: &str, found: &mut Vec<(String, Field<'a>)>) {
    const ENOUGH: usize = 64;
    let mut seen = BTreeSet::new();
    for entry in field.entries().take_while(|_| above.len() < 256) {
        let key = if above.is_empty() { entry.key.to_owned() } else { format!("{above}.{}", entry.key) };
        entry.items().filter(Field::is_map).for_each(|item| repeats(item, &key, found));
        if !seen.insert(entry.key) && found.len() < ENOUGH {
            found.push((key, entry));
        }
    }
}

fn changed_flaw(document: &Document) -> Option<&Flaw> {
    document.flaw.as_ref().filter(|_| !document.is_unchanged && document.side == Side::Head)
}
