//! Repository paths: strings with `/` between names, and `""` for the top.

use std::borrow::Cow;
use std::fmt::Write;

/// Spells bytes that are not UTF-8 as `\xNN`. A literal `\x` is spelt that way too, so no two paths collide.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes)
        && !bytes.contains(&b'\\')
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(&chunk.valid().replace("\\x", "\\x5cx"));
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text.into()
}

/// A relative path of the operating system's.
pub fn from_native(path: &std::path::Path) -> String {
    path.iter().map(|name| from_bytes(name.as_encoded_bytes())).collect::<Vec<_>>().join("/")
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { [folder, name].concat() } else { [folder, "/", name].concat() }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// `path` and each folder above it, without the top.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path)).filter(|parent| !parent.is_empty()))
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

/// The rest of `path`, if it is `folder` or lies inside it.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// `path` as seen from `root`, climbing with `../` where it lies outside.
pub fn relative<'a>(path: &'a str, root: &str) -> Cow<'a, str> {
    match within(path, root) {
        Some(rest) => rest.into(),
        None => format!("../{}", relative(path, parent(root))).into(),
    }
}

/// Undoes [`relative`].
pub fn absolute(path: &str, root: &str) -> String {
    path.strip_prefix("../").map_or_else(|| join(root, path), |rest| absolute(rest, parent(root)))
}
