//! Hooks: new code that runs by itself, and guards that stop less than they did.

mod approval;
mod guard;
mod handler;

use std::collections::{BTreeMap, BTreeSet};

pub use handler::{Handler, handlers};

use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::{Findings, History, Launch, Purpose};
use crate::hosts::scope::{Pair, Site};

/// The entries of one event that run the same thing, under one matcher or several.
type Hook<'h, 'a> = Vec<&'h Handler<'a>>;

pub fn compare(pair: &Pair<'_>, findings: &mut Findings) {
    findings.expect_a_map(pair);
    let [(base, was_unknown), (head, unknown)] = pair.sides().map(handler::known_and_unknown);
    unknown_hooks(&was_unknown, &unknown, findings);
    if base.iter().all(|handler| handler.invalid_member().is_none()) {
        findings.invalid.extend(head.iter().find_map(Handler::invalid_member).map(|it| (it.key.to_owned(), it.into())));
    }
    let [old, new] = [&base, &head].map(|handlers| {
        let mut hooks: BTreeMap<_, Hook<'_, '_>> = BTreeMap::new();
        handlers.iter().for_each(|handler| hooks.entry((handler.event, &handler.action)).or_default().push(handler));
        hooks
    });
    let mut gone: Vec<&Hook<'_, '_>> =
        old.iter().filter(|(key, _)| !new.contains_key(*key)).map(|(_, it)| it).collect();
    let (kept, mut added): (Vec<_>, Vec<_>) = new.iter().partition(|(key, _)| old.contains_key(*key));
    for (key, hook) in kept {
        findings.launches.push(launch(hook, hook[0].main_field().into(), History::Kept));
        if !pair.is_same() {
            findings.causes.extend(guard::weakenings(&old[key], hook));
            unknown_keys(&old[key], hook, findings);
        }
    }
    added.sort_by_key(|(_, hook)| hook[0].field.location());
    for (_, hook) in added {
        let replaced = predecessor(hook[0], &gone).map(|at| gone.remove(at));
        add(hook, replaced, findings);
    }
    findings.causes.extend(gone.into_iter().filter_map(|hook| guard::removal(hook)));
}

/// The hook that went from the same event and matcher, or else from the same event, with the most similar command.
fn predecessor(new: &Handler<'_>, gone: &[&Hook<'_, '_>]) -> Option<usize> {
    const LIKENESS_OF_AN_EDIT: f64 = 0.9;
    const MAX_CANDIDATES: usize = 64;
    let shown: String = new.shown().chars().take(200).collect();
    let score = |old: &Handler<'_>| {
        let likeness = strsim::sorensen_dice(&shown, &old.shown().chars().take(200).collect::<String>());
        likeness + if old.matcher_text() == new.matcher_text() { 1.0 } else { 0.0 }
    };
    let candidates = gone.iter().enumerate().filter(|(_, old)| old[0].event == new.event).take(MAX_CANDIDATES);
    let best = candidates.map(|(at, old)| (at, score(old[0]))).max_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|(_, score)| *score >= LIKENESS_OF_AN_EDIT).map(|(at, _)| at)
}

