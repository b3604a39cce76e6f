//! The ways in which JavaScript and Python build a path: joins, parents, sums, templates and variables.

use rustc_hash::FxHashMap;

use super::place::Place;
use super::tokens::Token::{self, Mark, Name, Template, Text};
use super::tokens::{self, Tokens};
use super::{Found, Language, Relation};

/// The most tokens in one expression, which bounds the stack and keeps the whole linear.
const MAX_TOKENS: usize = 96;
const OWN_FILE: [&str; 2] = ["__filename", "__file__"];
const JOINERS: [&str; 6] = ["join", "resolve", "Path", "PurePath", "joinpath", "joinPath"];
/// They give the path that they are given.
const CONVERTERS: [&str; 12] = [
    "abspath",
    "absolute",
    "as_posix",
    "fileURLToPath",
    "fromFileUrl",
    "fspath",
    "normalize",
    "normpath",
    "pathToFileURL",
    "realpath",
    "str",
    "toString",
];
const SPAWNERS: [&str; 14] = [
    "exec",
    "execSync",
    "execFile",
    "execFileSync",
    "spawn",
    "spawnSync",
    "fork",
    "run",
    "run_path",
    "call",
    "check_call",
    "check_output",
    "Popen",
    "system",
];

/// A script's tokens, and the paths that its variables hold so far.
pub(super) struct Code<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    file: Place,
    variables: FxHashMap<&'a str, Place>,
}

impl<'a> Code<'a> {
    pub(super) fn new(language: Language, text: &'a str, found: &Found) -> Self {
        Self { text, tokens: tokens::read(language, text), file: found.file(), variables: FxHashMap::default() }
    }

    pub(super) fn from(&self, at: usize) -> &[Token<'a>] {
        self.tokens.all.get(at..).unwrap_or_default()
    }

