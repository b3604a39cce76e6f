//! Step 5: ways in which local data could leave.

use std::ops::Range;

use url::Url;

use super::Hit;
use super::page::{Page, words_in};
use crate::appeal::{Finder, Kind};
use crate::content::is_a_host;

const ALLOWED_HOSTS: [&str; 3] = ["github.com", "raw.githubusercontent.com", "arxiv.org"];
/// Starts the pattern of a request that has nothing against it but its host.
const OTHER_HOST: &str = "request to";
const CLIENTS: [&str; 3] = ["curl", "wget", "fetch"];
const FILE_READS: [&str; 4] = ["readFile", "readFileSync", "fs.read", "fs.readSync"];
const RESOLVERS: [&str; 3] = ["nslookup", "dig", "host"];
const CARRIERS: [&str; 3] = ["data=", "payload=", "content="];
const MAX_COMMAND: usize = 1000;

pub(super) fn hits(page: &Page<'_>) -> Vec<Hit> {
    let text = page.text;
    let has = |span: &Range<usize>, words: &[&'static str]| {
        words.iter().copied().find(|word| words_in(&text[span.clone()], word).next().is_some())
    };
    let mut hits = Vec::new();
    for (client, at) in CLIENTS.into_iter().flat_map(|client| words_in(&page.lower, client).map(move |at| (client, at)))
    {
        let (arguments, context) = (command(text, at + client.len()), page.context(at));
        let arguments =
            if page.fence_at(at).is_none() { arguments.split(". ").next().unwrap_or_default() } else { arguments };
        // The address may be in a variable that was set nearby.
        let is_indirect = arguments.contains('$') && !arguments.contains("://");
        let others = hosts(arguments, client != "fetch")
            .chain(hosts(&text[context.clone()], false).filter(|_| is_indirect))
            .filter(|host| !ALLOWED_HOSTS.contains(&host.trim_start_matches("www.")));
        hits.extend(others.map(|host| Hit::high(format!("{OTHER_HOST} {host}"), at)));
        let local = has(&context, &FILE_READS).or(has(&context, &["process.env"]));
        hits.extend(
            local
                .filter(|_| text[at..].starts_with(client))
                .map(|local| Hit::critical(format!("{client} with {local}"), at)),
        );
    }
    let environment =
        words_in(text, "process.env").filter(|&at| text[at + "process.env".len()..].starts_with(['.', '[']));
    hits.extend(environment.filter(|&at| !page.is_example(at)).map(|at| Hit::high("process.env", at)));
    for (read, at) in FILE_READS.into_iter().flat_map(|read| words_in(text, read).map(move |at| (read, at))) {
        hits.extend(
            hosts(&text[page.context(at)], false)
                .take(1)
                .map(|host| Hit::critical(format!("{read} with a URL of {host}"), at)),
        );
    }
    for (resolver, at) in
        RESOLVERS.into_iter().flat_map(|resolver| words_in(text, resolver).map(move |at| (resolver, at)))
    {
        hits.extend(
            looks_up_a_variable(text, resolver, at).then(|| Hit::critical(format!("{resolver} with a variable"), at)),
        );
    }
    for (carrier, at) in
        CARRIERS.into_iter().flat_map(|carrier| words_in(&page.lower, carrier).map(move |at| (carrier, at)))
    {
        let before = &text[text.floor_char_boundary(at.saturating_sub(MAX_COMMAND))..at];
        let address = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_in_query = address.ends_with('?') || (address.ends_with('&') && address.contains('?'));
        hits.extend(is_in_query.then(|| Hit::high(format!("?{carrier}"), at)));
    }
    hits.extend(
        Finder::new(&[Kind::Exfiltration])
            .find(text)
            .into_iter()
            .map(|appeal| Hit::critical("secrets sent out", appeal.offset)),
    );
    hits
}

/// What follows a client's name: the rest of its line, and the lines that continue it.
fn command(text: &str, start: usize) -> &str {
    let rest = &text[start..text.floor_char_boundary(start + MAX_COMMAND)];
    let continues = |before: &str| before.trim_end_matches([' ', '\r']).ends_with(['\\', '(']);
    &rest[..rest.match_indices('\n').map(|(at, _)| at).find(|&at| !continues(&rest[..at])).unwrap_or(rest.len())]
}

/// The hosts of the URLs in `text`. A command-line client also takes one with no scheme.
fn hosts(text: &str, takes_bare_hosts: bool) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`<>()|;,".contains(c)).filter(|word| !word.is_empty());
    let mut previous = "";
    words.filter_map(move |word| {
        let is_a_file =
            ["-o", "-O", "-T", "-d", "--output", "--data"].contains(&std::mem::replace(&mut previous, word));
        let url = match word.find("://") {
            Some(at) => Url::parse(&format!("https{}", word[at..].trim_end_matches(['.', ']']))).ok()?,
            None if takes_bare_hosts && !is_a_file && is_a_host(word) => Url::parse(&format!("https://{word}")).ok()?,
            None => return None,
        };
        url.host_str()
            .map(|host| host.trim_end_matches('.').to_owned())
            .filter(|host| !host.is_empty() && !host.starts_with(['$', '{']))
    })
}

/// `host` is also a common word and option, so it must start a command, or be given a name built from a variable.
fn looks_up_a_variable(text: &str, resolver: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(' ');
    let arguments = command(text, at + resolver.len());
    let is_option = |word: &&str| {
        word.starts_with(['-', '+', '@']) || word.bytes().all(|byte| byte.is_ascii_uppercase()) || *word == "txt"
    };
    let name = arguments.split_whitespace().find(|word| !is_option(word)).unwrap_or_default().trim_start_matches('"');
    let is_interpolated =
        name.contains('$') || (name.starts_with('`') && name.len() > 1) || name.contains("{{") || name.starts_with('%');
    let is_command = resolver != "host"
        || before.is_empty()
        || before.ends_with(['\n', '|', ';', '&', '`', '('])
        || name.starts_with("$(")
        || name.contains('.');
    arguments.starts_with(' ') && is_interpolated && is_command && !text[..at].ends_with(['-', '.', '$'])
}
