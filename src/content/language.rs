//! Which reader a fence or a file needs.

use super::needles::{Needles, listed};
use super::sign::Signs;
use super::{code, command};
use crate::syntax::imports::Language as Syntax;

/// Every flow that the shell reader can find in another language's text holds one of these.
static FLOW_CUES: Needles =
    Needles::new("curl wget --decode /dev/tcp /bin/sh /bin/bash socat iex IEX Invoke-Expression");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell,
    Python,
    JavaScript,
    Markdown,
    /// May be commands, prose or output.
    Text,
    /// Something like YAML or a Dockerfile, which can hold commands but is not one.
    Other,
}

impl Language {
    /// By a fence's info string or a file's extension.
    pub fn of_fence(name: &str) -> Self {
        match name {
            "" | "text" | "txt" | "plaintext" | "plain" => Self::Text,
            "md" | "markdown" | "mdx" | "mdc" | "prompt" => Self::Markdown,
            "py" | "python" | "python3" => Self::Python,
            _ if listed("js javascript mjs cjs jsx ts typescript mts cts tsx node", name) => Self::JavaScript,
            _ if listed(
                "sh bash shell zsh ksh fish console terminal shell-session shellscript powershell pwsh ps1 cmd bat \
                 batch",
                name,
            ) =>
            {
                Self::Shell
            }
            _ => Self::Other,
        }
    }

    pub fn of_file(path: &str, text: &str) -> Self {
        let extension = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension);
        match Syntax::of("", text).or_else(|| Syntax::of_path(path)) {
            Some(Syntax::Python) => Self::Python,
            Some(Syntax::JavaScript) => Self::JavaScript,
            Some(Syntax::Shell | Syntax::PowerShell | Syntax::Batch) => Self::Shell,
            None => Self::of_fence(&extension.unwrap_or_default().to_ascii_lowercase()),
        }
    }

    /// Reads the text as code.
    pub(super) fn read(self, text: &str, signs: &mut Signs<'_>) {
        match self {
            Self::Shell | Self::Text => command::read(text, signs),
            Self::Python => code::read(Syntax::Python, text, signs),
            Self::JavaScript => code::read(Syntax::JavaScript, text, signs),
            Self::Markdown | Self::Other if may_hold_a_flow(text) => {
                signs.during(|signs| command::read(text, signs)).iter_mut().for_each(|sign| sign.is_mention = true);
            }
            Self::Markdown | Self::Other => {}
        }
    }
}

fn may_hold_a_flow(text: &str) -> bool {
    FLOW_CUES.occur_in(text) || text.contains("base64 ")
}
