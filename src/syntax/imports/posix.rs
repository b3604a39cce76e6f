//! POSIX shell: `source`, scripts that are run, and the usual ways in which a script finds its own folder.

use rustc_hash::FxHashMap;

use super::place::Place;
use super::{Found, Language, Relation};
use crate::syntax::shell::{self, Command, Word};
use crate::syntax::text::split_name;

const DECLARERS: [&str; 5] = ["export", "local", "readonly", "declare", "typeset"];
/// They run the command that follows.
const WRAPPERS: [&str; 11] =
    ["exec", "env", "command", "sudo", "nohup", "time", "timeout", "nice", "npx", "bunx", "xargs"];
const PRINTERS: [&str; 2] = ["echo", "printf"];

pub(super) fn read(text: &str, found: &mut Found) {
    let commands = shell::parse(text);
    let mut script = Script { text, file: found.file(), variables: FxHashMap::default(), entered: None };
    for command in shell::flatten(&commands) {
        script.assign(command, found);
        script.run(command, found);
    }
}

struct Script<'a> {
    text: &'a str,
    file: Place,
    variables: FxHashMap<&'a str, Place>,
    /// The folder of the last `cd`.
    entered: Option<Place>,
}

impl<'a> Script<'a> {
    fn assign(&mut self, command: &'a Command, found: &mut Found) {
        let declares = command.program().is_some_and(|program| DECLARERS.contains(&program));
        for word in command.assignments.iter().chain(command.words.iter().filter(|_| declares)) {
            let Some((name, value)) = word.assignment() else { continue };
            let place = self.expand(value, &word.inner);
            self.refer(word, value, place.as_ref(), found);
            match place {
                Some(place) => drop(self.variables.insert(name, place)),
                None => drop(self.variables.remove(name)),
            }
        }
    }

    fn run(&mut self, command: &Command, found: &mut Found) {
        let words = unwrapped(command);
        let Some((program, arguments)) = words.split_first() else { return };
        let target = match program.file_name() {
            "cd" => return self.enter(command, arguments),
            "source" | "." => arguments.first().map(|word| (word, Relation::Source)),
            name if Language::of_interpreter(name).is_some() || name.starts_with('$') && !arguments.is_empty() => {
                let is_script = |word: &&Word| self.place(word).is_some_and(|place| is_script(&place));
                let candidates = words.iter().take_while(|word| !matches!(word.text.as_str(), "-c" | "-m" | "--eval"));
                candidates.into_iter().find(is_script).map(|word| (word, Relation::Execution))
            }
            _ => Some((program, Relation::Execution))
                .filter(|_| self.place(program).is_some_and(|place| place.text().contains('/'))),
        };
        if let Some((word, relation)) = target
            && let Some(place) = self.place(word)
        {
            found.add(word.span.start, relation, &word.text, &self.in_entered_folder(place));
        }
        let is_read = |redirect: &&shell::Redirect| redirect.kind == shell::RedirectKind::Read;
        let read = command.redirects.iter().filter(is_read).map(|redirect| &redirect.target);
        for word in arguments.iter().filter(|_| !PRINTERS.contains(&program.file_name())).chain(read) {
            if target.is_none_or(|(target, _)| target.span != word.span) {
                self.refer(word, &word.text, self.place(word).as_ref(), found);
            }
        }
    }

    /// A `cd` inside a group or a substitution ends with it.
    fn enter(&mut self, command: &Command, arguments: &[Word]) {
        let before = self.text.get(..command.span.start).unwrap_or_default().trim_end_matches([' ', '\t']);
        if !command.is_nested && (before.is_empty() || before.ends_with(['\n', ';'])) {
            let folder = self.operand(arguments).map(|place| self.in_entered_folder(place));
            self.entered = folder.filter(|folder| matches!(folder, Place::Known(_)));
        }
    }

    fn in_entered_folder(&self, place: Place) -> Place {
        let is_relative = !place.is_anchored() && !place.text().starts_with(['/', '~']);
        self.entered.clone().filter(|_| is_relative).and_then(|folder| folder.join(place.text())).unwrap_or(place)
    }

    fn refer(&self, word: &Word, written: &str, place: Option<&Place>, found: &mut Found) {
        if let Some(place) = place.filter(|place| place.is_anchored() && place.names_a_file() && written.contains('/'))
        {
            found.add(word.span.start, Relation::Reference, written, place);
        }
    }

    fn place(&self, word: &Word) -> Option<Place> {
        self.expand(&word.text, &word.inner)
    }

    fn operand(&self, arguments: &[Word]) -> Option<Place> {
        self.place(arguments.iter().find(|word| !word.text.starts_with('-'))?)
    }

    /// A word that is literal, but for one variable or substitution at its start.
    fn expand(&self, text: &str, inner: &[Command]) -> Option<Place> {
        let (start, rest) = if text.starts_with("$(") || text.starts_with('`') {
            (self.output(inner)?, &text[text.rfind([')', '`'])? + 1..])
        } else if let Some(braced) = text.strip_prefix("${") {
            let (parameter, rest) = braced.rsplit_once('}').filter(|(parameter, _)| !parameter.contains("}/"))?;
            (self.parameter(parameter, inner), rest)
        } else if let Some(bare) = text.strip_prefix('$') {
            let (name, rest) = split_name(bare);
            (self.variable(name), rest)
        } else {
            (Place::Text(String::new()), text)
        };
        if rest.contains(['$', '`', '*', '?', '\n']) { None } else { start.append(rest) }
    }

    fn parameter(&self, parameter: &str, inner: &[Command]) -> Place {
        let (name, operation) = split_name(parameter);
        let place = self.variable(name);
        match operation.trim_start_matches("[0]") {
            "%/*" | ":h" | ":a:h" | ":A:h" => place.parent(),
            _ if place == Place::SOMEWHERE => self.output(inner).unwrap_or(place),
            _ => place,
        }
    }

    fn variable(&self, name: &str) -> Place {
        match name {
            "0" | "BASH_SOURCE" => self.file.clone(),
            "HOME" | "TMPDIR" => Place::Text("/".into()),
            _ => self.variables.get(name).cloned().unwrap_or(Place::SOMEWHERE),
        }
    }

    /// The path that a substitution prints.
    fn output(&self, commands: &[Command]) -> Option<Place> {
        let mut place = None;
        for command in commands {
            let arguments = command.words.get(1..).unwrap_or_default();
            place = match command.program()? {
                "dirname" => Some(self.operand(arguments)?.parent()),
                "cd" | "realpath" | "readlink" => match (place, self.operand(arguments)?) {
                    (Some(folder), Place::Text(name)) => Place::join(folder, &name),
                    (_, place) => Some(place),
                },
                "pwd" | "git" => return place.or(Some(Place::SOMEWHERE)),
                _ => return place,
            };
        }
        place
    }
}

/// The program and its arguments, without `env`, `exec` and their like before it.
pub fn unwrapped(command: &Command) -> &[Word] {
    let is_wrapped = command.program().is_some_and(|program| WRAPPERS.contains(&program));
    let is_lead = |word: &&Word| {
        WRAPPERS.contains(&word.file_name())
            || word.text.starts_with('-')
            || word.text.trim_end_matches(['s', 'm']).parse::<f32>().is_ok()
            || word.assignment().is_some()
    };
    &command.words[command.words.iter().take_while(|word| is_wrapped && is_lead(word)).count()..]
}

fn is_script(place: &Place) -> bool {
    Language::of_path(place.text()).is_some() || place.text().contains('/') && !place.text().contains(['=', ' '])
}
