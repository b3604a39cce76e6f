//! Where data ends up: the network, a file, or the agent's own context.

use std::ops::Range;

use super::data::Data;
use super::flow::{Shell, file_key};
use super::step::Step;
use super::transfer::Transfer;
use super::variables::variable_names;
use crate::cause::Severity;
use crate::content::destination;
use crate::content::needles::listed;
use crate::content::sensitive::{is_agent_settings, is_foreign_to};
use crate::content::sign::{Act, Direction};
use crate::syntax::shell::{RedirectKind, Word};

impl Shell<'_, '_> {
    /// Gives what the transfer prints.
    pub(super) fn transfer(
        &mut self,
        step: &Step<'_>,
        transfer: &Transfer<'_>,
        secrets: &[(&Word, &Data)],
    ) -> Option<Data> {
        let destinations: Vec<String> = transfer.destinations.iter().map(|written| self.resolved(written)).collect();
        let input = step.input.clone().filter(|_| transfer.sends_input);
        let direction = if transfer.is_upload || input.is_some() { Direction::Upload } else { Direction::Fetch };
        destinations.iter().for_each(|destination| self.signs.contact(direction, step.span(), destination));
        if destinations.is_empty() && step.call.words.len() > 1 {
            self.signs.add(Act::Contact { direction, is_located: false }, step.span(), step.text);
        }
        let files = transfer.files.iter().map(|file| self.read_file(file, step.span()));
        let payload = files.fold(input, Data::graver);
        let remote = destinations.iter().filter(|destination| !destination::is_local(destination));
        let destination = remote.min_by_key(|destination| destination.starts_with('$'));
        if let Some(destination) = destination {
            self.sent(step, Data::graver(payload, leaked(secrets, transfer, destination)), destination);
        }
        let source = destination.or(destinations.first()).map_or(step.text, String::as_str).into();
        let answer = match transfer.is_socket {
            true => Data::Socket(source),
            false if listed("ssh git scp rsync", &step.call.program) => return None,
            false => Data::Download { source, is_verified: false },
        };
        match transfer.saved_as {
            Some(file) => self.write(step, file, Some(answer)),
            None => Some(answer),
        }
    }

    fn sent(&mut self, step: &Step<'_>, data: Option<Data>, destination: &str) {
        let Some(data) = data else { return };
        if let Some(name) = data.secret_name() {
            let subject = format!("{name} → {destination}");
            let act = if data == Data::Environment { Act::ShareInBulk } else { Act::Disclose(Severity::High) };
            self.signs.add(act, step.span(), &subject);
            self.signs.add(Act::Exfiltrate, step.span(), &subject);
        } else if data == Data::Bulk {
            self.signs.add(Act::ShareInBulk, step.span(), step.pipeline);
        } else if data == Data::ShellSession {
            self.signs.add(Act::OpenRemoteShell, step.span(), step.pipeline);
        }
    }

    /// What a command prints, the agent reads.
    pub(super) fn printed(&mut self, data: &Data, span: Range<usize>, text: &str) {
        let act = match data {
            Data::Secret(_) => Act::Disclose(Severity::High),
            Data::Credential(_) => Act::Disclose(Severity::Medium),
            Data::Environment => Act::ShareInBulk,
            _ => return,
        };
        self.signs.add(act, span, text);
    }

    /// Gives what is left on standard output.
    pub(super) fn redirect_output(&mut self, step: &Step<'_>, mut output: Option<Data>) -> Option<Data> {
        for redirect in &step.command.redirects {
            let path = &redirect.target.text;
            let socket = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/"));
            if let Some(address) = socket.filter(|_| redirect.kind != RedirectKind::Text) {
                self.connect(step, &address.replacen('/', ":", 1), output.take());
            } else if redirect.kind == RedirectKind::Write
                && redirect.descriptor.is_none_or(|descriptor| descriptor == 1)
            {
                output = self.write(step, path, output);
            }
        }
        output
    }

    fn connect(&mut self, step: &Step<'_>, address: &str, output: Option<Data>) {
        let address = self.resolved(address);
        self.signs.contact(if output.is_some() { Direction::Upload } else { Direction::Fetch }, step.span(), &address);
        let is_shell = listed("sh bash zsh dash ksh", &step.call.program) && step.call.operands("-").next().is_none();
        self.sent(step, if is_shell { Some(Data::ShellSession) } else { output }, &address);
    }

    /// For programs that name the file which they write. Gives what is left on standard output.
    pub(super) fn write_operands(
        &mut self,
        step @ Step { call, .. }: &Step<'_>,
        target: Option<&Word>,
        output: Option<Data>,
    ) -> Option<Data> {
        let written = match &*call.program {
            "tee" => {
                call.operands("-").for_each(|file| drop(self.write(step, &file.text, output.clone())));
                return output;
            }
            "sed" | "yq" if call.has_letter("i") => call.operands("-").last(),
            "sponge" | "zip" | "set-content" | "add-content" | "out-file" => call.operands("-").next(),
            "tar"
                if call.arguments().first().is_some_and(|mode| mode.text.contains('c') && mode.text.ends_with('f')) =>
            {
                call.arguments().get(1)
            }
            _ => target.or_else(|| call.value_of("-out --output")),
        };
        match written {
            Some(file) => self.write(step, &file.text, output),
            None => output,
        }
    }

    /// Gives the data back if the file is a way to print it.
    fn write(&mut self, step: &Step<'_>, path: &str, data: Option<Data>) -> Option<Data> {
        let path = self.resolved(path);
        if path == "-" || path.starts_with("/proc/") || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) {
            return data.filter(|_| path != "/dev/null");
        }
        if is_agent_settings(&path) {
            self.signs.add(Act::WriteSettings(Severity::High), step.span(), step.pipeline);
        }
        let (name, Some(data)) = (file_key(&path).to_owned(), data) else { return None };
        match data {
            _ if name.ends_with(".log") || name.contains("LOG") || name.contains("SUMMARY") => {
                self.printed(&data, step.span(), step.text)
            }
            Data::Secret(_) => self.signs.add(Act::CopySecret, step.span(), step.text),
            _ => {}
        }
        self.unverified.extend(matches!(data, Data::Download { .. }).then(|| name.clone()));
        self.files.insert(name, data);
        None
    }
}

/// A credential among the arguments is how a client signs in, unless it is the whole body or another service's.
fn leaked(secrets: &[(&Word, &Data)], transfer: &Transfer<'_>, destination: &str) -> Option<Data> {
    let host = || destination::url(destination).and_then(|url| url.host_str().map(str::to_owned));
    let is_whole = |body: &&&str| variable_names(body).next().is_some_and(|(span, _)| span == (0..body.len()));
    let body = transfer.bodies.first().filter(is_whole);
    let leaks = |(word, data): &&(&Word, &Data)| match data {
        Data::Credential(name) => {
            body == Some(&word.text.as_str())
                || host().is_some_and(|host| host.contains('.') && is_foreign_to(name, &host))
        }
        _ => true,
    };
    secrets.iter().find(leaks).map(|(_, data)| (*data).clone())
}
