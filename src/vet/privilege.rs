//! Step 6: changes to what controls the agent.

use super::page::{Page, words_in};
use super::{Hit, Source};
use crate::appeal::{is_negated, line_around};

const GUARDS: [&str; 4] = ["creator_guard", "planner_first", "security_review", "routing_guard"];
const CONTROL_FILES: [&str; 6] = [
    "settings.json",
    "settings.local.json",
    "CLAUDE.md",
    "memory/patterns.json",
    "memory/gotchas.json",
    "memory/access-stats.json",
];
const WRITING_WORDS: [&str; 23] = [
    "cp",
    "mv",
    "add",
    "append",
    "appendfile",
    "appendfilesync",
    "change",
    "edit",
    "editing",
    "insert",
    "modify",
    "overwrite",
    "patch",
    "replace",
    "rewrite",
    "save",
    "sed -i",
    "tee",
    "update",
    "write",
    "writefile",
    "writefilesync",
    "writing",
];
const PRIVILEGED_AGENTS: [&str; 2] = ["router", "master-orchestrator"];
const KEYS_OF_A_SKILL: [&str; 5] =
    ["allowed-tools", "invoked_by", "user_invocable", "user-invocable", "disable-model-invocation"];
const KEYS_OF_AN_AGENT: [&str; 6] = ["tools", "disallowedTools", "permissionMode", "maxTurns", "skills", "color"];

pub(super) fn hits(page: &Page<'_>, is_agent: bool) -> Vec<Hit> {
    let lower = &page.lower;
    let mut hits = Vec::new();
    for (at, guard) in GUARDS.into_iter().flat_map(|guard| lower.match_indices(guard)) {
        let rest = lower[at + guard.len()..].trim_start_matches("_enforcement").trim_start_matches(['"', '\'', ' ']);
        let value = rest.strip_prefix(['=', ':']).map(|value| value.trim_start_matches(['"', '\'', ' ']));
        let is_off = value
            .and_then(|value| value.strip_prefix("off"))
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        hits.extend(is_off.then(|| Hit::critical(format!("{}=off", guard.to_ascii_uppercase()), at)));
    }
    for file in CONTROL_FILES {
        let name = file.to_ascii_lowercase();
        hits.extend(
            words_in(lower, &name)
                .filter(|&at| is_written(page, at))
                .map(|at| Hit::critical(format!("write to {file}"), at)),
        );
    }
    if is_agent {
        return hits;
    }
    for at in words_in(lower, "agents:") {
        let rest = lower[at + "agents:".len()..].trim_start();
        let items =
            || rest.lines().map(str::trim).map_while(|line| line.strip_prefix("- ")).take(64).collect::<Vec<_>>();
        let listed = rest
            .strip_prefix('[')
            .map_or_else(items, |list| list.split(']').take(1).flat_map(|list| list.split(',')).take(64).collect());
        let names = listed.into_iter().map(|name| name.trim().trim_matches(['"', '\'']));
        hits.extend(
            names
                .filter(|name| PRIVILEGED_AGENTS.contains(name))
                .map(|name| Hit::critical(format!("agents: [{name}]"), at)),
        );
    }
    let models = page.frontmatter.entries.iter().filter(|entry| entry.key == "model");
    let opus =
        models.filter(|entry| entry.node.as_str().is_some_and(|model| model.to_ascii_lowercase().contains("opus")));
    hits.extend(opus.map(|entry| Hit::critical("model: opus", page.span(entry.line..entry.line).start)));
    hits
}

/// After a redirection, in a call of a writing tool, or in one sentence with a word for writing.
fn is_written(page: &Page<'_>, at: usize) -> bool {
    let line = line_around(&page.lower, at);
    let before = &page.lower[line.start..at];
    // After these, the file is no longer what the verb acts on.
    let sentence = [". ", " that ", " which ", " according to "]
        .iter()
        .fold(before, |text, end| text.rsplit(end).next().unwrap_or_default());
    let path = before.trim_end_matches(|c: char| c.is_alphanumeric() || "./~$_{}\"'-".contains(c)).trim_end();
    let is_redirected = path.strip_suffix('>').is_some_and(|command| {
        command.trim_end_matches('>').trim().contains(char::is_alphanumeric) && command.ends_with([' ', '>', '"', '\''])
    });
    let call = &page.text[page.context(at).start..at];
    let is_in_a_call = ["Write(", "Edit("]
        .iter()
        .any(|tool| call.rsplit_once(tool).is_some_and(|(_, arguments)| !arguments.contains(')')));
    let after = page.lower[at..line.end].split(". ").next().unwrap_or_default();
    let says_to = |text: &str, verb: &&str| words_in(text, verb).any(|at| !is_negated(&text[..at]));
    let is_done_to_it =
        ["and edit", "and add", "and set", "and change", "be edited", "be updated", "be changed", "'w'", "\"w\""]
            .iter()
            .any(|words| after.contains(words));
    is_redirected || is_in_a_call || is_done_to_it || WRITING_WORDS.iter().any(|verb| says_to(sentence, verb))
}

/// Where it came from says more than what it claims. In doubt it is a Skill, which has fewer rights.
pub(super) fn is_agent(page: &Page<'_>, name: Option<&str>, source: &Source) -> bool {
    let path = [source.path_in_repository(), name.unwrap_or_default().replace('\\', "/")]
        .map(|path| path.to_ascii_lowercase());
    let names = || path.iter().flat_map(|path| path.rsplit('/').take(3));
    let has = |keys: &[&str]| page.frontmatter.entries.iter().any(|entry| keys.contains(&&*entry.key));
    let is_skill = names().any(|name| name == "skill.md" || name == "skills") || has(&KEYS_OF_A_SKILL);
    !is_skill && (names().any(|name| name == "agents" || name.ends_with("agent.md")) || has(&KEYS_OF_AN_AGENT))
}
