//! Goes through a script's commands in order, into `bash -c` and the repository's own shell scripts.

use super::outcome::{self, Escape, Options};
use crate::git::path;
use crate::hosts::command;
use crate::hosts::pipeline::files::Kind;
use crate::hosts::pipeline::step::{Context, Operation};
use crate::hosts::pipeline::tool;
use crate::hosts::pipeline::variables::{first_line, words};
use crate::hosts::pipeline::walk::Walk;
use crate::hosts::scope::Field;
use crate::syntax::Line;
use crate::syntax::imports::Language;
use crate::syntax::shell::{self, Command, Joint, Word};
use crate::syntax::text::{LineIndex, listed};

/// Text that one shell runs, with the place that each part of it has in a file.
struct Script<'a> {
    text: String,
    lines: LineIndex,
    /// The line of `text` at which a part starts, its field, and its first line in the file.
    parts: Vec<(Line, Field<'a>, Line)>,
}

pub fn is_shell(program: &str) -> bool {
    Language::of_interpreter(program) == Some(Language::Shell)
}

/// Runs the fields' texts in one shell.
pub fn run<'a>(walk: &mut Walk<'a>, context: &mut Context<'a>, fields: &[Field<'a>], options: Options) {
    Script::of(fields.iter().map(|field| (field.canonical(), *field, first_line(*field)))).run(walk, context, options);
}

impl<'a> Script<'a> {
    fn of(pieces: impl IntoIterator<Item = (String, Field<'a>, Line)>) -> Self {
        let (mut text, mut parts, mut start) = (String::new(), Vec::new(), 1);
        for (piece, field, line) in pieces {
            parts.push((start, field, line));
            start += piece.matches('\n').count() as Line + 1;
            text.extend([&piece, "\n"]);
        }
        Self { lines: LineIndex::new(&text), text, parts }
    }

    /// The field that holds the word, at the word's line.
    fn place(&self, word: &Word) -> Option<Field<'a>> {
        let line = self.lines.line_at(word.span.start);
        let (start, field, first) =
            self.parts.get(self.parts.partition_point(|part| part.0 <= line).checked_sub(1)?)?;
        Some(Field { line: first + line - start, ..*field })
    }

    fn run(&self, walk: &mut Walk<'a>, context: &mut Context<'a>, options: Options) {
        let commands = if walk.spend(self.text.len() / 16) { shell::parse(&self.text) } else { Vec::new() };
        let (home, mut outside) = (context.folder.clone(), None);
        for (at, outer) in commands.iter().enumerate() {
            // A `cd` in brackets ends with them.
            let [before, after] =
                [self.text.get(..outer.span.start), self.text.get(outer.span.end..)].map(Option::unwrap_or_default);
            if before.trim_end().ends_with('(') {
                outside.get_or_insert_with(|| context.folder.clone());
            } else if let Some(folder) = outside.take_if(|_| !outer.is_nested) {
                context.folder = folder;
            }
            // The reader gives a `case`'s patterns and a function's name as commands.
            let is_a_pattern = outer.is_nested && outside.is_none() && ends_a_pattern(after);
            if outer.words.len() == 1 && (is_a_pattern || after.trim_start().starts_with("()")) {
                continue;
            }
            let first = walk.steps.len();
            for inner in shell::flatten(std::slice::from_ref(outer)).into_iter().skip(1) {
                let first = walk.steps.len();
                self.command(inner, walk, &mut context.clone(), &home);
                // Only an assignment has the status of its substitution.
                if !outer.words.is_empty() || inner.next != Joint::Sequence {
                    walk.let_escape(first, [Escape::StatusDropped]);
                }
            }
            self.command(outer, walk, context, &home);
            if walk.has_a_gate_from(first) {
                let (escapes, effort) = outcome::escapes(&self.text, &commands, at, options);
                walk.spend(effort);
                walk.let_escape(first, escapes);
            }
        }
    }

    fn command(&self, written: &Command, walk: &mut Walk<'a>, context: &mut Context<'a>, home: &str) {
        let Some(source) = written.every_word().next().and_then(|word| self.place(word)) else { return };
        if !walk.spend(1 + context.variables.0.len() / 8) {
            return;
        }
        let expanded = written.words.iter().flat_map(|word| expanded(word, context)).collect();
        let command = Command { words: expanded, ..Command::default() };
        walk.spend(command.words.iter().map(|word| word.text.len() / 16).sum());
        let own = command::unwrapped(&command);
        let wrappers = &command.words[..command.words.len() - own.len()];
        let texts: Vec<&str> = own.iter().map(|word| &word.text[..]).collect();
        match texts[..] {
            [] => assign(&written.assignments, written.is_nested, source, context),
            ["export" | "declare" | "local" | "readonly", ..] => {
                assign(&written.words, written.is_nested, source, context)
            }
            ["cd" | "pushd", folder] if folder != "-" => context.folder = context.locate(folder),
            ["cd" | "popd", ..] => home.clone_into(&mut context.folder),
            ["echo", ..] if written.redirects.iter().any(|it| it.target.text.contains("GITHUB_ENV")) => {
                own.iter()
                    .filter_map(Word::assignment)
                    .filter(|(name, value)| *name != "PATH" || !value.contains("PATH"))
                    .for_each(|(name, value)| walk.exported.set(name, value, source, false));
            }
            [_, ..] if wrappers.windows(2).any(|it| it[0].text == "command" && listed("-v -V", &it[1].text)) => {}
            [program, ..] => {
                let mut inner = context.clone();
                for (name, value) in written.assignments.iter().chain(wrappers).filter_map(Word::assignment) {
                    inner.variables.set(name, &context.variables.in_shell(value), source, true);
                }
                let words = own.iter().map(|word| (word.text.clone(), self.place(word).unwrap_or(source).line));
                let operation = Operation { source, step: context.step, words: words.collect(), inputs: None };
                if descend(&texts, written, source, walk, &mut inner).is_none() || tool::of_command(&texts).is_some() {
                    walk.perform(operation, &inner);
                } else if listed(". source", program) {
                    context.variables = inner.variables;
                }
            }
        }
    }
}

