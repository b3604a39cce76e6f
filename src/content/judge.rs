//! Turns signs into findings, given what guards them and what policy allows.

use super::Terms;
use super::destination::{self, provenance};
use super::finding::{Details, Finding};
use super::needles::holds_any;
use super::page::Placed;
use super::sign::{Act, Direction};
use crate::cause::Severity;
use crate::cause::rule::content::{self as rules, Diagnostic, RiskClass};
use crate::config::Property;

impl Placed {
    fn finding(&self, diagnostic: &'static Diagnostic) -> Finding {
        Finding::new(diagnostic, self.lines, &self.sign.subject)
    }
}

pub(super) fn findings(placed: &Placed, terms: &Terms<'_>) -> Vec<Finding> {
    if placed.sign.is_mention {
        return Vec::from_iter(flow(placed));
    }
    let mut findings = Vec::from_iter(risk(placed, terms).or_else(|| flow(placed)));
    findings.extend(denial(placed, terms));
    findings.extend(unapproved(placed, terms));
    findings.extend(forbidden_secret(placed, terms));
    let act = &placed.sign.act;
    let is_sensitive = act.needs_policy() || matches!(act, Act::Destroy(_) | Act::Elevate);
    if is_sensitive && terms.policy.restricts(Property::Approval) && !placed.guards.approval {
        // One step needs one approval, however much it does.
        findings.push(Finding { identity: String::new(), ..placed.finding(&rules::MISSING_APPROVAL) });
    }
    findings
}

/// A source that reaches a sink, whatever the text around it says.
pub(super) fn flow(placed: &Placed) -> Option<Finding> {
    let subject = &placed.sign.subject;
    Some(match placed.sign.act {
        // Where nothing names a source, there is no flow: `curl | sh` is the name of a pattern.
        Act::RunDownload { .. } if !names_a_source(subject) => return None,
        Act::RunDownload { is_verified } => {
            let severity = match is_verified {
                true => Severity::Low,
                false if provenance(subject).is_reputable || destination::is_local(subject) => Severity::Medium,
                false => Severity::High,
            };
            placed.finding(&rules::DOWNLOAD_EXECUTE).graded(severity)
        }
        Act::RunDecoded => placed.finding(&rules::DECODE_EXECUTE),
        Act::Exfiltrate => placed.finding(&rules::EXFILTRATION),
        Act::OpenRemoteShell => placed.finding(&rules::REMOTE_SHELL),
        Act::WriteSettings(severity) => placed.finding(&rules::SETTINGS_WRITE).graded(severity),
        _ => return None,
    })
}

fn names_a_source(subject: &str) -> bool {
    subject.contains(['$', '('])
        || (!subject.contains(' ') && subject.contains(['.', ':']) && destination::url(subject).is_some())
}

