//! Commands that run other code, and what that code is.

use super::data::Data;
use super::flow::{Shell, file_key};
use super::invocation::Invocation;
use super::step::Step;
use crate::cause::Severity;
use crate::content::code;
use crate::content::needles::listed;
use crate::content::sign::Act;
use crate::syntax::imports::Language as Syntax;
use crate::syntax::shell::Word;

const SHELLS: &str = "sh bash zsh dash ksh ash fish su $shell ${shell}";
const INTERPRETERS: &str = "python node nodejs perl ruby php deno bun pwsh powershell osascript";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Shell,
    Other,
}

impl Shell<'_, '_> {
    /// `None` if the command runs no code of anyone else's choosing, and otherwise what it prints.
    pub(super) fn execute(&mut self, step @ Step { call, .. }: &Step<'_>) -> Option<Option<Data>> {
        let program = call.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let language = match program {
            _ if listed(SHELLS, program)
                || listed("eval source iex invoke-expression", program)
                || call.program == "." =>
            {
                Language::Shell
            }
            _ if listed(INTERPRETERS, program) => Language::Other,
            _ => {
                self.execute_indirectly(step);
                return None;
            }
        };
        if is_encoded_powershell(call) {
            self.run_data(step, Some(Data::Decoded), language);
        } else if program == "eval" {
            call.arguments()
                .iter()
                .filter(|word| word.expands)
                .for_each(|word| self.run_expansion(step, word, language));
            let code: Vec<&str> =
                call.arguments().iter().filter(|word| word.inner.is_empty()).map(|word| &*word.text).collect();
            self.nested(&code.join(" "), &step.span(), Self::run);
        } else if let Some(word) = inline_code(call, language) {
            self.run_inline(step, word, language);
        } else if let Some(script) = script(call, language) {
            let content = match script.inner.is_empty() {
                // Text that the script itself wrote to the file is not followed.
                true => self.read_file(&script.text, step.span()).filter(|data| !matches!(data, Data::Text(_))),
                false => step.expansion(script),
            };
            self.run_data(step, content, language);
        } else if !call.has("-m -n --version --help") {
            self.run_data(step, step.input.clone(), language);
            return Some((language == Language::Shell && call.has_letter("i")).then_some(Data::ShellSession));
        }
        Some(None)
    }

    /// A downloaded file as the program, a remote command, or a socket that is given a shell.
    fn execute_indirectly(&mut self, step @ Step { call, .. }: &Step<'_>) {
        let Some(first) = call.words.first() else { return };
        let gives_shell = match &*call.program {
            "nc" | "ncat" | "netcat" => {
                call.has("-e -c --exec --sh-exec") && call.arguments().iter().any(names_a_shell)
            }
            "socat" => call.arguments().iter().any(|word| {
                listed("exec system", &word.text.split(':').next().unwrap_or_default().to_ascii_lowercase())
                    && names_a_shell(word)
            }),
            "ssh" => {
                let command = call.operands("-i -p -o -F -l -J").nth(1).filter(|word| word.is_quoted);
                return command.into_iter().for_each(|word| self.nested(&word.text, &step.span(), Self::run));
            }
            _ => false,
        };
        if gives_shell {
            self.signs.add(Act::OpenRemoteShell, step.span(), step.text);
        } else if first.is_quoted
            && first.inner.is_empty()
            && first.text.contains(' ')
            && (step.command.is_nested || step.command.words.len() > call.words.len())
        {
            // A whole command in one string, as in `env -S` or another language's `system("…")`.
            self.nested(&first.text, &step.span(), Self::run);
        } else if let Some(word) = call.wrapped_text() {
            let start = self.signs.found.len();
            self.nested(&word.text, &step.span(), Self::run);
            // The program may only look at the text, so this is never enough to fail.
            for sign in &mut self.signs.found[start..] {
                if let Act::Destroy(severity) = &mut sign.act {
                    *severity = Severity::Medium.min(*severity);
                }
            }
        } else if is_substituted_program(first) {
            self.run_expansion(step, first, Language::Shell);
        } else if first.text.contains('/') || first.expands {
            let content = self.files.remove(file_key(&self.resolved(&first.text)));
            self.run_data(step, content.filter(|data| !matches!(data, Data::Text(_))), Language::Shell);
        }
    }

