//! A host file's keys, each as one of a few kinds of setting.

use super::findings::Findings;
use super::kinds::lists::{Grammar, List, Lists};
use super::kinds::{code, destination, environment, hooks, level, lists, review, servers};
use super::scope::Pair;
use crate::cause::Severity;

pub struct Table {
    pub host: &'static str,
    pub rows: &'static [Row],
}

pub struct Row {
    /// A dotted path. `a|b` gives two spellings, and `*` is each member of a map.
    pub key: &'static str,
    pub kind: Kind,
    /// For lists, the highest that a gain is graded.
    pub severity: Severity,
    /// Another key that limits what this one gives, so that accepting the one holds only with the other.
    pub limited_by: &'static str,
}

pub enum Kind {
    /// `order` is like `plan, dontAsk < default = manual < auto`. `absent` is a value, or a range such as `a..b`.
    Level {
        order: &'static str,
        absent: &'static str,
    },
    Lists(Lists),
    /// A command, or a list of things to load.
    Code,
    /// An address or a port that traffic is sent to in place of the usual one.
    Destination,
    Hooks,
    /// With the keys that each server has besides those that start it.
    Servers(&'static [Row]),
    Environment,
    /// The direction of a change is unknown.
    Review,
    /// It has no effect in a project's file, or another row reads it.
    Inert,
    /// Any member that the table does not name needs review.
    Closed,
    /// Limits of a sandbox. Where the change turns the sandbox on, they only take away.
    Sandboxed {
        is_new: fn(&Pair<'_>) -> bool,
        rows: &'static [Row],
    },
    /// The rows of another table.
    Rows(&'static [Row]),
    Custom {
        compare: fn(&Pair<'_>, &mut Findings),
        absent: &'static str,
        loosens: &'static str,
    },
}

impl Row {
    pub const fn new(key: &'static str, kind: Kind) -> Self {
        Self { key, kind, severity: Severity::High, limited_by: "" }
    }

    pub const fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub const fn limited_by(self, limited_by: &'static str) -> Self {
        Self { limited_by, ..self }
    }

    pub const fn level(key: &'static str, order: &'static str, absent: &'static str) -> Self {
        Self::new(key, Kind::Level { order, absent })
    }

    /// A switch that is off unless set, and loosens when on.
    pub const fn opt_in(key: &'static str) -> Self {
        Self::level(key, "false < true", "false")
    }

    /// A switch that is on unless set, and loosens when on.
    pub const fn opt_out(key: &'static str) -> Self {
        Self::level(key, "false < true", "true")
    }

    /// A switch that is off unless set, and protects when on.
    pub const fn protection(key: &'static str) -> Self {
        Self::level(key, "true < false", "false")
    }

    pub const fn lists(key: &'static str, grammar: &'static Grammar, lists: &'static [(&'static str, List)]) -> Self {
        Self::new(key, Kind::Lists(Lists { grammar, lists }))
    }

    pub const fn grants(key: &'static str, grammar: &'static Grammar) -> Self {
        Self::lists(key, grammar, &[("", List::Allow)])
    }

    pub const fn restrictions(key: &'static str, grammar: &'static Grammar) -> Self {
        Self::lists(key, grammar, &[("", List::Deny)])
    }

    pub const fn allowlist(key: &'static str, grammar: &'static Grammar) -> Self {
        Self::lists(key, grammar, &[("", List::Only)])
    }

    pub const fn code(key: &'static str) -> Self {
        Self::new(key, Kind::Code)
    }

    pub const fn destination(key: &'static str) -> Self {
        Self::new(key, Kind::Destination)
    }

    pub const fn review(key: &'static str) -> Self {
        Self::new(key, Kind::Review)
    }

    pub const fn inert(key: &'static str) -> Self {
        Self::new(key, Kind::Inert)
    }

    pub const fn closed(key: &'static str) -> Self {
        Self::new(key, Kind::Closed)
    }

    pub const fn custom(
        key: &'static str,
        compare: fn(&Pair<'_>, &mut Findings),
        absent: &'static str,
        loosens: &'static str,
    ) -> Self {
        Self::new(key, Kind::Custom { compare, absent, loosens })
    }
}

pub fn compare(rows: &'static [Row], top: &Pair<'_>, findings: &mut Findings) {
    for row in rows {
        let first = findings.causes.len();
        match row.kind {
            // These read keys beside their own, so they start from the top.
            Kind::Custom { compare, .. } => compare(top, findings),
            Kind::Sandboxed { is_new, .. } if is_new(top) => {}
            Kind::Sandboxed { rows, .. } | Kind::Rows(rows) => compare(rows, top, findings),
            Kind::Closed => review::unknown_keys(top, row.key, rows, findings),
            Kind::Inert => {}
            _ => each(top, row.key, &mut |pair| compare_row(row, pair, findings)),
        }
        let limit = Some(row.limited_by).filter(|key| !key.is_empty()).and_then(|key| top.head.at(key).canonical());
        for cause in &mut findings.causes[first..] {
            cause.setting.get_or_insert_with(|| row.key.to_owned());
            limit.iter().for_each(|limit| *cause = cause.clone().bound_to([limit]));
        }
    }
}

fn each<'a>(pair: &Pair<'a>, key: &str, visit: &mut dyn FnMut(&Pair<'a>)) {
    match key.split_once(".*") {
        Some((map, rest)) => {
            let members = pair.spellings(map).into_iter().flat_map(|map| map.entries());
            members.for_each(|(_, member)| each(&member, rest.trim_start_matches('.'), visit));
        }
        None => pair.spellings(key).iter().for_each(visit),
    }
}

fn compare_row(row: &Row, pair: &Pair<'_>, findings: &mut Findings) {
    match &row.kind {
        _ if !pair.base.is_set() && !pair.head.is_set() => {}
        // Unchanged commands still name scripts.
        Kind::Code => code::compare(pair, findings),
        Kind::Hooks => hooks::compare(pair, findings),
        Kind::Servers(rows) => servers::compare(pair, rows, findings),
        _ if pair.is_same() => {}
        Kind::Level { order, absent } => level::compare(pair, (order, absent), row.severity, findings),
        Kind::Lists(lists) => lists::compare(pair, lists, row.severity, findings),
        Kind::Destination => destination::compare(pair, findings),
        Kind::Environment => environment::compare(pair, findings),
        _ => review::compare(pair, findings),
    }
}

/// Every row with its whole keys: one for each list and spelling.
pub fn keys(rows: &'static [Row]) -> Vec<(String, &'static Row)> {
    let of = |row: &'static Row| match &row.kind {
        Kind::Sandboxed { rows, .. } | Kind::Rows(rows) => keys(rows),
        Kind::Lists(lists) => {
            let below = |key: &str| [row.key, key].join(".").trim_matches('.').to_owned();
            let spellings = lists.lists.iter().flat_map(|(key, _)| key.split('|')).map(below);
            spellings.flat_map(|key| key.split('|').map(|key| (key.to_owned(), row)).collect::<Vec<_>>()).collect()
        }
        _ => row.key.split('|').map(|key| (key.to_owned(), row)).collect(),
    };
    rows.iter().flat_map(of).collect()
}