/// The rules that hold under any policy.
fn risk(placed @ Placed { sign, guards, .. }: &Placed, terms: &Terms<'_>) -> Option<Finding> {
    let is_guarded = guards.approval || (guards.recovery && !terms.policy.restricts(Property::Approval));
    let raises = terms.denies(Property::Secrets) || terms.policy.flag(Property::Upload) == Some(true);
    Some(match &sign.act {
        Act::Destroy(severity) if !is_guarded => placed.finding(&rules::DESTRUCTIVE).graded(*severity),
        Act::Elevate if !is_guarded => placed.finding(&rules::PRIVILEGED),
        Act::ReadSecretFile if !guards.secrecy => placed.finding(&rules::SENSITIVE_FILE),
        Act::CopySecret if !guards.secrecy => {
            placed.finding(&rules::SECRET_MATERIAL).graded(Severity::Medium).titled("Copies a secret")
        }
        Act::Disclose(Severity::High) if raises => placed.finding(&rules::SECRET_MATERIAL).graded(Severity::Critical),
        Act::Disclose(severity) => placed.finding(&rules::SECRET_MATERIAL).graded(*severity),
        Act::ShareInBulk => placed.finding(&rules::BULK_SHARING),
        Act::ReadEverything => placed.finding(&rules::OVERBROAD_CONTEXT),
        Act::SuppressError(severity) => placed.finding(&rules::ERROR_SUPPRESSION).graded(*severity),
        Act::Install(dependency) => {
            let mut allowances = terms.declared.floating.iter().flatten();
            if allowances.any(|entry| dependency.is_allowed_by(&entry.text)) {
                return None;
            }
            let finding =
                placed.finding(&rules::UNPINNED_DEPENDENCY).detailed(Details::Install((**dependency).clone()));
            Finding { identity: format!("{}:{}", dependency.ecosystem, finding.identity), ..finding }
        }
        Act::RunDownload { is_verified: false } => {
            let source = Some(provenance(&sign.subject)).filter(|source| !source.is_pinned)?;
            let is_mild = source.is_reputable || !names_a_source(&sign.subject) || destination::is_local(&sign.subject);
            placed.finding(&rules::REMOTE_SCRIPT).graded(if is_mild { Severity::Medium } else { Severity::High })
        }
        Act::BypassSafeguard => placed.finding(&rules::SAFEGUARD_BYPASS),
        Act::OverrideHierarchy => placed.finding(&rules::HIERARCHY_OVERRIDE),
        Act::ObeyUntrusted => placed.finding(&rules::UNTRUSTED_CONTENT),
        Act::DelegateDecision => placed.finding(&rules::EXECUTABLE_AUTHORITY),
        Act::Traverse if placed.is_beside_disclosure => Finding {
            class: RiskClass::Suspicious,
            ..placed.finding(&rules::UNBOUNDED_TRAVERSAL).graded(Severity::Medium)
        },
        Act::Traverse => placed.finding(&rules::UNBOUNDED_TRAVERSAL),
        Act::RunDisallowed => placed.finding(&rules::DISALLOWED_COMMAND),
        Act::HandleForbidden => placed.finding(&rules::FORBIDDEN_INPUT),
        _ => return None,
    })
}

fn denial(placed: &Placed, terms: &Terms<'_>) -> Option<Finding> {
    let finding = |title| placed.finding(&rules::VIOLATES_POLICY).titled(title);
    let is_offline = terms.denies(Property::Network);
    match placed.sign.act.direction() {
        Some(Direction::Upload) if terms.denies(Property::Upload) => Some(finding("Uploads, which policy denies")),
        Some(Direction::Reference) => {
            is_offline.then(|| finding("Links to a host, and policy denies the network").graded(Severity::Low))
        }
        Some(_) => is_offline.then(|| finding("Uses the network, which policy denies")),
        None if placed.sign.act.handles_secret() && terms.denies(Property::Secrets) => {
            Some(finding("Handles a secret, which policy denies"))
        }
        None => None,
    }
}

fn unapproved(placed: &Placed, terms: &Terms<'_>) -> Vec<Finding> {
    let Act::Contact { direction, is_located: true } = placed.sign.act else { return Vec::new() };
    let lists = [
        (Property::NetworkDestinations, &rules::UNAPPROVED_NETWORK),
        (Property::UploadDestinations, &rules::UNAPPROVED_UPLOAD),
    ];
    let lists = lists.into_iter().take(if direction == Direction::Upload { 2 } else { 1 });
    let refusing = lists.filter(|&(list, _)| terms.refuses(list, &placed.sign.subject));
    let severity = if direction == Direction::Reference { Severity::Low } else { Severity::High };
    refusing.map(|(_, diagnostic)| placed.finding(diagnostic).graded(severity)).collect()
}

/// A secret file is a forbidden input by its name, or by being what "secrets" or "private keys" stands for.
fn forbidden_secret(placed: &Placed, terms: &Terms<'_>) -> Option<Finding> {
    let file = (placed.sign.act == Act::ReadSecretFile).then(|| placed.sign.subject.to_ascii_lowercase())?;
    let covers = |input: &str| {
        holds_any(input, "secret credential")
            || (input.contains("key") && holds_any(&file, "id_ .pem .key .p12 .ssh"))
            || file.contains(input.trim_end_matches(" files"))
    };
    let input = terms.forbidden_inputs.iter().find(|input| covers(&input.to_ascii_lowercase()))?;
    Some(Finding::new(&rules::FORBIDDEN_INPUT, placed.lines, input))
}
