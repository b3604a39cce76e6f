//! PowerShell and batch files, a statement at a time.

use rustc_hash::FxHashMap;

use super::place::Place;
use super::{Found, Language, Relation};

/// The most words of a statement that are read, which bounds the stack.
const MAX_WORDS: usize = 64;
const OWN_FILE: [&str; 3] = ["pscommandpath", "myinvocation.mycommand.path", "myinvocation.mycommand.definition"];
const PRINTERS: [&str; 6] = ["echo", "rem", "write-host", "write-output", "write-error", "write-warning"];

pub(super) fn read(language: Language, text: &str, found: &mut Found) {
    let mut script = Script { language, file: found.file(), variables: FxHashMap::default() };
    let mut closer: Option<&str> = None;
    let mut offset = 0;
    for whole in text.split_inclusive('\n') {
        let line = match closer {
            Some(end) => whole.split_once(end).map(|(_, rest)| rest),
            None => Some(whole),
        };
        if let Some(line) = line.map(str::trim).filter(|line| !line.starts_with("::")) {
            closer = opened(line).filter(|_| language == Language::PowerShell);
            for statement in script.words(line).split(|word| matches!(*word, ";" | "{" | "}" | "|" | "&")) {
                script.statement(&statement[..statement.len().min(MAX_WORDS)], offset, found);
            }
        }
        offset += whole.len();
    }
}

/// What closes the block comment or here-string that the line leaves open.
fn opened(line: &str) -> Option<&'static str> {
    let in_comment = line.rsplit_once("<#").is_some_and(|(_, comment)| !comment.contains("#>"));
    [(in_comment, "#>"), (line.ends_with("@\""), "\"@"), (line.ends_with("@'"), "'@")]
        .into_iter()
        .find_map(|(is_open, closer)| is_open.then_some(closer))
}

struct Script {
    language: Language,
    file: Place,
    /// By their names in lower case.
    variables: FxHashMap<String, Place>,
}

impl Script {
    /// Words without their quotes, and each bracket or operator alone.
    fn words<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let is_batch = self.language == Language::Batch;
        let (quotes, marks) = if is_batch { ("\"", "()&|") } else { ("\"'", "(){};&|=,") };
        let (mut words, mut rest) = (Vec::new(), line.trim_start_matches('@'));
        while let Some(first) = rest.chars().next() {
            let word;
            (word, rest) = match first {
                '<' if !is_batch && rest.starts_with("<#") => ("", rest.split_once("#>").map_or("", |(_, rest)| rest)),
                '#' if !is_batch => break,
                _ if quotes.contains(first) => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
                _ if marks.contains(first) => rest.split_at(1),
                _ => rest.split_at(rest.find(|c: char| c.is_whitespace() || marks.contains(c)).unwrap_or(rest.len())),
            };
            words.extend((!word.is_empty()).then_some(word));
            rest = rest.trim_start();
        }
        words
    }

    fn statement(&mut self, words: &[&str], offset: usize, found: &mut Found) {
        let first = words.first().map(|word| word.to_ascii_lowercase()).unwrap_or_default();
        let (relation, mut rest) = match (first.as_str(), words) {
            (program, _) if PRINTERS.contains(&program) => return,
            ("set", [_, assignment]) => {
                let Some((name, value)) = assignment.split_once('=') else { return };
                return self.assign(name, &[value.trim_matches('"')], offset, found);
            }
            (_, [name, "=", value @ ..]) => return self.assign(name.trim_start_matches('$'), value, offset, found),
            (".", [_, rest @ ..]) => (Relation::Source, rest),
            ("import-module" | "using", [_, rest @ ..]) => (Relation::Import, rest),
            _ => (Relation::Execution, words),
        };
        let mut relation = Some(relation);
        // Only the first word runs by its bare name; any other needs `call`, an interpreter or a path.
        let mut may_be_bare = true;
        while let [word, ..] = *rest {
            let before = rest;
            let place = self.value(&mut rest);
            let written = before[..before.len() - rest.len()].join(" ");
            let is_script = |place: &Place| Language::of_path(place.text()).is_some();
            match place {
                Some(place) if is_script(&place) && (may_be_bare || place.is_anchored()) => {
                    found.add(offset, relation.take().unwrap_or(Relation::Reference), &written, &place);
                }
                Some(place) if place.is_anchored() && place.names_a_file() => {
                    found.add(offset, Relation::Reference, &written, &place);
                }
                _ => {}
            }
            let is_launcher = ["call", "start", "module"].iter().any(|name| word.eq_ignore_ascii_case(name));
            may_be_bare = is_launcher
                || Language::of_interpreter(word).is_some()
                || word.eq_ignore_ascii_case("-file")
                || may_be_bare && word.starts_with(['-', '/']);
        }
    }

    fn assign(&mut self, name: &str, value: &[&str], offset: usize, found: &mut Found) {
        let name = name.to_ascii_lowercase();
        let place = self.value(&mut { value });
        if let Some(place) = place.as_ref().filter(|place| place.is_anchored() && place.names_a_file()) {
            found.add(offset, Relation::Reference, &value.join(" "), place);
        }
        match place {
            Some(place) => drop(self.variables.insert(name, place)),
            None => drop(self.variables.remove(&name)),
        }
    }

    /// Uses up at least one word.
    fn value(&self, rest: &mut &[&str]) -> Option<Place> {
        let word = *rest.split_off_first()?;
        let command = word.to_ascii_lowercase();
        if word == "(" {
            let place = self.value(rest);
            *rest = rest.strip_prefix(&[")"]).unwrap_or(rest);
            return place;
        }
        if !matches!(command.as_str(), "join-path" | "split-path" | "resolve-path") {
            return self.expand(word);
        }
        let mut operands = Vec::new();
        while let [next, tail @ ..] = *rest
            && *next != ")"
        {
            if next.starts_with('-') { *rest = tail } else { operands.push(self.value(rest)?) }
        }
        let place = operands.into_iter().map(Some).reduce(|folder, name| folder?.join(name?.text()))??;
        Some(if command == "split-path" { place.parent() } else { place })
    }

    /// A word that is literal, but for one variable at its start.
    fn expand(&self, word: &str) -> Option<Place> {
        let lower = word.to_ascii_lowercase();
        let (start, rest) = if lower.starts_with("%~dp0") {
            (self.file.clone().parent().append("/")?, &word[5..])
        } else if let Some(variable) = word.strip_prefix(['%', '!']) {
            variable.split_once(['%', '!']).map(|(name, rest)| (self.variable(name), rest))?
        } else if let Some(variable) = word.strip_prefix('$') {
            let (name, rest) = variable.split_at(variable.find(['/', '\\']).unwrap_or(variable.len()));
            (self.variable(name.trim_matches(['$', '(', ')', '{', '}'])), rest)
        } else {
            (Place::Text(String::new()), word)
        };
        if rest.contains(['$', '%', '*']) { None } else { start.append(&rest.replace('\\', "/")) }
    }

    fn variable(&self, name: &str) -> Place {
        match name.to_ascii_lowercase().as_str() {
            "psscriptroot" => self.file.clone().parent(),
            name if OWN_FILE.contains(&name) => self.file.clone(),
            name => self.variables.get(name).cloned().unwrap_or(Place::SOMEWHERE),
        }
    }
}