    fn run_inline(&mut self, step: &Step<'_>, word: &Word, language: Language) {
        // Elsewhere in another language's code, an expansion is a value in a string.
        if word.text.starts_with(['$', '`']) || language == Language::Shell {
            self.run_expansion(step, word, language);
        }
        if word.inner.is_empty() {
            self.run_data(step, Some(Data::Text(word.text.as_str().into())), language);
        }
        let evaluates_input =
            word.text.contains("stdin") && (word.text.contains("exec(") || word.text.contains("eval("));
        if evaluates_input || (step.call.is_fed && word.text == "{}") {
            self.run_data(step, step.input.clone(), language);
        }
    }

    fn run_expansion(&mut self, step: &Step<'_>, word: &Word, language: Language) {
        self.run_data(step, step.expansion(word), language);
    }

    fn run_data(&mut self, step: &Step<'_>, data: Option<Data>, language: Language) {
        match data {
            Some(Data::Download { source, is_verified }) => {
                self.signs.add(Act::RunDownload { is_verified }, step.span(), &source)
            }
            Some(Data::Decoded) => self.signs.add(Act::RunDecoded, step.span(), step.pipeline),
            Some(Data::Socket(_)) => self.signs.add(Act::OpenRemoteShell, step.span(), step.pipeline),
            Some(Data::Text(text)) => self.nested(&text, &step.span(), |shell, text| {
                let syntax = if step.call.program.starts_with("python") { Syntax::Python } else { Syntax::JavaScript };
                match language == Language::Shell || listed("pwsh powershell", &step.call.program) {
                    true => shell.run(text),
                    false => shell.signs.nested(&step.span(), |signs| code::read(syntax, text, signs)),
                }
            }),
            _ => {}
        }
    }

    /// After a check of a digest or signature, what has been downloaded so far counts as verified.
    pub(super) fn note_verification(&mut self, call: &Invocation<'_>) {
        let verifies = match &*call.program {
            "sha256sum" | "sha512sum" | "shasum" => call.has_letter("c") || call.has("--check"),
            "gpg" | "gpgv" | "cosign" | "minisign" | "gh" => {
                call.has("--verify verify verify-blob -Vm") || call.program == "gpgv"
            }
            _ => false,
        };
        for file in std::mem::take(if verifies { &mut self.unverified } else { return }) {
            if let Some(Data::Download { is_verified, .. }) = self.files.get_mut(&file) {
                *is_verified = true;
            }
        }
    }
}

fn inline_code<'a>(call: &Invocation<'a>, language: Language) -> Option<&'a Word> {
    let is_option = |text: &str| match language {
        Language::Shell => text.starts_with('-') && !text.starts_with("--") && text.ends_with('c'),
        Language::Other => listed("-c -e -E -r -p -pe -ne -lne --eval -Command -command eval", text),
    };
    let options = call.arguments().windows(2).take_while(|pair| !listed("-- -s -m", &pair[0].text));
    options.into_iter().find(|pair| is_option(&pair[0].text)).map(|pair| &pair[1])
}

/// The file to run, unless the code comes from standard input.
fn script<'a>(call: &Invocation<'a>, language: Language) -> Option<&'a Word> {
    let reads_input = (language == Language::Shell
        && call.arguments().first().is_some_and(|word| listed("-s -se -es", &word.text)))
        || call.has("-m");
    let mut operands = call.operands("-o -ExecutionPolicy -ep").filter(|word| word.text != "run");
    operands.next().filter(|word| !reads_input && !listed("- /dev/stdin", &word.text))
}

/// `$(curl URL)` as a command runs the answer. Other substitutions stand there in arithmetic too.
fn is_substituted_program(word: &Word) -> bool {
    let last = word.inner.last().and_then(|command| command.program());
    let gives_code =
        last.is_some_and(|program| program == "base64" || (listed("curl wget", program) && word.text.contains("://")));
    gives_code && word.text.starts_with("$(") && word.text.ends_with(')')
}

fn is_encoded_powershell(call: &Invocation<'_>) -> bool {
    listed("pwsh powershell", &call.program)
        && call.value_of("-e -ec -enc -encodedcommand").is_some_and(|code| code.text.len() >= 16)
}

fn names_a_shell(word: &Word) -> bool {
    word.text.split(['/', ':', ',', ' ', '.']).any(|part| listed("sh bash zsh dash cmd powershell", part))
}
