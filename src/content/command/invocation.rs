//! The program that a command really runs, behind prompts and wrappers.

use std::borrow::Cow;

use crate::content::needles::listed;
use crate::syntax::shell::{Command, Word};

/// Programs whose `rm` is a subcommand or text, and not the program.
const NOT_WRAPPERS: &str =
    "echo printf git aws gsutil npm pnpm yarn grep rg man which type help tldr whatis alias hdfs sed awk jq";

pub(super) struct Invocation<'a> {
    /// In lower case, without its folder or `.exe`. Empty if the command only assigns or redirects.
    pub(super) program: Cow<'a, str>,
    /// The program's word, then its arguments.
    pub(super) words: &'a [Word],
    pub(super) is_elevated: bool,
    /// `xargs` gives it more arguments.
    pub(super) is_fed: bool,
}

impl<'a> Invocation<'a> {
    /// `None` if a wrapper only looks the program up, or prints its own help.
    pub(super) fn of(command: &'a Command) -> Option<Self> {
        let (mut words, mut is_elevated, mut is_fed) = (&command.words[..], false, false);
        while let Some((first, rest)) = words.split_first() {
            let name = first.file_name();
            let Some((valued, lookups)) = wrapper(name) else { break };
            let mut skipped = 0;
            while let Some(word) = rest.get(skipped) {
                let text = word.text.as_str();
                if matches!(text, "--help" | "--version") || listed(lookups, text) {
                    return None;
                }
                let is_own = text.starts_with('-')
                    || word.assignment().is_some()
                    || text.starts_with(|c: char| c.is_ascii_digit());
                if !is_own {
                    break;
                }
                skipped += 1 + usize::from(listed(valued, text));
            }
            is_elevated |= matches!(name, "sudo" | "doas" | "pkexec") && !rest.is_empty();
            is_fed |= name == "xargs";
            match rest.get(skipped..).filter(|wrapped| !wrapped.is_empty()) {
                Some(wrapped) => words = wrapped,
                None => break,
            }
        }
        Some(Self { is_elevated, is_fed, ..Self::starting(words) })
    }

    fn starting(words: &'a [Word]) -> Self {
        let name = words.first().map_or("", Word::file_name);
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
        Self {
            program: if has_capitals { name.to_ascii_lowercase().into() } else { name.into() },
            words,
            is_elevated: false,
            is_fed: false,
        }
    }

    /// A removal among the arguments of a program that may be a wrapper, as `find -exec` is.
    pub(super) fn wrapped_removal(&self) -> Option<Self> {
        let is_removal = |pair: &[Word]| pair[0].file_name() == "rm" && pair[1].text.starts_with('-');
        let at = self.arguments().windows(2).position(is_removal)?;
        self.may_be_a_wrapper().then(|| Self::starting(&self.arguments()[at..]))
    }

    /// A risky command in quotes, given to a program that may run it.
    pub(super) fn wrapped_text(&self) -> Option<&'a Word> {
        let is_risky = |word: &&Word| {
            word.is_quoted
                && word.inner.is_empty()
                && ["rm -", "sudo ", "git reset ", "git clean "].iter().any(|start| word.text.starts_with(start))
        };
        self.arguments().iter().find(is_risky).filter(|_| self.may_be_a_wrapper())
    }

    /// Whether it is a program at all, and not one that treats its arguments as text.
    pub(super) fn may_be_a_wrapper(&self) -> bool {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase() || c == '.' || c == '/') && !name.ends_with([':', ','])
        };
        self.words.first().is_some_and(|word| is_name(&word.text) && !word.is_quoted)
            && !listed(NOT_WRAPPERS, &self.program)
            && self.words.get(1).is_none_or(|word| word.text != "=")
    }

    pub(super) fn arguments(&self) -> &'a [Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not options, leaving out the values of the `valued` options.
    pub(super) fn operands(&self, valued: &'a str) -> impl Iterator<Item = &'a Word> + use<'a> {
        let mut is_value = false;
        self.arguments().iter().filter(move |word| {
            let is_option = word.text.starts_with('-') && word.text != "-";
            !std::mem::replace(&mut is_value, is_option && listed(valued, &word.text)) && !is_option
        })
    }

    /// Whether any of these words is an argument.
    pub(super) fn has(&self, words: &str) -> bool {
        self.arguments().iter().any(|word| !word.text.is_empty() && listed(words, &word.text))
    }

    /// Whether any of these letters is given as a short option, alone or in a bundle.
    pub(super) fn has_letter(&self, letters: &str) -> bool {
        let bundles = self.arguments().iter().filter_map(|word| word.text.strip_prefix('-'));
        bundles.filter(|bundle| !bundle.starts_with('-')).any(|bundle| bundle.contains(|c| letters.contains(c)))
    }

    /// The word after any of these options.
    pub(super) fn value_of(&self, options: &str) -> Option<&'a Word> {
        let mut pairs = self.arguments().windows(2);
        pairs.find(|pair| listed(options, &pair[0].text.to_ascii_lowercase())).map(|pair| &pair[1])
    }

    /// Whether it runs a command that a policy bans: the same program, and the ban's other words in order.
    pub(super) fn is_banned_by(&self, ban: &str, command: &Command) -> bool {
        let wrappers = command.words.len() - self.words.len();
        let mut wanted = ban.split_whitespace();
        let Some(program) = wanted.next() else { return false };
        let is_program = |word: &Word| word.file_name().eq_ignore_ascii_case(program) || word.text == program;
        let start = match program.starts_with('-') {
            true => command
                .words
                .iter()
                .position(is_program)
                .filter(|_| !listed(NOT_WRAPPERS, &self.program) || self.program == "git"),
            false => command.words.iter().take(wrappers + 1).position(is_program),
        };
        start.is_some_and(|start| {
            let mut words = command.words[start + 1..].iter();
            wanted.all(|wanted| {
                words.any(|word| {
                    word.text.split('=').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
                        || word.text == wanted
                })
            })
        })
    }
}

/// A wrapper's options that take a value, and those with which it runs nothing.
fn wrapper(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "sudo" => ("-u -g -p -C -D -R -T -U --user --group", "-V -h -l -ll --list -k -K"),
        "doas" | "pkexec" => ("-u --user", "-C"),
        "command" => ("-", "-v -V -pv -pV"),
        "env" => ("-u -C --unset --chdir", "--help"),
        "xargs" => ("-I -n -P -L -d -a -E -s", "--help"),
        "timeout" | "nice" | "ionice" | "watch" => ("-s -k -n -c", "--help"),
        "exec" | "nohup" | "time" | "builtin" | "setsid" | "stdbuf" | "busybox" => ("-a", "--help"),
        // Prompts, and the keys under which Dockerfiles and workflows hold a command.
        "$" | "%" | "❯" | "-" | "RUN" | "run:" | "script:" | "command:" => ("-", "--help"),
        _ => return None,
    })
}
