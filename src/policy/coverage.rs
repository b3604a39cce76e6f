//! What list values mean: which destinations an entry approves, and which text a ban catches.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use url::{Host, Url};

use super::Policy;
use crate::config::Property;

/// Beyond this many pairs of bans, every removal counts.
const MAX_COMPARISONS: usize = 1_000_000;

struct Destination {
    host: String,
    /// Without trailing slashes.
    path: String,
    is_domain: bool,
}

impl Destination {
    /// `s3://bucket` switches no check on, but it does name a place.
    fn with_any_scheme(entry: &str) -> Option<Self> {
        match entry.split_once("://") {
            Some((scheme, rest)) if scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+') => {
                Self::parse(&format!("//{rest}"))
            }
            _ => Self::parse(entry),
        }
    }

    /// `None` for an entry that approves nothing: one that is not a URL, or a bare word.
    fn parse(entry: &str) -> Option<Self> {
        let entry = entry.trim_end_matches([')', ',', '.', ';', ':', '!', '?']);
        let has_prefix =
            |prefix: &&str| entry.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let prefix = ["https://", "http://", "//", "\\\\"].into_iter().find(has_prefix);
        let url = Url::parse(&format!("https://{}", &entry[prefix.map_or(0, str::len)..])).ok()?;
        let host = url.host_str()?.to_owned();
        let is_domain = matches!(url.host()?, Host::Domain(name) if name.contains('.'));
        let path = url.path().trim_end_matches('/').to_owned();
        (prefix.is_some() || host.contains('.')).then_some(Self { host, path, is_domain })
    }
}

pub(super) fn has_usable_destination(entries: &[Arc<str>]) -> bool {
    entries.iter().any(|entry| Destination::parse(entry).is_some())
}

/// Approved destinations: by host, the paths that are approved on it.
pub struct Allowlist(FxHashMap<String, Vec<String>>);

impl Allowlist {
    fn new<'a>(entries: impl IntoIterator<Item = &'a Arc<str>>) -> Self {
        let mut paths: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for Destination { host, path, .. } in
            entries.into_iter().filter_map(|entry| Destination::with_any_scheme(entry))
        {
            paths.entry(host).or_default().push(path);
        }
        Self(paths)
    }

    pub fn approves(&self, url: &str) -> bool {
        Destination::parse(url).is_some_and(|destination| self.covers(&destination))
    }

    fn covers(&self, new: &Destination) -> bool {
        let on_path = |approved: &String| {
            new.path.strip_prefix(approved).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let mut parents = new
            .host
            .match_indices('.')
            .map(|(dot, _)| &new.host[dot + 1..])
            .filter(|parent| new.is_domain && parent.contains('.'));
        self.0.get(&new.host).is_some_and(|paths| paths.iter().any(on_path))
            || parents.any(|parent| self.0.get(parent).is_some_and(|paths| paths.iter().any(String::is_empty)))
    }
}

impl Policy {
    /// `None` where destinations are not checked. An invalid list is in force, and approves nothing.
    pub fn allowlist(&self, list: Property) -> Option<Allowlist> {
        let is_in_force = has_usable_destination(self.list(list)) || self.invalid_destinations.contains(&list);
        is_in_force.then(|| Allowlist::new(self.list(list)))
    }
}

/// Keeps the `added` destinations that let through something which `approved` did not.
pub(super) fn keep_unapproved(added: &mut Vec<Arc<str>>, approved: &[Arc<str>]) {
    if added.is_empty() || approved.is_empty() {
        return;
    }
    let allowlist = Allowlist::new(approved);
    // No one can say that a wildcard or a misspelt host lets nothing through. A bare word names no host at all.
    let is_unclear = |entry: &str| {
        !entry.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
            && !approved.iter().any(|old| old.eq_ignore_ascii_case(entry))
    };
    added.retain(|entry| {
        Destination::with_any_scheme(entry).map_or_else(|| is_unclear(entry), |new| !allowlist.covers(&new))
    });
}

/// Keeps the `removed` bans that none of the `remaining` ones makes up for.
pub(super) fn keep_unbanned(property: Property, removed: &mut Vec<Arc<str>>, remaining: &[Arc<str>]) {
    if removed.is_empty() || removed.len() * remaining.len() > MAX_COMPARISONS {
        return;
    }
    let is_command = property == Property::DisallowedCommands;
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || (is_command && c == '-');
    let folded = |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let bans: Vec<String> = remaining.iter().map(|ban| folded(ban)).collect();
    removed.retain(|lifted| {
        let lifted = folded(lifted);
        !bans.iter().any(|ban| {
            let anywhere = is_command && !ban.chars().all(in_word);
            let whole_words =
                |at: usize| !lifted[..at].ends_with(in_word) && !lifted[at + ban.len()..].starts_with(in_word);
            // A command is banned by its program or by an option, so `gist create` does not stop `gh gist create`.
            let starts_right = |at: usize| {
                !is_command || ban.starts_with('-') || lifted[..at].split_whitespace().all(|word| word == "sudo")
            };
            lifted.match_indices(ban).any(|(at, _)| starts_right(at) && (anywhere || whole_words(at)))
        })
    });
}
