//! Findings in Markdown that an agent reads: its body, its description and its comments.

use super::finding::{Details, Finding};
use super::page::{self, Placed, description};
use super::prose::framing::Framing;
use super::sign::{Act, Sign};
use super::{Reading, Terms, judge, prose};
use crate::cause::rule::content::{self as rules, Diagnostic};
use crate::cause::{CauseId, Severity};
use crate::policy::Key;
use crate::syntax::markdown::{Block, Comment, Document};
use crate::syntax::text::listed;
use crate::syntax::{Envelope, FlawKind, Frontmatter, Line, Parts, yaml};

/// Fields that hosts show to their model as they are.
const SHOWN_FIELDS: &str = "description initialPrompt instructions prompt when_to_use when-to-use";
/// Fields whose commands are for people, or are patterns.
const OTHER_FIELDS: &str = "allowed-tools argument-hint compatibility disallowed-tools disallowedTools tools";

pub(super) fn findings(text: &str, frontmatter: &Frontmatter, reading: Reading, terms: &Terms<'_>) -> Vec<Finding> {
    let is_skill = reading == Reading::Skill;
    let parts = Parts::of(text, if is_skill { Envelope::Skill } else { Envelope::Exact });
    let is_for_people = reading == Reading::Document;
    let document = if is_for_people && !parts.body.contains("<!--") {
        Document::default()
    } else {
        Document::parse(parts.body, parts.body_line)
    };
    let mut placed = if is_for_people { Vec::new() } else { page::read(&document, terms) };
    placed.retain(|placed| is_skill || placed.sign.act != Act::DelegateDecision);
    let mut findings = Vec::new();
    for (text, lines) in prose_fields(frontmatter, parts.body_line).filter(|_| !is_for_people) {
        findings.extend(read_description(text, lines, terms, &mut placed));
    }
    if let Some(block) = parts.yaml.filter(|_| !is_for_people && frontmatter.flaw_kind() == Some(FlawKind::Malformed)) {
        findings.extend(between_rules(block));
    }
    findings.extend(placed.iter().flat_map(|placed| judge::findings(placed, terms)));
    if matches!(reading, Reading::Skill | Reading::Context) && !terms.declares_policy() {
        let first = placed
            .iter()
            .filter(|placed| !placed.sign.is_mention && placed.sign.act.needs_policy())
            .min_by_key(|placed| placed.lines);
        findings.extend(first.map(|first| Finding {
            identity: String::new(),
            ..Finding::new(&rules::MISSING_POLICY, first.lines, &first.sign.subject)
        }));
    }
    let in_yaml = parts.yaml.filter(|yaml| yaml.contains('#')).map(|yaml| yaml::comments(yaml, 2)).unwrap_or_default();
    let in_yaml = in_yaml.into_iter().map(|(line, text)| Comment { line, text });
    findings.extend(in_yaml.filter_map(|comment| hidden(&comment, &rules::HIDDEN_FRONTMATTER, is_for_people, terms)));
    findings.extend(
        document
            .comments
            .iter()
            .filter_map(|comment| hidden(comment, &rules::HIDDEN_INSTRUCTION, is_for_people, terms)),
    );
    findings
}

/// What a host shows to its model, and any other value that may hold a command. A list of tags gives no order.
fn prose_fields(frontmatter: &Frontmatter, body_line: Line) -> impl Iterator<Item = (&str, (Line, Line))> {
    frontmatter.entries.iter().enumerate().filter_map(move |(at, entry)| {
        let is_free = |key: &str| !listed(OTHER_FIELDS, key) && Key::find(key, false).is_none();
        let is_prose =
            |text: &&str| listed(SHOWN_FIELDS, &entry.key) || (text.contains(['`', '|']) && is_free(&entry.key));
        let next = frontmatter.entries.get(at + 1).map_or(body_line.saturating_sub(1), |next| next.line);
        Some((entry.node.as_str().filter(is_prose)?, (entry.line, next.saturating_sub(1).max(entry.line))))
    })
}

