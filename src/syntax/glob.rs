//! Path globs in minimatch's dialect, which Renma's configs are written in.
//!
//! Segments go through git's wildmatch: nothing is compiled, so a glob costs nothing until it is used.

use gix::glob::wildmatch;

const MAX_ALTERNATIVES: usize = 1024;
const MAX_LENGTH: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Glob {
    pattern: String,
    /// The pattern with its braces expanded.
    alternatives: Vec<String>,
    matches_dot_names: bool,
}

impl Glob {
    /// A glob whose wildcards pass over names that start with a dot. `None` if it is too large.
    pub fn new(pattern: &str) -> Option<Self> {
        let mut alternatives = Vec::new();
        let mut pending = vec![pattern.to_owned()];
        while let Some(next) = pending.pop() {
            if next.len() > MAX_LENGTH || alternatives.len() + pending.len() > MAX_ALTERNATIVES {
                return None;
            }
            match expand_first_braces(&next) {
                Some(expanded) => pending.extend(expanded),
                None => alternatives.push(next),
            }
        }
        Some(Self { pattern: pattern.to_owned(), alternatives, matches_dot_names: false })
    }

    pub fn matching_dot_names(self) -> Self {
        Self { matches_dot_names: true, ..self }
    }

    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    pub fn matches(&self, path: &str) -> bool {
        self.alternatives.iter().any(|pattern| self.matches_segments(pattern, path))
    }

    fn matches_segments(&self, pattern: &str, path: &str) -> bool {
        let literal_start = pattern.find(['*', '?', '[', '\\']).unwrap_or(pattern.len());
        if !path.starts_with(&pattern[..literal_start]) {
            return false;
        }
        let names: Vec<&str> = path.split('/').collect();
        let wild = |name: &str| self.matches_dot_names || !name.starts_with('.');
        // `reached[n]`: the segments so far can match the first `n` names.
        let mut reached = vec![false; names.len() + 1];
        reached[0] = true;
        for segment in pattern.split('/') {
            if segment == "**" {
                for (n, name) in names.iter().enumerate() {
                    reached[n + 1] |= reached[n] && wild(name);
                }
                continue;
            }
            for (n, &name) in names.iter().enumerate().rev() {
                reached[n + 1] = reached[n]
                    && (wild(name) || segment.starts_with('.'))
                    && wildmatch(segment.into(), name.into(), wildmatch::Mode::empty());
            }
            reached[0] = false;
        }
        reached[names.len()]
    }
}

/// Expands the first innermost `{a,b}`, if there is one.
fn expand_first_braces(pattern: &str) -> Option<Vec<String>> {
    let mut opened = Vec::new();
    for (at, c) in pattern.char_indices() {
        if c == '{' {
            opened.push(at);
        } else if c == '}'
            && let Some(start) = opened.pop()
            && pattern[start..at].contains(',')
        {
            let (before, after) = (&pattern[..start], &pattern[at + 1..]);
            return Some(pattern[start + 1..at].split(',').map(|choice| format!("{before}{choice}{after}")).collect());
        }
    }
    None
}