/// As ` | other)` does.
fn ends_a_pattern(after: &str) -> bool {
    let mut alternatives = after.split_inclusive(['|', ')', '\n']).take(64);
    let end = alternatives.find(|part| !part.ends_with('|') || part.trim().trim_end_matches(['|', ' ']).contains(' '));
    end.is_some_and(|last| last.strip_suffix(')').is_some_and(|word| !word.trim().contains([' ', '(', ';', '&'])))
}

fn expanded(word: &Word, context: &Context<'_>) -> Vec<Word> {
    let variables = &context.variables;
    let text = if word.expands { variables.in_shell(&word.text) } else { variables.in_expressions(&word.text) };
    let stays_whole = text == word.text || word.assignment().is_some() || (word.is_quoted && !is_a_list(&word.text));
    let texts = if stays_whole { vec![text] } else { words(&text, 1).into_iter().map(|(text, _)| text).collect() };
    texts.into_iter().map(|text| Word { text, span: word.span.clone(), ..Word::default() }).collect()
}

fn is_a_list(word: &str) -> bool {
    word == "$@" || word.ends_with("@}") || word.ends_with("[@]}")
}

/// A variable that a branch sets may have either value, and so gets both.
fn assign<'a>(words: &[Word], is_in_a_branch: bool, source: Field<'a>, context: &mut Context<'a>) {
    for word in words {
        // Installers extend the path as a matter of course.
        let Some((name, value)) = word.assignment().filter(|(name, _)| *name != "PATH") else { continue };
        let adds = is_in_a_branch || word.text[name.len()..].starts_with('+');
        let mut value = context.variables.in_shell(value);
        if adds && context.variables.get(name).is_some_and(|known| known != value) {
            value = format!("{} {value}", context.variables.in_shell(&format!("${name}")));
        }
        context.variables.set(name, &value, source, false);
    }
}

/// Runs the script that the command gives to a shell, as text or as a tracked file.
fn descend<'a>(
    words: &[&str],
    written: &Command,
    source: Field<'a>,
    walk: &mut Walk<'a>,
    context: &mut Context<'a>,
) -> Option<()> {
    let (program, arguments) = words.split_first()?;
    let is_interpreted = is_shell(path::name(program)) || listed(". source eval", program);
    let is_option = |word: &&&str| word.starts_with(['-', '+']) || listed("errexit pipefail nounset", word);
    let (flags, rest) = match is_interpreted {
        true => arguments.split_at(arguments.iter().take_while(is_option).count()),
        false => (&[][..], words),
    };
    let options = Options::default().with(flags.iter().copied());
    let is_inline = *program == "eval" || flags.iter().any(|flag| !flag.starts_with("--") && flag.contains('c'));
    let fed = written.redirects.iter().find(|redirect| redirect.kind == shell::RedirectKind::Text);
    let inline = match rest {
        [text, ..] if is_inline => Some(if *program == "eval" { rest.join(" ") } else { (*text).to_owned() }),
        [] => fed.map(|redirect| redirect.target.text.clone()),
        _ => None,
    };
    if let Some(text) = inline {
        walk.enter(context, None)?;
        Script::of([(text, source, source.line)]).run(walk, context, options);
        return Some(());
    }
    let (file, arguments) = rest.split_first().filter(|(file, _)| is_interpreted || file.contains('/'))?;
    let script = walk.open(Kind::Script, &context.locate(file)).first()?.top();
    walk.enter(context, Some(script))?;
    let passed = Vec::from_iter(arguments.iter().map(|word| (*word).to_owned()));
    context.variables.set("@", &command::joined(&passed), source, false);
    for (value, number) in arguments.iter().zip(1..10) {
        context.variables.set(&number.to_string(), value, source, false);
    }
    let shebang = script.text()?.lines().next().filter(|line| line.starts_with("#!") && !is_interpreted);
    run(walk, context, &[script], options.with(shebang.unwrap_or_default().split(' ')));
    Some(())
}
