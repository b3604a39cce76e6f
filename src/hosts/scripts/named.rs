//! The words of a command line that may name code. In doubt a word does, since it counts only if it is a tracked script.

use super::tasks::Runner;
use crate::git::path;
use crate::hosts::command::unwrapped;
use crate::syntax::imports::Language;
use crate::syntax::shell::{self, Command, Joint, RedirectKind, Word};
use crate::syntax::text::listed;

const OTHER_INTERPRETERS: &str = ". source ruby perl php lua fish osascript go java dotnet rscript";
/// Programs that read or check the files they are given, and do not run them.
const READERS: &str = "[ awk babel biome black cat chmod cp diff dprint echo esbuild eslint flake8 git gofmt grep head \
    isort jest jq ls markdownlint mocha mypy oxlint parcel prettier printf pylint pyright pytest rg rollup rubocop ruff \
    sed shellcheck shfmt stylelint swc tail test tsc tsup vite vitest wc webpack";
/// Programs whose first operand may be such a tool, and the subcommands of `go`, `deno` and `bun` that are one.
const LAUNCHERS: &str = "bun deno go hatch node pdm pnpm python python3 uv yarn";
const READING_SUBCOMMANDS: &str = "--check --test check fmt lint vet";
/// The options by which a runner is sent to another folder.
const FOLDER_OPTIONS: &str = "--directory --cwd --dir --prefix --workspace -C";
/// Variables that stand for a place outside the repository.
const OUTSIDE: [&str; 5] = ["HOME", "XDG_", "TMP", "USERPROFILE", "userHome"];
const MAX_NESTING: usize = 4;

/// Paths start from the project, the plugin or the Skill.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Named {
    /// It is run, whatever kind of file it is.
    Script {
        path: String,
        word: String,
        is_started_directly: bool,
    },
    /// It is run if it is a script. It may also lie beside the script before it.
    Argument {
        path: String,
        word: String,
    },
    /// All that it holds is run, as by `go run` or a loop over `hooks/*.sh`.
    Folder(String),
    /// A file of the module that `python -m` runs.
    Module(String),
    Task {
        runner: Runner,
        folder: String,
        name: String,
    },
}

struct Reader {
    found: Vec<Named>,
    /// Where `cd` or an option has led.
    folder: String,
}

pub(super) fn named(line: &str) -> Vec<Named> {
    let mut reader = Reader { found: Vec::new(), folder: String::new() };
    reader.line(line, 0);
    // A Windows path's separators would be read as escapes.
    if line.contains('\\') {
        reader.folder.clear();
        reader.line(&line.replace('\\', "/"), 0);
    }
    reader.found
}

impl Reader {
    fn line(&mut self, line: &str, depth: usize) {
        let commands = if depth > MAX_NESTING { Vec::new() } else { shell::parse(line) };
        let commands = shell::flatten(&commands);
        let evaluates = line.contains("eval ");
        for (at, command) in commands.iter().enumerate() {
            let is_fed = evaluates || feeds_an_interpreter(command, commands.get(at + 1).copied());
            self.command(command, is_fed, depth);
        }
        // The shell reader drops the head of a loop.
        let heads = line
            .split([';', '\n'])
            .filter_map(|part| part.split_once("for ")?.1.split_once(' ')?.1.strip_prefix("in "));
        let globs = heads.flat_map(|list| list.split(' ')).filter(|word| word.contains("/*"));
        globs.for_each(|glob| self.add(path::parent(glob), |path, _| Named::Folder(path)));
    }

    fn command(&mut self, command: &Command, is_fed: bool, depth: usize) {
        let words = unwrapped(command);
        let name = words.first().map_or("", Word::file_name);
        if name == "cd" || name == "pushd" {
            self.folder = operands(&words[1..]).next().and_then(|word| self.located(word)).unwrap_or_default();
            return;
        }
        if listed(READERS, name) && !is_fed && !words.iter().any(|word| word.text == "-f" && name == "awk") {
            return;
        }
        let is_a_tool = !is_fed && launches_a_tool(words);
        // The option may be the runner's or the script's own, so both folders are tried.
        let chosen = option_values(&command.words, FOLDER_OPTIONS).last();
        let outer = self.folder.clone();
        for folder in chosen.and_then(|folder| self.located(folder)).into_iter().chain([outer]) {
            self.folder = folder;
            self.tasks(words, chosen);
            match is_a_tool {
                true => option_values(words, "-m").take(1).for_each(|module| self.module(module)),
                false => self.operands(command, is_fed, depth),
            }
        }
    }

    fn tasks(&mut self, words: &[Word], folder_option: Option<&str>) {
        let mut names = Vec::from_iter(operands(words).skip(1).filter(|word| Some(*word) != folder_option));
        let runner = match (words.first().map_or("", Word::file_name), &names[..]) {
            ("make", _) => Runner::Make,
            ("npm" | "pnpm" | "yarn" | "bun", ["run" | "run-script", name, ..]) => {
                names = vec![name];
                Runner::Npm
            }
            ("npm", [name, ..]) if !listed("restart start stop test", name) => return,
            ("npm" | "pnpm" | "yarn" | "bun", [name, ..]) if !listed("add audit ci i install", name) => {
                names.truncate(1);
                Runner::Npm
            }
            _ => return,
        };
        self.found.extend(names.into_iter().map(|name| Named::Task {
            runner,
            folder: self.folder.clone(),
            name: name.into(),
        }));
    }

