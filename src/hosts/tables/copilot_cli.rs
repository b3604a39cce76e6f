//! Copilot's files of hooks, and the repository settings of its command line.

use super::{claude, copilot};
use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::hooks::{Handler, handlers};
use crate::hosts::kinds::lists::{Grammar, NAMES};
use crate::hosts::kinds::review;
use crate::hosts::read::is_hooks_file;
use crate::hosts::scope::{Field, Pair, Scope};
use crate::hosts::table::{Kind, Row};

/// A bare domain means HTTPS.
const URLS: Grammar = Grammar { read: |text, _| copilot::address(text.trim_start_matches("https://")).into(), ..NAMES };

pub const SETTINGS: &[Row] = &[
    Row::new("hooks", Kind::Hooks),
    Row::custom("disableAllHooks", all_hooks_switched, "`false`", "It silences a guard, or lets hooks run again"),
    Row::custom("version", files_switched, "`1`", "Another value gets a file with a guard skipped"),
    Row::restrictions("deniedUrls", &URLS),
    Row::restrictions("disabledMcpServers", &NAMES),
    Row::restrictions("disabledSkills", &NAMES).graded(Severity::Medium),
    Row::new("", Kind::Rows(claude::PLUGINS)),
];

/// In the settings, the switch is for every file.
fn all_hooks_switched(top: &Pair<'_>, findings: &mut Findings) {
    let mut pair = top.at("disableAllHooks");
    for side in [&mut pair.base, &mut pair.head] {
        side.layers.retain(|switch| !is_hooks_file(&switch.document.path));
    }
    claude::all_hooks_switched(top, pair, findings);
}

/// The value for which Copilot skips every hook of this file.
fn reason_to_skip(file: Field<'_>) -> Option<Field<'_>> {
    let own = |key| file.get(key).filter(|_| is_hooks_file(&file.document.path));
    let version = || own("version").filter(|version| version.text().is_some() || version.canonical() != "1");
    let no_list = || file.get("hooks")?.entries().find(|event| !event.is_list() && !review::is_remark(event.key));
    own("disableAllHooks").filter(Field::is_true).or_else(version).or_else(no_list)
}

fn hooks_of<'a>(files: impl IntoIterator<Item = Field<'a>>) -> Vec<Handler<'a>> {
    handlers(&Scope { layers: files.into_iter().collect() }.at("hooks"))
}

/// The guards of a file that is newly skipped, and the hooks of one that no longer is.
fn files_switched(top: &Pair<'_>, findings: &mut Findings) {
    if top.is_same() {
        return;
    }
    let [ran, runs] =
        top.sides().map(|side| hooks_of(side.layers.iter().copied().filter(|file| reason_to_skip(*file).is_none())));
    let is_among = |hook: &Handler<'_>, hooks: &[Handler<'_>]| hooks.iter().any(|other| other.runs_the_same(hook));
    let is_still_run =
        |hook: &Handler<'_>| runs.iter().any(|it| it.runs_the_same(hook) && it.matcher_text() == hook.matcher_text());
    let mut report = |side: &Scope<'_>, rule, words, is_switched: &dyn Fn(&Handler<'_>) -> bool| {
        for (file, reason) in side.layers.iter().filter_map(|file| Some((*file, reason_to_skip(*file)?))) {
            let shown = Vec::from_iter(hooks_of([file]).iter().filter(|hook| is_switched(hook)).map(Handler::shown));
            if !shown.is_empty() {
                let summary = Phrase::default().quote(reason.key).words(words).quote_all(&shown);
                findings.add(rule, reason.into(), summary, [reason.key.to_owned()].into_iter().chain(shown));
            }
        }
    };
    let is_silenced = |hook: &Handler<'_>| hook.is_guard() && is_among(hook, &ran) && !is_still_run(hook);
    report(&top.head, &hosts::GUARD_WEAKENED, " makes Copilot skip this file, with the guard ", &is_silenced);
    let is_revived = |hook: &Handler<'_>| is_among(hook, &runs) && !is_among(hook, &ran);
    report(&top.base, &hosts::CODE_ADDED, " no longer keeps Copilot from running ", &is_revived);
}
