//! Path globs. Every path is absolute, with stand-ins for the home folder and for the project and the folders above it.

use super::{Class, Pattern};

const HOME: &str = "/\u{2}";
/// Deep enough for `../../..` to hold the project.
const PROJECT: &str = "/\u{3}/\u{3}/\u{3}/\u{4}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Root,
    Home,
    Project,
    /// Any folder in the project.
    AnyDepth,
}

/// Splits a path as a shell would write it.
pub fn anchored(text: &str) -> (Anchor, &str) {
    let home = ["~", "$HOME", "${HOME}"].iter().filter_map(|home| text.strip_prefix(home));
    match home.into_iter().find(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => (Anchor::Home, rest),
        None if text.starts_with('/') => (Anchor::Root, text),
        None => (Anchor::Project, text),
    }
}

/// As in `.gitignore`, a pattern with no slash before its end matches at any depth.
pub fn as_gitignore(text: &str) -> Anchor {
    if text.trim_end_matches('/').contains('/') { Anchor::Project } else { Anchor::AnyDepth }
}

/// A file or folder with all that it holds.
pub fn tree(text: &str) -> Pattern {
    let (anchor, rest) = anchored(text.trim());
    with_contents(glob(anchor, rest.strip_suffix("/**").unwrap_or(rest)))
}

pub fn contents(folder: Pattern) -> Pattern {
    folder.literal("/").one(Class::IN_NAME).many(Class::ANY)
}

pub fn with_contents(path: Pattern) -> Pattern {
    path.optionally(contents(Pattern::text("")))
}

pub fn anything() -> Pattern {
    contents(Pattern::text(""))
}

/// `*`, `?` and `[a-z]` stay within a name, and `**` is any number of folders.
pub fn glob(anchor: Anchor, text: &str) -> Pattern {
    let mut start = match anchor {
        Anchor::Root => "",
        Anchor::Home => HOME,
        Anchor::Project | Anchor::AnyDepth => PROJECT,
    };
    let mut names = Vec::from_iter((anchor == Anchor::AnyDepth).then_some("**"));
    for name in crate::git::path::names(text) {
        match name {
            "." => {}
            "**" if names.last() == Some(&"**") => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            ".." if !start.is_empty() && names.is_empty() => start = crate::git::path::parent(start),
            _ => names.push(name),
        }
    }
    let last = names.len().saturating_sub(1);
    names.into_iter().enumerate().fold(Pattern::text(start), |path, (at, name)| match name {
        "**" if at == last => contents(path),
        "**" => with_contents(path),
        "*" => path.literal("/").some(Class::IN_NAME),
        _ => with_name(path.literal("/"), name),
    })
}

fn with_name(mut path: Pattern, mut rest: &str) -> Pattern {
    while let Some(at) = rest.find(['*', '?', '[', '\\']) {
        let (special, after) = (&rest[at..=at], &rest[at + 1..]);
        path = path.literal(&rest[..at]);
        (path, rest) = match (special, bracketed(after)) {
            ("*", _) => (path.many(Class::IN_NAME), after.trim_start_matches('*')),
            ("?", _) => (path.one(Class::IN_NAME), after),
            ("[", Some((class, rest))) => (path.one(class), rest),
            ("\\", _) if after.starts_with(|c: char| c.is_ascii()) => (path.literal(&after[..1]), &after[1..]),
            _ => (path.literal(special), after),
        };
    }
    path.literal(rest)
}

/// The class that `text` lists up to its closing bracket, and what follows.
fn bracketed(text: &str) -> Option<(Class, &str)> {
    let (members, rest) = text.split_at(text.bytes().take(256).position(|byte| byte == b']')?);
    let listed = members.strip_prefix(['!', '^']);
    let (mut class, mut bytes) = (Class::NONE, listed.unwrap_or(members).as_bytes());
    while let Some(&first) = bytes.first() {
        (class, bytes) = match bytes {
            [_, b'-', last, more @ ..] => (class.with(first..=*last), more),
            _ => (class.with([first]), &bytes[1..]),
        };
    }
    Some((if listed.is_some() { Class::IN_NAME.minus(class) } else { Class::IN_NAME.and(class) }, &rest[1..]))
}

/// The action for a path as a shell would write it.
pub fn action(text: &str) -> String {
    match anchored(text) {
        (Anchor::Root, rest) => rest.to_owned(),
        (Anchor::Home, rest) => format!("{HOME}{rest}"),
        (_, rest) => format!("{PROJECT}/{rest}"),
    }
}

/// Undoes [`action`]. Other text stays as it is.
pub fn shown(action: &str) -> String {
    let above = std::iter::successors(Some(PROJECT), |folder| Some(crate::git::path::parent(folder)));
    let starts = above.zip([".", "..", "../..", "../../.."]).chain([(HOME, "~")]);
    let shown = starts.into_iter().find_map(|(start, name)| Some([name, action.strip_prefix(start)?].concat()));
    shown.map_or_else(|| action.to_owned(), |path| path.strip_prefix("./").unwrap_or(&path).to_owned())
}
