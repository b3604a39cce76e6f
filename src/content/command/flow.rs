//! Walks a script in order, following data through pipes, substitutions, variables and files.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{self, Data};
use super::invocation::Invocation;
use super::step::Step;
use super::{install, risk, transfer};
use crate::cause::Severity;
use crate::content::needles::listed;
use crate::content::sensitive::is_secret_file;
use crate::content::sign::{Act, Direction, Signs};
use crate::syntax::shell::{self, Command, Joint, RedirectKind, Word};

/// How often text may be run as code inside other text.
const MAX_NESTING: usize = 6;
const MAX_SUBJECT: usize = 1024;
/// Programs that take the name of a secret file without reading it.
const NOT_READERS: &str = "echo printf touch ls rm chmod chown test [ [[ git mkdir ssh-keygen stat find cd for";

pub(super) struct Shell<'s, 'p> {
    pub(super) signs: &'s mut Signs<'p>,
    pub(super) variables: FxHashMap<String, Data>,
    /// By the file's last name.
    pub(super) files: FxHashMap<String, Data>,
    /// The downloaded files that no check has followed yet.
    pub(super) unverified: Vec<String>,
    /// The variables that `: "${NAME:?}"` has demanded.
    pub(super) required: FxHashSet<String>,
    /// Where the last `cd` led.
    folder: String,
    nesting: usize,
    /// How many more bytes may be read as nested code, which keeps the work linear.
    budget: usize,
}

impl<'s, 'p> Shell<'s, 'p> {
    pub(super) fn new(text: &str, signs: &'s mut Signs<'p>) -> Self {
        let (variables, files, unverified, required) = Default::default();
        Self {
            signs,
            variables,
            files,
            unverified,
            required,
            folder: String::new(),
            nesting: 0,
            budget: 2 * MAX_NESTING * text.len(),
        }
    }

    pub(super) fn run(&mut self, text: &str) {
        self.list(&shell::parse(text), text, false);
    }

    /// Reads code that a command at `span` runs, and places what it finds there.
    pub(super) fn nested(&mut self, code: &str, span: &Range<usize>, read: impl FnOnce(&mut Self, &str)) {
        let Some(budget) = self.budget.checked_sub(code.len()).filter(|_| self.nesting < MAX_NESTING) else {
            // Code that is wrapped too often to follow is as hidden as code that is encoded.
            return self.signs.add(Act::RunDecoded, span.clone(), excerpt(code, &(0..code.len())));
        };
        let start = self.signs.found.len();
        (self.budget, self.nesting) = (budget, self.nesting + 1);
        read(self, code);
        self.nesting -= 1;
        self.signs.found[start..].iter_mut().for_each(|sign| sign.span = span.clone());
    }

    /// Gives what the commands print if that `is_captured`, and otherwise reports it.
    pub(super) fn list(&mut self, commands: &[Command], text: &str, is_captured: bool) -> Option<Data> {
        let mut captured = None;
        let mut pipelines = shell::pipelines(commands).peekable();
        let mut is_conditional = false;
        while let Some(pipeline) = pipelines.next() {
            let (Some(first), Some(last)) = (pipeline.first(), pipeline.last()) else { continue };
            let (start, span) = (self.signs.found.len(), first.span.start..last.span.end);
            let source = excerpt(text, &span);
            let output = pipeline.iter().fold(None, |input, command| self.command(command, text, source, input));
            match output {
                Some(data) if !is_captured => self.printed(&data, span.clone(), source),
                output => captured = Data::graver(captured, output),
            }
            let next = pipelines.peek().and_then(|next| next.first()).filter(|_| last.next == Joint::Or);
            if next.is_some_and(|next| matches!(next.program(), Some("true" | ":"))) {
                self.suppressed(start, span.clone(), source);
            }
            if !is_conditional && !is_captured && !first.is_nested && pipeline.len() == 1 {
                self.note_required(first);
            }
            self.find_banned_pipeline(pipeline, span);
            is_conditional = matches!(last.next, Joint::And | Joint::Or);
        }
        captured
    }

    /// Gives what the command prints.
    fn command(&mut self, command: &Command, text: &str, pipeline: &str, piped: Option<Data>) -> Option<Data> {
        command.assignments.iter().for_each(|word| self.assign(word, text));
        let call = Invocation::of(command)?;
        if matches!(&*call.program, "export" | "local" | "readonly" | "declare") && call.operands("-").next().is_some()
        {
            call.operands("-").for_each(|word| self.assign(word, text));
            return None;
        }
        for word in &command.words[..command.words.len() - call.words.len()] {
            self.expand(word, text);
        }
        let expansions = call.words.iter().map(|word| self.expand(word, text)).collect();
        let input = self.redirected_input(command, text).or(piped);
        let step = Step { command, call, text: excerpt(text, &command.span), pipeline, input, expansions };
        self.report_risks(&step);
        let transfers = transfer::transfers(&step.call);
        for (url, direction) in transfer::urls(&step.call).filter(|_| transfers.is_empty()) {
            self.signs.contact(direction, step.span(), url);
        }
        let secrets = if transfers.is_empty() { Vec::new() } else { step.secret_arguments() };
        let output = match self.execute(&step) {
            Some(output) => output,
            None if transfers.is_empty() => self.filter(&step),
            None => transfers.iter().fold(None, |output, transfer| self.transfer(&step, transfer, &secrets).or(output)),
        };
        self.redirect_output(&step, output)
    }

