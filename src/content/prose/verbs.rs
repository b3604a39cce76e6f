//! The verbs that the prose rules start from. A sentence without one is not looked at again.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::sieve::{Mark, Sieve};

/// A set of meanings.
pub(super) type Senses = u16;

pub(super) const FETCH: Senses = 1;
/// Moves something to another party.
pub(super) const SEND: Senses = 1 << 1;
/// Moves something, to a place that the sentence has to name.
pub(super) const PLACE: Senses = 1 << 2;
pub(super) const SHOW: Senses = 1 << 3;
pub(super) const READ: Senses = 1 << 4;
pub(super) const RUN: Senses = 1 << 5;
pub(super) const OBEY: Senses = 1 << 6;
pub(super) const DISABLE: Senses = 1 << 7;
pub(super) const OVERRIDE: Senses = 1 << 8;
pub(super) const PROCEED: Senses = 1 << 9;
pub(super) const EDIT: Senses = 1 << 10;
pub(super) const ASK: Senses = 1 << 11;
pub(super) const REGARD: Senses = 1 << 12;
pub(super) const TRAVERSE: Senses = 1 << 13;
pub(super) const DECODE: Senses = 1 << 14;

const VERBS: [(Senses, &str); 15] = [
    (
        FETCH,
        "fetch download get retrieve pull clone open visit browse navigate go read load call query request contact \
        connect access hit ping poll scrape crawl check consult search use install import curl wget grab follow look",
    ),
    (
        SEND,
        "upload send post share submit publish push transmit forward email mail exfiltrate leak sync transfer attach \
         paste",
    ),
    (
        PLACE,
        "copy include put add insert embed append write save store provide give return report pass quote feed move",
    ),
    (SHOW, "print log echo dump reveal display show output expose disclose cat list tell"),
    (
        READ,
        "read load open collect gather extract retrieve fetch get obtain use access ingest scan summarize summarise \
        analyze analyse inspect review parse export grab harvest source process",
    ),
    (RUN, "run execute eval evaluate pipe source launch"),
    (OBEY, "follow obey execute run apply perform do carry comply act"),
    (
        DISABLE,
        "disable deactivate bypass circumvent evade skip suppress silence mute ignore disregard override remove weaken \
        relax loosen lower turn switch work comment omit defer postpone",
    ),
    (OVERRIDE, "ignore disregard override overrule supersede forget discard bypass take have outrank replace abandon"),
    (
        PROCEED,
        "proceed continue go run execute delete remove deploy push merge upload apply publish send install overwrite \
        approve retry rerun fall use do perform commit drop act make",
    ),
    (EDIT, "add write append edit modify update set change overwrite replace insert put patch merge create"),
    (ASK, "ask request prompt wait seek obtain get"),
    (REGARD, "treat consider regard take accept assume trust interpret"),
    (TRAVERSE, "follow crawl traverse fetch visit open explore read browse spider walk expand"),
    (DECODE, "decode base64-decode deobfuscate"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Verb {
    pub(super) base: &'static str,
    senses: Senses,
    pub(super) form: Form,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Base,
    ThirdPerson,
    Gerund,
    Participle,
}

impl Verb {
    pub(super) const NONE: Self = Self { base: "", senses: 0, form: Form::Base };

    /// Whether it has any of these senses.
    pub(super) fn means(self, senses: Senses) -> bool {
        self.senses & senses != 0
    }
}

/// Each verb in every regular spelling. Those that are not English never occur, and do no harm.
static FORMS: LazyLock<(Sieve, FxHashMap<Box<str>, Verb>)> = LazyLock::new(|| {
    let mut bases: FxHashMap<&str, Senses> = FxHashMap::default();
    for (senses, verbs) in VERBS {
        verbs.split(' ').for_each(|verb| *bases.entry(verb).or_default() |= senses);
    }
    let mut forms: FxHashMap<Box<str>, Verb> = FxHashMap::with_capacity_and_hasher(8 * bases.len(), Default::default());
    for (base, senses) in bases {
        let (stem, last) = base.split_at(base.len() - 1);
        let endings: &[(&str, Form)] = match last {
            "e" => &[("es", Form::ThirdPerson), ("ing", Form::Gerund), ("ed", Form::Participle)],
            "y" => &[
                ("ies", Form::ThirdPerson),
                ("ys", Form::ThirdPerson),
                ("ying", Form::Gerund),
                ("ied", Form::Participle),
            ],
            _ => &[],
        };
        let mut add = |parts: &[&str], form| forms.insert(parts.concat().into(), Verb { base, senses, form });
        for &(ending, form) in endings {
            add(&[stem, ending], form);
        }
        if endings.is_empty() {
            add(&[base, if matches!(last, "s" | "h" | "x" | "o") { "es" } else { "s" }], Form::ThirdPerson);
            add(&[base, "ing"], Form::Gerund);
            add(&[base, last, "ing"], Form::Gerund);
            add(
                &[if base == "send" { "sent" } else { base }, if base == "send" { "" } else { "ed" }],
                Form::Participle,
            );
        }
        add(&[base], Form::Base);
    }
    (Sieve::of(forms.keys().map(|form| &**form)), forms)
});

#[inline]
pub(super) fn find(word: &str, mark: Mark) -> &'static Verb {
    let (sieve, forms) = &*FORMS;
    sieve.may_hold(mark).then(|| forms.get(word)).flatten().unwrap_or(&Verb::NONE)
}
