//! Whether a script can succeed although one of its commands fails, by following every path through it.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{self, Block};
use crate::syntax::shell::{Command, Word};
use crate::syntax::text::listed;

/// Bounds the blocks that are visited, and how deep functions call each other.
const MAX_VISITS: usize = 100_000;
const MAX_CALLS: usize = 4;

/// From the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escape {
    NeverRuns,
    StatusDropped,
    MayBeSkipped,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Options {
    pub errexit: bool,
    pub pipefail: bool,
    pub noexec: bool,
}

impl Options {
    /// After the arguments of `set`, or of a shell.
    pub fn with<'w>(mut self, arguments: impl IntoIterator<Item = &'w str>) -> Self {
        let mut is_on = true;
        for argument in arguments.into_iter().filter(|argument| !argument.starts_with("--")) {
            let letters = argument.strip_prefix(['-', '+']).unwrap_or_default();
            is_on = if letters.is_empty() { is_on } else { argument.starts_with('-') };
            if letters.contains('e') || argument == "errexit" {
                self.errexit = is_on;
            }
            if argument == "pipefail" {
                self.pipefail = is_on;
            }
            self.noexec |= is_on && (letters.contains('n') || argument == "noexec");
        }
        self
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State<'a> {
    options: Options,
    /// Said of the last command.
    failed: bool,
    has_run: bool,
    /// It was in the last pipe, whose statuses `PIPESTATUS` holds.
    has_just_run: bool,
    has_exited: bool,
    /// It has left only its function.
    has_returned: bool,
    /// The variable that remembers the failure.
    holder: Option<&'a str>,
}

type States<'a> = BTreeSet<State<'a>>;

struct Paths<'a> {
    commands: &'a [Command],
    failing: usize,
    functions: BTreeMap<&'a str, &'a Block<'a>>,
    visits: usize,
    calls: usize,
}

/// How the script can succeed, given that `commands[failing]` fails if it runs. Also returns the effort.
pub fn escapes(text: &str, commands: &[Command], failing: usize, options: Options) -> (BTreeSet<Escape>, usize) {
    let script = blocks::parse(text, commands);
    let mut paths = Paths { commands, failing, functions: BTreeMap::new(), visits: 0, calls: 0 };
    let ends = paths.through(&script, State { options, ..State::default() }, false);
    let passes = ends.iter().filter(|end| !end.failed);
    let found = passes.map(|end| if end.has_run { Escape::StatusDropped } else { Escape::MayBeSkipped });
    let never = (!ends.iter().any(|end| end.has_run)).then_some(Escape::NeverRuns);
    let unknown = (paths.visits > MAX_VISITS).then_some(Escape::StatusDropped);
    (found.chain(never).chain(unknown).collect(), paths.visits + commands.len())
}