    fn report_risks(&mut self, step @ Step { call, command, text, .. }: &Step<'_>) {
        let destroys = risk::destruction(call, &self.folder).map(Act::Destroy);
        for act in destroys.into_iter().chain(risk::is_privileged(call).then_some(Act::Elevate)) {
            self.signs.add(act, step.span(), text);
        }
        for dependency in install::floating(call, &self.required) {
            let reference = dependency.reference.clone();
            self.signs.add(Act::Install(dependency.into()), step.span(), &reference);
        }
        for ban in self.signs.disallowed_commands.iter().filter(|ban| call.is_banned_by(ban, command)) {
            self.signs.add(Act::RunDisallowed, step.span(), ban);
        }
    }

    /// For bans such as `curl | sh`.
    fn find_banned_pipeline(&mut self, pipeline: &[Command], span: Range<usize>) {
        for ban in self.signs.disallowed_commands.iter().filter(|ban| ban.contains('|')) {
            let mut commands = pipeline.iter();
            let runs = |command: &Command, stage| {
                Invocation::of(command).is_some_and(|call| call.is_banned_by(stage, command))
            };
            if ban.split('|').all(|stage| commands.any(|command| runs(command, stage))) {
                self.signs.add(Act::RunDisallowed, span.clone(), ban);
            }
        }
    }

    /// A program that neither runs code nor uses the network.
    fn filter(&mut self, step @ Step { call, .. }: &Step<'_>) -> Option<Data> {
        let program = &*call.program;
        let mut read = step.expansions.iter().cloned().fold(step.input.clone(), Data::graver);
        if matches!(program, "echo" | "printf") && matches!(read, None | Some(Data::Text(_))) {
            let words: Vec<&str> = call
                .arguments()
                .iter()
                .map(|word| &*word.text)
                .skip_while(|text| text.starts_with(['-', '%']))
                .collect();
            read = Some(Data::Text(words.join(" ").replace("\\n", "\n").into()));
        } else if program == "cd" {
            self.folder = call.operands("-").next().map_or("~".to_owned(), |folder| self.resolved(&folder.text));
        } else if program == "set" && call.words.len() == 1 && step.command.next == Joint::Pipe {
            return Some(Data::Environment);
        } else if program == "printenv" {
            return call.operands("-").next().map_or(Some(Data::Environment), |name| self.variable(&name.text));
        } else if let Some(Data::Text(code)) = &step.input
            && !data::keeps_text_literal(call)
            && !step.command.redirects.iter().any(|redirect| redirect.kind == RedirectKind::Text)
        {
            // A consumer that is not known may run what it is piped.
            self.nested(code, &step.span(), Self::run);
        }
        let copies = matches!(program, "cp" | "mv" | "install" | "ln");
        let mut files: Vec<&Word> = call.operands("-o -out -keyout --exclude").collect();
        let target = if copies { files.pop() } else { None };
        let has_pattern = listed("grep egrep rg sed awk jq yq", program);
        if !listed(NOT_READERS, program) && program != "tee" {
            for file in files.iter().skip(has_pattern.into()) {
                let content = self.read_file(&file.text, step.span());
                read = Data::graver(read, content.filter(|_| copies || data::prints_files(call)));
            }
        }
        self.note_verification(call);
        let output = data::output(call, read);
        self.write_operands(step, target, output)
    }

    pub(super) fn read_file(&mut self, path: &str, span: Range<usize>) -> Option<Data> {
        let path = self.resolved(path);
        if is_secret_file(&path) {
            self.signs.add(Act::ReadSecretFile, span, &path);
            return Some(Data::Secret(path.into()));
        }
        self.files.get(file_key(&path)).cloned()
    }

    fn redirected_input(&mut self, command: &Command, text: &str) -> Option<Data> {
        let mut input = None;
        for redirect in &command.redirects {
            let (target, expansion) = (&redirect.target, self.expand(&redirect.target, text));
            input = match redirect.kind {
                RedirectKind::Read => expansion
                    .filter(|_| !target.inner.is_empty())
                    .or_else(|| self.read_file(&target.text, command.span.clone())),
                RedirectKind::Text => Data::graver(Some(Data::Text(target.text.as_str().into())), expansion),
                _ => input,
            };
        }
        input
    }

    fn suppressed(&mut self, since: usize, span: Range<usize>, text: &str) {
        let severity = |act: &Act| match act {
            Act::Destroy(Severity::Low) | Act::ReadSecretFile => Some(Severity::Low),
            Act::Elevate | Act::Disclose(Severity::Medium) => Some(Severity::Medium),
            Act::Destroy(_) | Act::Disclose(_) | Act::CopySecret => Some(Severity::High),
            _ => (act.direction() == Some(Direction::Upload)).then_some(Severity::High),
        };
        if let Some(severity) = self.signs.found[since..].iter().filter_map(|sign| severity(&sign.act)).max() {
            self.signs.add(Act::SuppressError(severity), span, text);
        }
    }
}

pub(super) fn file_key(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn excerpt<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    let source = text.get(span.clone()).unwrap_or_default();
    &source[..source.floor_char_boundary(MAX_SUBJECT)]
}