    pub(super) fn before(&self, at: usize) -> Option<Token<'a>> {
        self.tokens.all.get(at.checked_sub(1)?).copied()
    }

    pub(super) fn offset(&self, at: usize) -> usize {
        self.tokens.spans.get(at).map_or(0, |span| span.0)
    }

    pub(super) fn source(&self, at: usize, length: usize) -> &'a str {
        let end = self.tokens.spans.get(at + length - 1).map_or(0, |span| span.1);
        self.text.get(self.offset(at)..end).unwrap_or_default()
    }

    /// The path that the tokens from `at` spell, and how many they are.
    pub(super) fn path(&self, at: usize) -> Option<(Place, usize)> {
        let all = self.from(at);
        let window = &all[..all.len().min(MAX_TOKENS)];
        let mut rest = window;
        Some((self.sum(&mut rest)?, window.len() - rest.len()))
    }

    /// Takes in what both languages share: an assignment, a command that is run, a path. Gives the tokens used.
    pub(super) fn step(&mut self, at: usize, found: &mut Found) -> usize {
        match *self.from(at) {
            _ if self.before(at) == Some(Mark(b'.')) && !matches!(self.from(at), [_, Mark(b'('), ..]) => {}
            [Name(name), Mark(b'='), next, ..] if next != Mark(b'=') && next != Mark(b'>') => {
                match self.path(at + 2).filter(|(place, _)| *place != Place::SOMEWHERE) {
                    Some((place, _)) => drop(self.variables.insert(name, place)),
                    None => drop(self.variables.remove(name)),
                }
            }
            [Name(name), Mark(b'('), ..] if SPAWNERS.contains(&name) => self.command(at + 2, found),
            [Name(_) | Template(_), ..] => {
                let is_built = |(place, length): &(Place, usize)| {
                    place.is_anchored() && (*length > 1 || matches!(self.from(at), [Template(_), ..]))
                };
                if let Some((place, length)) = self.path(at).filter(|path| is_built(path) && path.0.names_a_file()) {
                    found.add(self.offset(at), Relation::Reference, self.source(at, length), &place);
                    return length;
                }
            }
            _ => {}
        }
        1
    }

    /// The scripts that the literal arguments of a call such as `spawn` name.
    fn command(&self, at: usize, found: &mut Found) {
        let arguments = self.from(at).iter().take(MAX_TOKENS);
        for token in arguments.take_while(|token| !matches!(token, Mark(b'(' | b')' | b'/' | b'+'))) {
            let (Text(text) | Template(text)) = token else { continue };
            for word in text.split_whitespace().filter(|word| Language::of_path(word).is_some()) {
                if !word.contains(['{', '*']) {
                    found.add(self.offset(at), Relation::Execution, word, &Place::Text(word.into()));
                }
            }
        }
    }

    fn sum(&self, rest: &mut &[Token]) -> Option<Place> {
        let mut place = self.chain(rest)?;
        while let [Mark(operator @ (b'+' | b'/')), tail @ ..] = *rest {
            *rest = tail;
            let Place::Text(text) = self.chain(rest)? else { return None };
            place = if *operator == b'+' { place.append(&text)? } else { place.join(&text)? };
        }
        // A fallback, as in `process.env.ROOT || __dirname`, says more than the unknown before it.
        if let [Mark(b'|'), Mark(b'|'), tail @ ..] | [Mark(b'?'), Mark(b'?'), tail @ ..] | [Name("or"), tail @ ..] =
            *rest
        {
            *rest = tail;
            let fallback = self.sum(rest)?;
            return Some(if place == Place::SOMEWHERE { fallback } else { place });
        }
        Some(place)
    }

    /// A value with the members and calls that follow it.
    fn chain(&self, rest: &mut &[Token]) -> Option<Place> {
        let mut place = self.value(rest)?;
        loop {
            (place, *rest) = match *rest {
                [Mark(b'.'), Name(name), Mark(b'('), tail @ ..] => {
                    *rest = tail;
                    let receiver = (place != Place::SOMEWHERE).then_some(place);
                    (self.call(name, receiver, rest)?, *rest)
                }
                [Mark(b'.'), Name("parents"), Mark(b'['), Name(count), Mark(b']'), tail @ ..] => {
                    ((0..=count.parse::<u8>().ok()?).fold(place, |place, _| place.parent()), tail)
                }
                [Mark(b'.'), Name("parent"), tail @ ..] => (place.parent(), tail),
                [Mark(b'.'), Name("href" | "pathname"), tail @ ..] => (place, tail),
                [Mark(b'.'), Name(_), tail @ ..] | [Mark(b'['), _, Mark(b']'), tail @ ..] => (Place::SOMEWHERE, tail),
                _ => return Some(place),
            };
        }
    }

    fn value(&self, rest: &mut &[Token]) -> Option<Place> {
        let place;
        (place, *rest) = match *rest {
            [Text(text), tail @ ..] => (Place::Text(String::new()).append(text)?, tail),
            [Template(text), tail @ ..] => (self.template(text)?, tail),
            [Name("import"), Mark(b'.'), Name("meta"), Mark(b'.'), Name(member), tail @ ..] => {
                (if member.starts_with("dir") { self.file.clone().parent() } else { self.file.clone() }, tail)
            }
            [Name("new"), Name(name), Mark(b'('), tail @ ..] | [Name(name), Mark(b'('), tail @ ..] => {
                *rest = tail;
                return self.call(name, None, rest);
            }
            [Mark(b'('), tail @ ..] => {
                *rest = tail;
                return self.call("str", None, rest);
            }
            [Name(name), tail @ ..] => (self.variable(name), tail),
            _ => return None,
        };
        Some(place)
    }

    fn variable(&self, name: &str) -> Place {
        match name {
            "__dirname" => self.file.clone().parent(),
            _ if OWN_FILE.contains(&name) => self.file.clone(),
            _ => self.variables.get(name).cloned().unwrap_or(Place::SOMEWHERE),
        }
    }

    /// Text with at most one hole, at its start.
    fn template(&self, text: &str) -> Option<Place> {
        let (start, rest) = match text.strip_prefix("${").or_else(|| text.strip_prefix('{')) {
            Some(hole) => hole.split_once('}').map(|(name, rest)| (self.variable(name.trim()), rest))?,
            None => (Place::Text(String::new()), text),
        };
        let is_path = !rest.contains(['{', '\n']) && (!start.is_anchored() || rest.starts_with('/'));
        is_path.then(|| start.append(rest))?
    }

    fn call(&self, name: &str, receiver: Option<Place>, rest: &mut &[Token]) -> Option<Place> {
        let mut arguments = Vec::from_iter(receiver);
        loop {
            match *rest {
                [Mark(b')'), tail @ ..] => break *rest = tail,
                [Mark(b','), tail @ ..] => *rest = tail,
                _ => arguments.push(self.sum(rest)?),
            }
        }
        let joined = |first: Place, others: &[Place]| {
            others.iter().try_fold(first, |place, name| if name.is_anchored() { None } else { place.join(name.text()) })
        };
        match (name, arguments.as_slice()) {
            ("dirname", [path]) => Some(path.clone().parent()),
            ("URL", [name, file]) | ("with_name", [file, name]) => {
                joined(file.clone().parent(), std::slice::from_ref(name))
            }
            (_, [first, others @ ..]) if JOINERS.contains(&name) => joined(first.clone(), others),
            (_, [path]) if CONVERTERS.contains(&name) => Some(path.clone()),
            // Only the file system knows these, and they are not in the repository.
            ("home" | "homedir" | "tmpdir" | "gettempdir" | "expanduser", _) => Some(Place::Text("/".into())),
            _ => Some(Place::SOMEWHERE),
        }
    }
}
