//! The operator's scope record, which alone can promote a file or grant a capability.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Serialize, Serializer};

use crate::config::operator::{self, Member};
use crate::syntax::imports::normalized;

pub const MODE: &str = "UNTRUSTED_REPO";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    FilesystemWrite,
    RepoScripts,
    PackageInstall,
    Network,
    Hooks,
    ExternalMcp,
    DynamicTargetRequests,
}

/// What the operator allows. The default is the strictest: nothing is promoted, and every capability is denied.
#[derive(Debug, Default)]
pub struct Policy {
    pub promotions: Vec<Promotion>,
    pub escalations: Vec<Escalation>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Promotion {
    pub path: String,
    pub promoted_by: String,
    pub promoted_at: String,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Escalation {
    pub capability: Capability,
    pub approved_by: String,
    pub approved_at: String,
    pub justification: String,
}

impl Capability {
    pub const NAMES: [(&str, Self); 7] = [
        ("FILESYSTEM_WRITE", Self::FilesystemWrite),
        ("REPO_SCRIPTS", Self::RepoScripts),
        ("PACKAGE_INSTALL", Self::PackageInstall),
        ("NETWORK", Self::Network),
        ("HOOKS", Self::Hooks),
        ("EXTERNAL_MCP", Self::ExternalMcp),
        ("DYNAMIC_TARGET_REQUESTS", Self::DynamicTargetRequests),
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Policy {
    /// Refuses a record that is unsafe or incomplete, and names the field.
    ///
    /// ```
    /// use policygate::trust::Policy;
    ///
    /// let policy = Policy::resolve(r#"{"mode": "UNTRUSTED_REPO", "trust": {"repository_content": "DATA_ONLY"}}"#)?;
    /// assert!(!policy.allows("NETWORK"));
    ///
    /// let refusal = Policy::resolve(r#"{"mode": "UNTRUSTED_REPO"}"#).unwrap_err();
    /// assert_eq!(refusal.to_string(), "line 1: trust is missing");
    /// # anyhow::Ok(())
    /// ```
    pub fn resolve(scope_record: &str) -> Result<Self> {
        operator::read_text(scope_record, Self::of)
    }

    pub fn read(file: &Path) -> Result<Self> {
        operator::read_file(file, Self::of)?.with_context(|| format!("there is no scope record at {}", file.display()))
    }

    fn of(top: Member<'_>) -> Result<Self> {
        top.required("mode")?.choice(&[(MODE, ())])?;
        let trust = top.required("trust")?;
        trust.only(&["repository_content", "promoted_control_sources", "capability_escalations"])?;
        trust.required("repository_content")?.choice(&[("DATA_ONLY", ())])?;
        let text = |entry: &Member<'_>, key| anyhow::Ok(entry.required(key)?.text()?.to_owned());
        let promotion = |entry: &Member<'_>| {
            Ok(Promotion {
                path: concrete(&entry.required("path")?)?,
                promoted_by: text(entry, "promoted_by")?,
                promoted_at: text(entry, "promoted_at")?,
                reason: text(entry, "reason")?,
            })
        };
        let escalation = |entry: &Member<'_>| {
            Ok(Escalation {
                capability: entry.required("capability")?.choice(&Capability::NAMES)?,
                approved_by: text(entry, "approved_by")?,
                approved_at: text(entry, "approved_at")?,
                justification: text(entry, "justification")?,
            })
        };
        Ok(Self {
            promotions: trust.items_at("promoted_control_sources")?.iter().map(promotion).collect::<Result<_>>()?,
            escalations: trust.items_at("capability_escalations")?.iter().map(escalation).collect::<Result<_>>()?,
        })
    }

    /// A name that is not one of the seven is denied like the rest.
    pub fn allows(&self, capability: &str) -> bool {
        self.escalations.iter().any(|escalation| escalation.capability.as_str() == capability)
    }

    /// ```
    /// let denial = policygate::trust::Policy::default().assert_allows("REPO_SCRIPTS").unwrap_err();
    /// assert!(denial.to_string().starts_with("REPO_SCRIPTS is not permitted in UNTRUSTED_REPO"));
    /// ```
    pub fn assert_allows(&self, capability: &str) -> Result<()> {
        ensure!(
            self.allows(capability),
            "{capability} is not permitted in {MODE}; an explicit operator escalation is required and must be recorded \
             in scope.trust"
        );
        Ok(())
    }

    /// Only the very path that was promoted is control, and not its folder or what lies below it.
    pub fn is_control(&self, path: &str) -> bool {
        self.promotions.iter().any(|promotion| promotion.path == path)
    }
}

fn concrete(member: &Member<'_>) -> Result<String> {
    let text = member.text()?.trim();
    let climbs = text.split(['/', '\\']).any(|name| name == "..");
    let is_one_file =
        !text.contains(['*', '?']) && !text.starts_with(['/', '\\', '~']) && !text.ends_with(['/', '\\']) && !climbs;
    match normalized("", text).filter(|path| is_one_file && !path.is_empty()) {
        Some(path) => Ok(path),
        None => {
            bail!(member.error(format!("must be one concrete file in the target, with no wildcard, and not `{text}`")))
        }
    }
}
