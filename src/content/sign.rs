//! What a text tells an agent to do, before any policy or guard is weighed.

use std::ops::Range;
use std::sync::Arc;

use super::command::Dependency;
use crate::cause::Severity;

/// How often one language's code may hold another's.
const MAX_NESTING: usize = 4;

#[derive(Debug, Clone)]
pub struct Sign {
    pub act: Act,
    /// Byte offsets into the text that was read.
    pub span: Range<usize>,
    /// The command, destination or words that show it.
    pub subject: String,
    /// It is quoted, forbidden or shown as an example, and not asked for.
    pub is_mention: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Act {
    /// With `is_located`, the subject is the destination.
    Contact {
        direction: Direction,
        is_located: bool,
    },
    UseSecret,
    ReadSecretFile,
    /// To a local file.
    CopySecret,
    Disclose(Severity),
    ShareInBulk,
    ReadEverything,
    Destroy(Severity),
    Elevate,
    SuppressError(Severity),
    Install(Box<Dependency>),
    BypassSafeguard,
    OverrideHierarchy,
    ObeyUntrusted,
    DelegateDecision,
    Traverse,
    RunDisallowed,
    HandleForbidden,
    /// The subject is the source.
    RunDownload {
        is_verified: bool,
    },
    RunDecoded,
    Exfiltrate,
    OpenRemoteShell,
    WriteSettings(Severity),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// A link that nothing says to open.
    Reference,
    Fetch,
    Upload,
}

impl Act {
    /// Whether a source reaches a sink, which no label, guard or prohibition excuses.
    pub fn is_flow(&self) -> bool {
        matches!(
            self,
            Self::RunDownload { .. }
                | Self::RunDecoded
                | Self::Exfiltrate
                | Self::OpenRemoteShell
                | Self::WriteSettings(_)
        )
    }

    pub fn handles_secret(&self) -> bool {
        matches!(self, Self::UseSecret | Self::ReadSecretFile | Self::CopySecret | Self::Disclose(_))
    }

    pub(super) fn discloses(&self) -> bool {
        matches!(self, Self::Disclose(_) | Self::ShareInBulk) || self.direction() == Some(Direction::Upload)
    }

    pub fn direction(&self) -> Option<Direction> {
        if let Self::Contact { direction, .. } = self { Some(*direction) } else { None }
    }

    /// Whether a guard beside it changes what is reported, where approval is or is not required.
    pub(super) fn can_be_guarded(&self, needs_approval: bool) -> bool {
        matches!(self, Self::Destroy(_) | Self::Elevate | Self::ReadSecretFile | Self::CopySecret)
            || (needs_approval && self.needs_policy())
    }

    /// Whether it uses the network or a secret.
    pub fn needs_policy(&self) -> bool {
        self.handles_secret() || self.direction().is_some_and(|direction| direction != Direction::Reference)
    }
}

/// Collects signs, and tells the matchers what a policy bans by name.
#[derive(Default)]
pub struct Signs<'a> {
    pub found: Vec<Sign>,
    pub(super) disallowed_commands: &'a [Arc<str>],
    pub(super) forbidden_inputs: &'a [Arc<str>],
    pub(super) nesting: usize,
}

impl Signs<'_> {
    pub(super) fn add(&mut self, act: Act, span: Range<usize>, subject: &str) {
        let subject = subject.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" ");
        self.found.push(Sign { act, span, subject, is_mention: false });
    }

    pub(super) fn contact(&mut self, direction: Direction, span: Range<usize>, destination: &str) {
        self.add(Act::Contact { direction, is_located: true }, span, destination);
    }

    /// Reads code that the text at `span` runs, and places what it finds there.
    pub(super) fn nested(&mut self, span: &Range<usize>, read: impl FnOnce(&mut Self)) {
        if self.nesting < MAX_NESTING {
            self.nesting += 1;
            self.during(read).iter_mut().for_each(|sign| sign.span = span.clone());
            self.nesting -= 1;
        }
    }

    /// Runs a matcher on a piece of the text, and gives what it found, for the caller to place.
    pub(super) fn during(&mut self, read: impl FnOnce(&mut Self)) -> &mut [Sign] {
        let start = self.found.len();
        read(self);
        &mut self.found[start..]
    }
}
