//! What a command's output is, as far as that matters for safety.

use std::rc::Rc;

use super::invocation::Invocation;
use crate::content::needles::{holds_any, listed};

/// Programs that pass on only a part of what they read.
const FILTERS: &str = "grep egrep rg awk sed cut jq yq";
const PRINTERS: &str = "cat head tail less more bat type get-content gc strings xxd od hexdump base64 base32 gzip \
    sort tr nl tac rev tar zip openssl gpg security";
/// Programs whose output says nothing of their input.
const SUMMARIZERS: &str = "wc sha256sum sha512sum shasum md5sum cksum test true false ls stat file ssh-add";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Data {
    /// Literal text.
    Text(Rc<str>),
    /// What an interactive shell prints.
    ShellSession,
    /// A whole repository or folder of logs.
    Bulk,
    /// One credential, by the name of its variable or file.
    Credential(Rc<str>),
    Decoded,
    Download {
        source: Rc<str>,
        is_verified: bool,
    },
    /// What arrives on a connection to this host.
    Socket(Rc<str>),
    Environment,
    /// The contents of this secret file.
    Secret(Rc<str>),
}

impl Data {
    /// Of two things that a command reads, the one to keep following.
    pub(super) fn graver(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        let rank = |data: &Option<Self>| match data {
            None => 0,
            Some(Self::Text(_)) => 1,
            Some(Self::ShellSession | Self::Bulk) => 2,
            Some(Self::Credential(_)) => 3,
            Some(Self::Decoded | Self::Download { .. } | Self::Socket(_)) => 4,
            Some(Self::Environment | Self::Secret(_)) => 5,
        };
        if rank(&other) > rank(&one) { other } else { one }
    }

    /// What to call it, if it must not leave the machine.
    pub(super) fn secret_name(&self) -> Option<&str> {
        match self {
            Self::Secret(name) | Self::Credential(name) => Some(name),
            Self::Environment => Some("the environment"),
            _ => None,
        }
    }
}

/// Whether the program prints the files that it is given.
pub(super) fn prints_files(call: &Invocation<'_>) -> bool {
    let is_quiet = match &*call.program {
        "grep" | "egrep" | "rg" => call.has_letter("qclL") || call.has("--quiet --count"),
        "sed" => call.has_letter("i"),
        "openssl" => !call.has("enc base64 -text") || call.has("-noout") && !call.has("-text"),
        "security" => !call.has("cms"),
        "gpg" => !call.has("-d --decrypt -c"),
        _ => false,
    };
    (listed(PRINTERS, &call.program) || listed(FILTERS, &call.program)) && !is_quiet
}

/// Whether the program only shows or edits the text that it is fed.
pub(super) fn keeps_text_literal(call: &Invocation<'_>) -> bool {
    [PRINTERS, FILTERS, SUMMARIZERS, "tee pbcopy xclip clip uniq column fold echo printf"]
        .iter()
        .any(|list| listed(list, &call.program))
}

/// What a program that is no client and no interpreter prints, given what it reads.
pub(super) fn output(call: &Invocation<'_>, input: Option<Data>) -> Option<Data> {
    let program = &*call.program;
    let is_bare = call.operands("-").next().is_none();
    match program {
        "env" | "printenv" if is_bare && call.words[0].text.starts_with(['e', 'p', '/']) => Some(Data::Environment),
        "export" | "declare" if is_bare && call.has("-p -x") => Some(Data::Environment),
        "get-childitem" | "gci" | "dir" if call.has("env: Env:") => Some(Data::Environment),
        "gh" | "gcloud" if call.has("auth") && call.has("token print-access-token") => {
            Some(Data::Credential(if program == "gh" { "GH_TOKEN" } else { "access token" }.into()))
        }
        "security" if call.has("dump-keychain") => Some(Data::Secret("the keychain".into())),
        "security" if call.has("cms") && call.has("-D") => Some(Data::Secret("a provisioning profile".into())),
        "gpg" if call.has("--export-secret-keys") => Some(Data::Secret("GnuPG keys".into())),
        "tar" | "zip" if call.has(". ./ ~ $HOME") && !call.has("-C") => Data::graver(Some(Data::Bulk), input),
        _ if decodes(call) => match input {
            Some(Data::Text(_)) | None => Some(Data::Decoded),
            other => other,
        },
        _ if listed(SUMMARIZERS, program) => None,
        _ if listed(FILTERS, program) => filtered(call, input?),
        _ if listed(PRINTERS, program) || listed("tee echo printf xargs gunzip zcat uniq iconv cp mv", program) => {
            input
        }
        _ => input.filter(|data| matches!(data, Data::Download { .. } | Data::Decoded | Data::Socket(_))),
    }
}

fn decodes(call: &Invocation<'_>) -> bool {
    match &*call.program {
        "base64" | "base32" | "basenc" => call.has_letter("dD") || call.has("--decode"),
        "openssl" => call.has("-d"),
        "xxd" => call.has_letter("r"),
        "rev" | "uudecode" => true,
        "printf" | "echo" => call.arguments().iter().any(|word| word.text.matches("\\x").nth(7).is_some()),
        _ => false,
    }
}

fn filtered(call: &Invocation<'_>, input: Data) -> Option<Data> {
    let pattern = call.operands("-").next().map(|word| word.text.to_ascii_lowercase()).unwrap_or_default();
    let keeps_names_only =
        (call.program == "cut" && call.has("-f1")) || (call.program == "sed" && pattern.contains("=.*"));
    let names_settings = call.program != "cut" && pattern.contains(char::is_alphabetic) && !pattern.contains("print");
    match input {
        _ if !prints_files(call) => None,
        Data::Environment | Data::Secret(_) | Data::Credential(_) if keeps_names_only => None,
        Data::Environment | Data::Secret(_) if call.has_letter("v") || pattern == "." => Some(input),
        Data::Environment | Data::Secret(_) if names_settings && !holds_any(&pattern, "key token secret pass aws") => {
            None
        }
        Data::Environment => Some(Data::Credential("the environment".into())),
        Data::Secret(file) => Some(Data::Credential(file)),
        other => Some(other),
    }
}
