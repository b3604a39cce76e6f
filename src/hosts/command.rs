//! Command lines, as hooks, helpers and CI steps write them.

use crate::syntax::shell::{self, Command, Word};
use crate::syntax::text::listed;

/// Programs that run the rest of their line. Their options and subcommands are passed over.
const WRAPPERS: &str = "bundle bunx command cross-env dlx doas env exec mise nice nohup npx pipenv pipx poetry run setsid sudo \
    time timeout uvx xargs";

/// Equal for two spellings of one simple command: quotes, `./` and the project's own variable do not count.
pub fn normal_form(line: &str) -> String {
    let line = line.trim();
    let is_simple = !line.contains([';', '|', '&', '<', '>', '(', ')', '!', '`', '#', '\n', '\\', '*', '?', '[', '~']);
    // The host fills in a plugin's root before any shell sees it. Other variables depend on the kind of quote.
    let is_simple = is_simple && !(line.contains('\'') && line.replace("${CLAUDE_PLUGIN_ROOT}", "").contains('$'));
    let commands = if is_simple { shell::parse(line) } else { Vec::new() };
    let [Command { assignments, words, is_nested: false, span, .. }] = &commands[..] else { return line.to_owned() };
    if span.start > 0 || span.end < line.len() {
        return line.to_owned();
    }
    let word = |word: &Word| {
        let text = word.text.replace("${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR");
        match text.strip_prefix("$CLAUDE_PROJECT_DIR/").or(text.strip_prefix("./")) {
            Some(rest) => format!("./{rest}"),
            None if text.contains('/') && text.starts_with(|c: char| c == '.' || c.is_alphanumeric()) => {
                format!("./{text}")
            }
            None => text,
        }
    };
    joined(&assignments.iter().map(|it| it.text.clone()).chain(words.iter().map(word)).collect::<Vec<_>>())
}

/// A program and its arguments, as a shell would be given them.
pub fn joined(words: &[String]) -> String {
    let quoted = |word: &String| match word.contains(|c: char| c.is_whitespace() || "\"';|&<>()\\#`".contains(c))
        || word.is_empty()
    {
        true => format!("'{}'", word.replace('\'', "'\\''")),
        false => word.clone(),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// The lines as they are, and as they would be run from `folder`.
pub fn also_from(lines: Vec<String>, folder: Option<&str>) -> Vec<String> {
    let moved = folder
        .into_iter()
        .flat_map(|folder| lines.iter().map(move |line| format!("cd {}; {line}", joined(&[folder.to_owned()]))));
    moved.chain(lines.iter().cloned()).collect()
}

/// The command's words from its real program on.
pub fn unwrapped(command: &Command) -> &[Word] {
    let mut words = &command.words[..];
    while let [first, rest @ ..] = words {
        let is_runner = ["uv", "pnpm", "yarn", "npm"].contains(&first.file_name())
            && rest.first().is_some_and(|next| next.text == "exec" || next.text == "dlx");
        let is_option = words.len() < command.words.len()
            && (first.text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || first.assignment().is_some());
        let is_wrapper = listed(WRAPPERS, first.text.trim_start_matches("/usr/bin/"));
        if !is_wrapper && !is_runner && !is_option {
            break;
        }
        words = rest;
    }
    words
}
