//! Policy that is invalid, contradicts itself, or names no usable profile.

use super::Terms;
use super::finding::Finding;
use crate::cause::rule::content as rules;
use crate::config::{MAX_CHAIN, Property, Security};
use crate::policy::Key;
use crate::syntax::{Entry, Frontmatter, Line};

pub(super) fn findings(terms: &Terms<'_>, is_skill: bool) -> Vec<Finding> {
    let mut findings = invalid(terms, is_skill);
    findings.extend(broken_chain(terms));
    findings.extend(contradiction(terms));
    findings.extend(Property::ALL.into_iter().filter_map(|property| loosening_override(terms, property)));
    findings
}

/// Of the asset's own value, or else of the profile that it selects.
fn lines(terms: &Terms<'_>, key: Key) -> (Line, Line) {
    let line = terms.declared.line(key, None).or_else(|| terms.declared.line(Key::Profile, None)).unwrap_or(1);
    (line, line)
}

fn invalid(terms: &Terms<'_>, is_skill: bool) -> Vec<Finding> {
    let diagnostic = if is_skill { &rules::INVALID_SKILL_POLICY } else { &rules::INVALID_POLICY };
    let keys: Vec<(Key, &str)> = Key::spellings(is_skill).filter(|(key, _)| terms.strict.is_invalid(*key)).collect();
    let line = |key| terms.strict.line(key, None).map_or((1, 1), |line| (line, line));
    match keys[..] {
        // An altered opener or container spoils every key at once.
        [(key, _), ..]
            if keys.len() == Key::spellings(is_skill).count()
                && keys.iter().all(|(other, _)| line(*other) == line(key)) =>
        {
            vec![
                Finding::new(diagnostic, line(key), if line(key).0 == 1 { "---" } else { "metadata" })
                    .titled("An invisible character voids the policy in"),
            ]
        }
        _ => keys.iter().map(|&(key, name)| Finding::new(diagnostic, line(key), name)).collect(),
    }
}

/// Parsers disagree on which of a Skill's two values for one key wins.
pub(super) fn repeated_key(frontmatter: &Frontmatter) -> Option<Finding> {
    let repeat = Entry::first_repeat(frontmatter.get("metadata")?.node.as_map()?)?;
    Key::find(&repeat.key, true)?;
    Some(Finding::new(&rules::INVALID_SKILL_POLICY, (repeat.line, repeat.line), &repeat.key))
}

fn broken_chain(terms: &Terms<'_>) -> Option<Finding> {
    let selected = terms.policy.selected_profile.as_ref().filter(|_| terms.policy.chain.is_empty())?;
    let profiles = &terms.security.profiles;
    let chain = std::iter::successors(Some(selected), |name| Some(&profiles.get(*name)?.parent.as_ref()?.text));
    Some(match chain.take(MAX_CHAIN + 1).find(|name| !profiles.contains_key(*name)) {
        Some(missing) => Finding::new(&rules::PROFILE_NOT_FOUND, lines(terms, Key::Profile), missing),
        None => Finding::new(&rules::PROFILE_CYCLE, lines(terms, Key::Profile), selected),
    })
}

fn contradiction(terms: &Terms<'_>) -> Option<Finding> {
    let policy = terms.policy;
    let subject = match (policy.flag(Property::Upload)?, policy.flag(Property::Network), policy.flag(Property::Secrets))
    {
        (true, Some(false), _) => "uploads allowed, network denied",
        (true, _, Some(true)) => "uploads allowed, secrets allowed",
        _ => return None,
    };
    Some(Finding::new(&rules::POLICY_CONTRADICTION, lines(terms, Key::Property(Property::Upload)), subject))
}

fn loosening_override(terms: &Terms<'_>, property: Property) -> Option<Finding> {
    let (restrictive, Security { profiles, .. }) = (property.restrictive_flag()?, terms.security);
    terms.policy.flag(property).filter(|&flag| flag != restrictive)?;
    terms
        .policy
        .chain
        .iter()
        .find(|name| profiles.get(*name).is_some_and(|profile| profile.layer.flag(property) == Some(restrictive)))?;
    Some(Finding::new(&rules::OVERRIDE_CONTRADICTION, lines(terms, Key::Property(property)), property.config_key()))
}
