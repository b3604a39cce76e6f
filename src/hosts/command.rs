//! What a hook's or helper's command line runs.

use crate::syntax::imports::Language;
use crate::syntax::shell::{self, Command, RedirectKind, Word};

/// Programs that run the rest of their line. Their options and subcommands are passed over.
const WRAPPERS: [&str; 22] = [
    "bundle",
    "bunx",
    "command",
    "cross-env",
    "dlx",
    "doas",
    "env",
    "exec",
    "mise",
    "nice",
    "nohup",
    "npx",
    "pipenv",
    "pipx",
    "poetry",
    "run",
    "setsid",
    "sudo",
    "time",
    "timeout",
    "uvx",
    "xargs",
];
const OTHER_INTERPRETERS: [&str; 14] =
    [".", "source", "ruby", "perl", "php", "lua", "fish", "osascript", "go", "java", "dotnet", "rscript", "awk", "jq"];
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// Variables that stand for a place outside the repository.
const OUTSIDE: [&str; 5] = ["HOME", "XDG_", "TMP", "USERPROFILE", "userHome"];
const MAX_NESTING: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub enum Named {
    /// A path from the project, the plugin or the Skill. It is run if it is a tracked file.
    Script { path: String, word: String, is_started_directly: bool },
    /// The same, if the script before it is tracked. It may also lie beside that one.
    Argument(String),
    /// An entry of `scripts` in `package.json`.
    Task(String),
}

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

pub fn named(line: &str) -> Vec<Named> {
    let mut found = Vec::new();
    read_line(line, 0, &mut found);
    // A Windows path's separators would be read as escapes.
    if line.contains('\\') {
        read_line(&line.replace('\\', "/"), 0, &mut found);
    }
    found
}

/// The command's words from its real program on.
pub fn unwrapped(command: &Command) -> &[Word] {
    let mut words = &command.words[..];
    while let [first, rest @ ..] = words {
        let is_runner = ["uv", "pnpm", "yarn", "npm"].contains(&first.file_name())
            && rest.first().is_some_and(|next| next.text == "exec" || next.text == "dlx");
        let is_option = words.len() < command.words.len()
            && (first.text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || first.assignment().is_some());
        let is_wrapper = WRAPPERS.contains(&first.text.trim_start_matches("/usr/bin/"));
        if !is_wrapper && !is_runner && !is_option {
            break;
        }
        words = rest;
    }
    words
}

fn read_line(line: &str, depth: usize, found: &mut Vec<Named>) {
    if depth > MAX_NESTING {
        return;
    }
    let commands = shell::parse(line);
    let commands = shell::flatten(&commands);
    let mut folder = String::new();
    for (at, command) in commands.iter().enumerate() {
        let Some((program, arguments)) = unwrapped(command).split_first() else { continue };
        let operands = || {
            arguments
                .iter()
                .map(|word| word.text.rsplit('=').next().unwrap_or_default())
                .filter(|text| !text.starts_with('-'))
        };
        let name = program.file_name();
        let mut add = |word: &str, is_started_directly| {
            let path = from_root(word)
                .map(|(path, is_rooted)| if is_rooted { path } else { crate::git::path::join(&folder, &path) });
            found.extend(path.map(|path| Named::Script { path, word: word.to_owned(), is_started_directly }));
        };
        if name == "cd" || name == "pushd" {
            folder = operands().next().and_then(from_root).map(|(path, _)| path).unwrap_or_default();
        } else if is_interpreter(name) || feeds_an_interpreter(command, commands.get(at + 1).copied()) {
            let fed = command.redirects.iter().filter(|redirect| redirect.kind == RedirectKind::Read);
            operands().chain(fed.map(|redirect| &redirect.target.text[..])).for_each(|word| add(word, false));
            for pair in arguments.windows(2) {
                match (pair[0].text.to_ascii_lowercase().as_str(), &pair[1].text) {
                    ("-m", module) => [".py", "/__main__.py"].iter().for_each(|end| {
                        let path = module.replace('.', "/") + end;
                        found.push(Named::Script { word: module.clone(), path, is_started_directly: false });
                    }),
                    ("-c" | "-lc" | "-ec" | "-command" | "/c" | "-e" | "--eval" | "-p", code) => {
                        read_line(code, depth + 1, found);
                        let quoted = code
                            .split(['\'', '"', '`'])
                            .skip(1)
                            .step_by(2)
                            .filter(|text| Language::of_path(text).is_some());
                        found.extend(quoted.filter_map(|word| {
                            let path = from_root(word.trim_start_matches('/'))?.0;
                            Some(Named::Script { path, word: word.to_owned(), is_started_directly: false })
                        }));
                    }
                    _ => {}
                }
            }
        } else if program.text.contains('/') || Language::of_path(name).is_some() {
            add(&program.text, true);
            found.extend(operands().filter_map(from_root).map(|(path, _)| Named::Argument(path)));
        }
        if PACKAGE_MANAGERS.contains(&name) {
            found.extend(
                operands().find(|word| !["run", "run-script"].contains(word)).map(|task| Named::Task(task.to_owned())),
            );
        }
    }
}

fn is_interpreter(name: &str) -> bool {
    Language::of_interpreter(name).is_some() || OTHER_INTERPRETERS.contains(&name.to_ascii_lowercase().as_str())
}

/// As in `cat script | sh`.
fn feeds_an_interpreter(command: &Command, next: Option<&Command>) -> bool {
    let reads_its_program =
        |words: &[Word]| matches!(words, [program] if Language::of_interpreter(program.file_name()).is_some());
    command.next == shell::Joint::Pipe && next.map(unwrapped).is_some_and(reads_its_program)
}

/// Drops a leading variable or substitution, which stands for a root. Says whether there was one.
fn from_root(word: &str) -> Option<(String, bool)> {
    let end = match word.as_bytes() {
        [b'$', b'{', ..] => word.rfind('}')? + 1,
        [b'$', b'(', ..] => word.rfind(')')? + 1,
        [b'`', ..] => word.rfind('`')? + 1,
        [b'$' | b'%', ..] => word.find('/').unwrap_or(word.len()),
        [b'/' | b'~', ..] | [] => return None,
        _ => return Some((word.to_owned(), false)),
    };
    let (root, rest) = word.split_at(end);
    (!OUTSIDE.iter().any(|name| root.trim_start_matches(['$', '{', '%']).starts_with(name)))
        .then(|| (rest.trim_start_matches('/').to_owned(), true))
}
