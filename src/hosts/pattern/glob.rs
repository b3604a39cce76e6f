//! Wildcards over commands, names and hosts.

use super::{Class, Pattern};

/// `*` is any text.
pub fn stars(text: &str) -> Pattern {
    split_at_stars(text, Class::ANY, Pattern::literal)
}

/// `*` is any text, and `?` one character.
pub fn stars_and_marks(text: &str) -> Pattern {
    split_at_stars(text, Class::ANY, |pattern, piece| {
        let mut parts = piece.split('?');
        let first = pattern.literal(parts.next().unwrap_or_default());
        parts.fold(first, |pattern, part| pattern.one(Class::ANY).literal(part))
    })
}

fn split_at_stars(text: &str, class: Class, add: impl Fn(Pattern, &str) -> Pattern) -> Pattern {
    let mut pieces = text.split('*');
    let mut pattern = add(Pattern::text(""), pieces.next().unwrap_or_default());
    while let Some(mut piece) = pieces.next() {
        while piece.is_empty()
            && let Some(next) = pieces.next()
        {
            piece = next;
        }
        pattern = add(pattern.many(class), piece);
    }
    pattern
}

/// `command` alone, or with any arguments.
pub fn with_any_arguments(command: Pattern) -> Pattern {
    command.optionally(Pattern::text(" ").many(Class::ANY))
}

/// Whole words at the start of a command.
pub fn prefix(words: &str) -> Pattern {
    with_any_arguments(Pattern::text(words.trim()))
}

/// `*` is any one or more labels at the start, and part of one label elsewhere. `**.` also gives the apex.
pub fn domain(text: &str) -> Pattern {
    let text = text.trim().to_ascii_lowercase();
    let text = text.trim_end_matches('.');
    let labels = |text| split_at_stars(text, Class::IN_LABEL, Pattern::literal);
    let below = || Pattern::text("").one(Class::IN_LABEL).many(Class::IN_NAME.without(b':').without(b' '));
    match (text.strip_prefix("**."), text.strip_prefix("*.")) {
        _ if text == "*" => below(),
        (Some(apex), _) => Pattern::text("").optionally(below().literal(".")).then(&labels(apex)),
        (_, Some(apex)) => below().literal(".").then(&labels(apex)),
        _ => labels(text),
    }
}

/// A domain with a port, or without one for every port.
pub fn endpoint(text: &str) -> Pattern {
    let domain = |host| addresses(host).unwrap_or_else(|| domain(host));
    match text.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit() || byte == b'*')) {
        Some((host, port)) if port != "*" => domain(host).literal(":").literal(port),
        found => {
            let port = Pattern::text(":").some(Class::NONE.with(b'0'..=b'9'));
            domain(found.map_or(text, |(host, _)| host)).optionally(port)
        }
    }
}

/// `a.{x,y}` as `a.x` and `a.y`. `None` if that gives too many.
pub fn expand_braces(text: &str) -> Option<Vec<String>> {
    let (mut pending, mut expanded) = (vec![text.to_owned()], Vec::new());
    while let Some(text) = pending.pop() {
        match text.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end))) {
            Some(((start, choices), end)) => {
                pending.extend(choices.split(',').map(|choice| [start, choice, end].concat()))
            }
            None => expanded.push(text),
        }
        if pending.len() + expanded.len() > super::MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(expanded)
}

/// The IPv4 addresses of a block such as `10.0.0.0/8`.
fn addresses(block: &str) -> Option<Pattern> {
    let (address, bits) = block.split_once('/')?;
    let (octets, bits) =
        (address.parse::<std::net::Ipv4Addr>().ok()?.octets(), bits.parse::<usize>().ok().filter(|bits| *bits <= 32)?);
    let number = |(at, octet): (usize, u8)| {
        let free = 8 - bits.saturating_sub(at * 8).min(8);
        match free {
            8 => Pattern::text("").some(Class::NONE.with(b'0'..=b'9')),
            _ => Pattern::any_of((0..1 << free).map(|low| Pattern::text(&(octet >> free << free | low).to_string()))),
        }
    };
    octets.into_iter().enumerate().map(number).reduce(|start, next| start.literal(".").then(&next))
}