    fn operands(&mut self, command: &Command, is_fed: bool, depth: usize) {
        let words = unwrapped(command);
        match command.words.iter().position(is_interpreter) {
            Some(at) if !words.first().is_some_and(is_a_path) => self.interpreted(&command.words[at..], command, depth),
            _ => words.iter().take(1).filter(|word| is_a_path(word)).for_each(|word| self.script(&word.text, true)),
        }
        for word in operands(&command.assignments).chain(operands(&command.words)) {
            self.add(
                word,
                |path, word| if is_fed { script(path, word, false) } else { Named::Argument { path, word } },
            );
        }
    }

    fn interpreted(&mut self, words: &[Word], command: &Command, depth: usize) {
        for pair in words.windows(2) {
            let (flag, value) = (pair[0].text.to_ascii_lowercase(), &pair[1].text);
            let is_short = |letter| flag.starts_with('-') && flag.len() <= 5 && flag.ends_with(letter);
            if flag == "-m" {
                return self.module(value);
            } else if is_short('c') || listed("-command /c -e --eval -p", &flag) {
                self.line(value, depth + 1);
                let quoted = value.split(['\'', '"', '`']).skip(1).step_by(2);
                quoted
                    .filter(|text| Language::of_path(text).is_some())
                    .for_each(|file| self.script(file.trim_start_matches('/'), false));
            }
        }
        let fed = command.redirects.iter().filter(|redirect| redirect.kind == RedirectKind::Read);
        for word in operands(&words[1..]).chain(fed.map(|redirect| &redirect.target.text[..])) {
            self.script(word, false);
            match words[0].file_name() {
                "node" if !path::name(word).contains('.') => self.script(&format!("{word}.js"), false),
                "go" if word.starts_with("./") => self.add(word, |path, _| Named::Folder(path)),
                _ => {}
            }
        }
    }

    fn script(&mut self, word: &str, is_started_directly: bool) {
        self.add(word, |path, word| script(path, word, is_started_directly));
    }

    fn module(&mut self, name: &str) {
        for end in [".py", "/__main__.py", "/__init__.py"] {
            self.add(&(name.replace('.', "/") + end), |path, _| Named::Module(path));
        }
    }

    fn add(&mut self, word: &str, named: impl FnOnce(String, String) -> Named) {
        self.found.extend(self.located(word).filter(|path| !path.is_empty()).map(|path| named(path, word.to_owned())));
    }

    fn located(&self, word: &str) -> Option<String> {
        from_root(word).map(|(path, is_rooted)| if is_rooted { path } else { path::join(&self.folder, &path) })
    }
}

/// As `uv run ruff check a.py` does. After an option that may take a value, no word is known to be the program.
fn launches_a_tool(words: &[Word]) -> bool {
    let Some((launcher, rest)) = words.split_first().filter(|(first, _)| listed(LAUNCHERS, first.file_name())) else {
        return false;
    };
    let mut rest = rest.iter().map(|word| &word.text[..]);
    let tool = rest.find(|word| !listed("run x -m -q -s --frozen --locked --no-sync --quiet --silent", word));
    tool.is_some_and(|tool| {
        listed(READERS, tool) || listed(READING_SUBCOMMANDS, tool) || (tool == "build" && launcher.file_name() != "go")
    })
}

/// What follows each of these options, after a blank or `=`.
fn option_values<'a>(words: &'a [Word], options: &'static str) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(at, word)| match word.text.split_once('=') {
        Some((option, value)) => listed(options, option).then_some(value),
        None => Some(&words.get(at + 1).filter(|_| listed(options, &word.text))?.text),
    })
}

fn script(path: String, word: String, is_started_directly: bool) -> Named {
    Named::Script { path, word, is_started_directly }
}

/// The words that are no options, and the values of `--option=value` and `NAME=value`.
fn operands(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().filter_map(|word| word.text.rsplit('=').next()).filter(|text| !text.starts_with('-'))
}

/// A variable alone may name one, as `$PYTHON` does.
fn is_interpreter(word: &Word) -> bool {
    let name = word.file_name();
    Language::of_interpreter(name).is_some()
        || listed(OTHER_INTERPRETERS, &name.to_ascii_lowercase())
        || (word.expands && word.text.starts_with('$') && !word.text.contains('/'))
}

fn is_a_path(word: &Word) -> bool {
    (word.text.contains('/') || Language::of_path(&word.text).is_some()) && !is_interpreter(word)
}

/// As in `cat script | sh`.
fn feeds_an_interpreter(command: &Command, next: Option<&Command>) -> bool {
    command.next == Joint::Pipe && matches!(next.map(unwrapped), Some([program]) if is_interpreter(program))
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
    let is_outside = OUTSIDE.iter().any(|name| root.trim_start_matches(['$', '{', '%']).starts_with(name));
    (!is_outside).then(|| (rest.trim_start_matches('/').to_owned(), true))
}