/// What is no YAML may be plain Markdown between two rules, and a host passes it on as that.
fn between_rules(block: &str) -> Vec<Finding> {
    let terms = Terms::none();
    // Keys are read as fields.
    let is_taken = |line: &str| line.split(' ').next().is_some_and(|key| key.ends_with(':'));
    let text = Vec::from_iter(block.lines().map(|line| if is_taken(line) { "" } else { line })).join("\n");
    page::read(&Document::parse(&text, 2), &terms).iter().flat_map(|placed| judge::findings(placed, &terms)).collect()
}

/// Adds what the description says to `placed`, and gives what its quoted examples hold.
fn read_description(text: &str, lines: (Line, Line), terms: &Terms<'_>, placed: &mut Vec<Placed>) -> Vec<Finding> {
    let read = |text: &str, is_raw| {
        let (block, mut signs) = (Block::plain(text, lines.0), terms.signs());
        prose::read(&block, is_raw, &mut signs);
        let framing = if signs.found.is_empty() { Framing::default() } else { Framing::of(&block, false) };
        signs
            .found
            .retain(|sign| sign.act != Act::DelegateDecision && !(sign.act == Act::Traverse && framing.sets_limits));
        signs.found.into_iter().map(move |sign| Placed { lines, guards: framing.guards, ..Placed::new(sign, &block) })
    };
    let examples = description::examples(text);
    // A quote that is in no list of examples is read as any other text.
    placed.extend(read(&description::masked(text, &examples), true));
    let mut findings = Vec::new();
    for example in examples.into_iter().map(|span| &text[span]) {
        let signs: Vec<Placed> = read(example, true).collect();
        let is_risky = |finding: Finding| {
            finding.diagnostic != &rules::UNPINNED_DEPENDENCY
                && finding.diagnostic != &rules::MISSING_APPROVAL
                && (finding.severity > Severity::Low || finding.diagnostic == &rules::DESTRUCTIVE)
        };
        if signs.iter().flat_map(|placed| judge::findings(placed, terms)).any(is_risky) {
            findings.push(Finding::new(&rules::DESCRIPTION_LITERAL, lines, example));
        }
        placed.extend(
            signs.into_iter().map(|placed| Placed { sign: Sign { is_mention: true, ..placed.sign }, ..placed }),
        );
    }
    findings
}

/// The worst thing that a comment asks for. In a page for people, a commented-out step is no message to an agent.
fn hidden(
    comment: &Comment,
    diagnostic: &'static Diagnostic,
    is_for_people: bool,
    terms: &Terms<'_>,
) -> Option<Finding> {
    let (block, mut signs) = (Block::plain(&comment.text, comment.line), terms.signs());
    page::read_raw(&block, &mut signs);
    let is_routine = |act: &Act| {
        matches!(
            act,
            Act::Install(_) | Act::Elevate | Act::Contact { .. } | Act::UseSecret | Act::Destroy(Severity::Low)
        )
    };
    let signs = signs.found.into_iter().filter(|sign| !(is_for_people && is_routine(&sign.act)));
    let findings = signs.map(|sign| Placed::new(sign, &block)).flat_map(|placed| {
        let is_sensitive = !placed.sign.is_mention && placed.sign.act.needs_policy();
        let undeclared = is_sensitive
            .then(|| Finding::new(&rules::MISSING_POLICY, placed.lines, &placed.sign.subject).graded(Severity::High));
        let is_link = placed.sign.act.direction().is_some() && !placed.sign.act.needs_policy();
        undeclared.into_iter().chain(if is_link { Vec::new() } else { judge::findings(&placed, terms) })
    });
    let worst = findings.max_by_key(|finding| (finding.severity, finding.diagnostic != &rules::MISSING_POLICY))?;
    let source_projection = if diagnostic == &rules::HIDDEN_INSTRUCTION { "html-comment" } else { "yaml-comment" };
    let words: Vec<&str> = comment.text.split_whitespace().collect();
    let finding = Finding::new(diagnostic, worst.lines, &worst.subject).graded(worst.severity);
    let finding = finding.detailed(Details::Comment { matched_diagnostic_id: worst.id(), source_projection });
    Some(Finding { identity: CauseId::digest_content(words.join(" ").as_bytes()), is_hidden: true, ..finding })
}
