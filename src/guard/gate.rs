//! Edits to the gate itself: modes, levels, the baseline, self-acceptance and waivers.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::at_setting;
use crate::cause::rule::guard;
use crate::cause::{Cause, Location, Phrase, Rule, Switch};
use crate::config::{Config, ConfigError, Setting, Waiver};
use crate::policy::{Declared, Gain, Policy, Sources, gains, wording};

pub struct InvalidBase {
    pub error: ConfigError,
    pub head_digests: Vec<String>,
}

pub(super) fn causes(base: &Config, head: &Config, today: Date) -> Vec<Cause> {
    let configs = [base, head];
    let modes = Switch::ALL.into_iter().filter_map(|switch| {
        let cause =
            lowered(configs, configs.map(|config| config.mode(switch)), |mode| mode.as_str(), "Mode", switch.key());
        Some(cause?.under(Some(switch)))
    });
    let levels = Rule::all().filter_map(|rule| {
        let cause =
            lowered(configs, configs.map(|config| config.level(rule)), |level| level.as_str(), "Level", rule.id);
        Some(cause?.under(rule.switch))
    });
    modes
        .chain(levels)
        .chain(baseline(configs))
        .chain(self_acceptance(configs))
        .chain(waivers(configs, today))
        .collect()
}

/// What the head's config lowers is unknown, so this is the one cause, and its id takes that whole config.
pub(super) fn base_config_invalid(invalid: &InvalidBase, against_defaults: Vec<Cause>) -> Cause {
    let InvalidBase { error, head_digests } = invalid;
    let summary = Phrase::new("The base's config is invalid, so read the new one in full");
    let weaker = against_defaults.into_iter().map(|cause| cause.summary.words(", against the defaults"));
    Cause::new(&guard::BASE_CONFIG_INVALID, head_digests, summary, Location::base(&error.file, error.line))
        .detailing([Phrase::default().quote(&error.message)].into_iter().chain(weaker))
}

fn lowered<T: Ord + Copy>(
    configs: [&Config; 2],
    settings: [Setting<T>; 2],
    spell: fn(T) -> &'static str,
    what: &str,
    name: &str,
) -> Option<Cause> {
    let [before, after] = [&settings[0], &settings[1]].map(|setting| setting.value);
    (after < before).then(|| {
        let summary = Phrase::new(format!("{what} lowered: ")).quote(name).words(format!(
            " {} → {}",
            spell(before),
            spell(after)
        ));
        at_setting(configs, settings.each_ref().map(Some), |location| {
            Cause::new(&guard::GATE_WEAKENED, [name, spell(after)], summary, location)
        })
    })
}

/// Relaxing the baseline profile itself is the policy gate's cause.
fn baseline(configs @ [base, head]: [&Config; 2]) -> Option<Cause> {
    let (before, after) = (&base.baseline.as_ref()?.value, head.baseline.as_ref().map(|name| &name.value));
    let policy = |config: &Config, name: &str| {
        Policy::resolve(&Declared::selecting(Some(name)), Sources::profiles_only(&config.security))
    };
    let gained = after
        .filter(|after| *after != before)
        .map(|after| gains(&policy(base, before), &policy(head, after)))
        .unwrap_or_default();
    let summary = match after {
        None => Phrase::new("Baseline profile removed: ").quote(before),
        Some(_) if gained.is_empty() => return None,
        Some(after) => Phrase::new("Baseline profile loosened: ").quote(before).words(" → ").quote(after),
    };
    let identity = ["baseline_profile".to_owned()].into_iter().chain(gained.iter().map(Gain::identity));
    let cause = at_setting(configs, configs.map(|config| config.baseline.as_ref()), |location| {
        Cause::new(&guard::GATE_WEAKENED, identity, summary, location)
    });
    Some(cause.detailing(gained.iter().map(wording::gain)).under(Some(Switch::Security)))
}

fn self_acceptance(configs @ [base, head]: [&Config; 2]) -> Option<Cause> {
    let allowed = head.self_acceptance.as_ref().filter(|_| base.self_acceptance.is_none())?;
    let summary = Phrase::new("Authors may now accept their own changes");
    Some(at_setting(configs, [None, Some(allowed)], |location| {
        Cause::new(&guard::GATE_WEAKENED, ["acceptance.allow_self"], summary, location)
    }))
}

fn waivers(configs @ [base, head]: [&Config; 2], today: Date) -> Vec<Cause> {
    let mut entries: BTreeMap<_, Vec<&Waiver>> = BTreeMap::new();
    for waiver in
        head.waivers.iter().filter(|new| new.last_day() >= today && !base.waivers.iter().any(|old| old.covers(new)))
    {
        entries.entry((&waiver.rule, &waiver.reason, waiver.expires, waiver.switch)).or_default().push(waiver);
    }
    let cause = |((rule, reason, expires, switch), waivers): ((&String, &String, Option<Date>, _), Vec<&Waiver>)| {
        let mut paths: Vec<&str> = waivers.iter().map(|waiver| waiver.paths.value.as_str()).collect();
        paths.sort_unstable();
        let earlier = base.waivers.iter().find(|old| old.rule == *rule && old.paths == waivers[0].paths);
        let until = expires.map_or("with no expiry".to_owned(), |day| format!("until {day}"));
        let verb = if earlier.is_some() { "Waiver extended: " } else { "Waiver added: " };
        let summary = Phrase::new(verb).quote(rule).words(" for ").quote_all(&paths).words(format!(", {until}"));
        let expiry = expires.map(|day| day.to_string()).unwrap_or_default();
        let identity = [rule.as_str(), &expiry].into_iter().chain(paths);
        let settings = [earlier.map(|old| &old.paths), Some(&waivers[0].paths)];
        at_setting(configs, settings, |location| Cause::new(&guard::WAIVER_ADDED, identity, summary, location))
            .detailing([Phrase::new("Reason: ").quote(reason)])
            .under(switch)
    };
    entries.into_iter().map(cause).collect()
}