fn add(hook: &Hook<'_, '_>, replaced: Option<&Hook<'_, '_>>, findings: &mut Findings) {
    let new = hook[0];
    let site = Site::from(new.main_field()).opposite(replaced.map(|old| old[0].main_field()));
    let verb = if replaced.is_some() { " changed to " } else { findings.telling.added() };
    let summary = Phrase::default().quote(new.event).words(" hook").words(verb);
    let lost = replaced.map(|old| guard::weakenings(old, hook)).unwrap_or_default();
    let replaces_a_guard = replaced.filter(|old| old.iter().any(|handler| handler.is_guard()));
    let details = replaces_a_guard.map(|old| Phrase::new("It replaces the guard ").quote(old[0].shown()));
    let details = match replaced.filter(|old| old[0].shown() == new.shown()) {
        Some(old) => {
            let keys = old[0]
                .action
                .keys()
                .chain(new.action.keys())
                .filter(|key| old[0].action.get(*key) != new.action.get(*key));
            Some(Phrase::new("It differs in ").quote_all(keys.collect::<BTreeSet<_>>()))
        }
        None => details,
    };
    let details = details.into_iter().chain(lost.iter().map(|cause| cause.summary.clone()));
    let parts = |hook: &Hook<'_, '_>| {
        hook[0].action.iter().flat_map(|(key, value)| [key.to_string(), value.clone()]).collect::<Vec<_>>()
    };
    let gain =
        [new.event.to_owned()].into_iter().chain(parts(hook)).chain(replaces_a_guard.into_iter().flat_map(parts));
    let matchers: BTreeSet<String> = hook.iter().map(|handler| handler.matcher_text().to_owned()).collect();
    let gain = gain.chain(matchers).chain(lost.iter().map(|cause| cause.id.to_string()));
    let cause = Findings::cause(&hosts::CODE_ADDED, site.clone(), summary.quote(new.shown()), gain).detailing(details);
    findings.causes.push(cause);
    let but_commands = |handler: &Handler<'_>| {
        let commands = handler.commands().len();
        let mut rest = handler.action.clone();
        rest.retain(|key, _| !["command", "exec", "args"].contains(key) || commands != 1);
        format!("{rest:?}")
    };
    let replaces = replaced.filter(|old| lost.is_empty() && but_commands(old[0]) == but_commands(new));
    let history = History::New { cause: findings.causes.len() - 1, replaces: replaces.map(|old| old[0].launched()) };
    findings.launches.push(launch(hook, site, history));
}

fn launch(hook: &Hook<'_, '_>, site: Site, history: History) -> Launch {
    let purpose = if hook.iter().any(|handler| handler.is_guard()) { Purpose::Guard } else { Purpose::Helper };
    let runner = Phrase::new("the ").quote(hook[0].event).words(" hook");
    Launch { commands: hook[0].launched(), runner, site, purpose, history }
}

fn unknown_keys(old: &Hook<'_, '_>, new: &Hook<'_, '_>, findings: &mut Findings) {
    for field in new.iter().flat_map(|handler| handler.unknown_keys()) {
        let value = field.canonical();
        if old.iter().all(|handler| handler.field.get(field.key).is_none_or(|was| was.canonical() != value)) {
            let summary = Phrase::new("Unknown key ").quote(field.key).words(" in the hook ").quote(new[0].shown());
            findings.add(
                &hosts::NEEDS_REVIEW,
                field.into(),
                summary,
                [new[0].event, &new[0].shown(), field.key, &value],
            );
        }
    }
}

/// A later release may run these, so one that comes, changes or stops guarding is not passed over.
fn unknown_hooks(old: &[Handler<'_>], new: &[Handler<'_>], findings: &mut Findings) {
    let whole =
        |handler: &Handler<'_>| [handler.event, handler.matcher_text(), &handler.field.canonical()].map(str::to_owned);
    let [before, after] = [old, new].map(|side| BTreeSet::from_iter(side.iter().map(whole)));
    let added = Vec::from_iter(new.iter().filter(|handler| !before.contains(&whole(handler))));
    let gone = old.iter().filter(|handler| added.is_empty() && handler.is_guard() && !after.contains(&whole(handler)));
    for (handler, verb) in added
        .iter()
        .map(|it| (*it, " hook has only the unknown "))
        .chain(gone.map(|it| (it, " hook removed, with the unknown ")))
    {
        let keys = Vec::from_iter(handler.unknown_keys().map(|member| member.key));
        if !keys.is_empty() {
            let summary = Phrase::default().quote(handler.event).words(verb).quote_all(keys);
            findings.add(&hosts::NEEDS_REVIEW, handler.field.into(), summary, whole(handler));
        }
    }
}