impl<'a> Paths<'a> {
    fn after(&mut self, states: States<'a>, block: &'a Block<'a>, is_tested: bool) -> States<'a> {
        states.into_iter().flat_map(|state| self.through(block, state, is_tested)).collect()
    }

    /// A failure that `is_tested`, as by `if` or `||`, does not end the script.
    fn through(&mut self, block: &'a Block<'a>, start: State<'a>, is_tested: bool) -> States<'a> {
        self.visits += 1;
        if start.has_exited || start.options.noexec || self.visits > MAX_VISITS {
            return [start].into();
        }
        let with_status = |state: State<'a>, failed| if state.has_exited { state } else { State { failed, ..state } };
        let ends: States<'a> = match block {
            Block::Command(at) => self.command(*at, start, is_tested),
            Block::List(blocks) => blocks.iter().fold([start].into(), |all, next| self.after(all, next, is_tested)),
            Block::Optional(blocks) => blocks
                .iter()
                .fold([with_status(start, false)].into(), |all, next| &all | &self.after(all.clone(), next, is_tested)),
            Block::Chain(first, rest) => {
                let mut states = self.through(first, start, true);
                for (at, (on_failure, next)) in rest.iter().enumerate() {
                    let (going, passed): (States<'a>, _) = states.into_iter().partition(|it| it.failed == *on_failure);
                    states = &passed | &self.after(going, next, is_tested || at + 1 < rest.len());
                }
                states
            }
            Block::Pipe(parts) => parts.iter().fold([with_status(start, false)].into(), |all, part| {
                let ends = self.apart(part, start, is_tested);
                let joined = |before: State<'a>, end: &State<'a>| State {
                    failed: end.failed || (before.failed && start.options.pipefail),
                    has_run: before.has_run || end.has_run,
                    has_just_run: (before.has_run || end.has_run) && !start.has_run,
                    ..start
                };
                all.into_iter().flat_map(|before| ends.iter().map(move |end| joined(before, end))).collect()
            }),
            Block::Not(inner) => {
                self.through(inner, start, true).into_iter().map(|end| with_status(end, !end.failed)).collect()
            }
            Block::Background(inner) => {
                self.apart(inner, start, true).into_iter().map(|end| with_status(end, false)).collect()
            }
            Block::Subshell(inner) => self.apart(inner, start, is_tested),
            Block::If(parts) => {
                let [test, then, otherwise] = &**parts;
                let tested = self.through(test, start, true).into_iter();
                let branch = |end: State<'a>| (if end.failed { otherwise } else { then }, with_status(end, false));
                tested.map(branch).flat_map(|(block, state)| self.through(block, state, is_tested)).collect()
            }
            Block::Function(name, body) => {
                self.functions.insert(name, body);
                [with_status(start, false)].into()
            }
        };
        let can_end = !is_tested && matches!(block, Block::Command(_) | Block::Pipe(_) | Block::Subshell(_));
        let exits = |end: &State<'a>| end.has_exited || (can_end && end.failed && end.options.errexit);
        ends.into_iter().map(|end| State { has_exited: exits(&end), ..end }).collect()
    }

    /// In a shell of its own.
    fn apart(&mut self, block: &'a Block<'a>, start: State<'a>, is_tested: bool) -> States<'a> {
        let ends = self.through(block, start, is_tested).into_iter();
        ends.map(|end| State { failed: end.failed, has_run: end.has_run, ..start }).collect()
    }

    fn command(&mut self, at: usize, start: State<'a>, is_tested: bool) -> States<'a> {
        let command = &self.commands[at];
        let words: Vec<&str> = command.words.iter().map(|word| &word.text[..]).collect();
        if let Some(body) = words.first().and_then(|name| self.functions.get(name).copied())
            && self.calls < MAX_CALLS
        {
            self.calls += 1;
            let ends = self.through(body, start, is_tested);
            self.calls -= 1;
            let resumed =
                |end: State<'a>| State { has_exited: end.has_exited && !end.has_returned, has_returned: false, ..end };
            return ends.into_iter().map(resumed).collect();
        }
        let has_returned = matches!(words[..], ["return", ..]);
        let has_exited = has_returned || matches!(words[..], ["exit", ..] | ["exec", _, ..]);
        let mut end = State { has_exited, has_returned, has_just_run: at == self.failing, ..start };
        let failed = match words[..] {
            _ if at == self.failing => {
                end.has_run = true;
                Some(true)
            }
            ["exit" | "return"] => Some(start.failed),
            ["exit" | "return", status, ..] => start.number(status).map(|status| status % 256 != 0),
            ["set", ref arguments @ ..] => {
                end.options = start.options.with(arguments.iter().copied());
                Some(false)
            }
            // Whatever happens later, such a trap has the last word.
            ["trap", action, ref signals @ ..]
                if action.contains("exit 0") && signals.iter().any(|it| listed("EXIT ERR 0", it)) =>
            {
                return [State { failed: false, has_run: true, has_exited: true, ..start }].into();
            }
            ["[" | "[[" | "test", left, operator, right] | ["[" | "[[", left, operator, right, "]" | "]]"] => {
                start.compares(left, operator, right).map(|holds| !holds)
            }
            [] | ["local" | "export", ..] => {
                for (name, value) in command.every_word().filter_map(Word::assignment) {
                    let is_failure = start.has_run && start.number(value).is_some_and(|status| status != 0);
                    let kept = end.holder.filter(|holder| *holder != name);
                    end.holder = kept.or(is_failure.then_some(name));
                }
                command.every_word().all(|word| word.inner.is_empty()).then_some(false)
            }
            [program, ..] => listed("false true : echo printf", program).then_some(program == "false"),
        };
        [false, true]
            .into_iter()
            .filter(|it| failed.is_none_or(|known| known == *it))
            .map(|failed| State { failed, ..end })
            .collect()
    }
}

impl State<'_> {
    /// A failure counts as status 1.
    fn number(&self, word: &str) -> Option<i64> {
        let Some(variable) = word.strip_prefix('$') else { return word.parse().ok() };
        match variable.trim_start_matches('{').split([':', '}']).next()? {
            "?" => Some(self.failed.into()),
            "PIPESTATUS[0]" => self.has_just_run.then_some(1),
            name => (self.holder == Some(name)).then_some(1),
        }
    }

    fn compares(&self, left: &str, operator: &str, right: &str) -> Option<bool> {
        let order = self.number(left)?.cmp(&self.number(right)?);
        Some(match operator {
            "-eq" | "=" | "==" => order.is_eq(),
            "-ne" | "!=" => order.is_ne(),
            "-gt" => order.is_gt(),
            "-ge" => order.is_ge(),
            "-lt" => order.is_lt(),
            "-le" => order.is_le(),
            _ => return None,
        })
    }
}
