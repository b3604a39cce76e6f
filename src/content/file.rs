//! One file, and how much of it counts as instructions.

use std::borrow::Cow;

use super::finding::{self, Finding};
use super::page::Placed;
use super::{Language, Terms, declarations, instructions, judge, raw, unicode};
use crate::assets::{Asset, Format, LEAST_PADDING_LIMIT, Role, Unread};
use crate::cause::Kind;
use crate::cause::rule::content as rules;
use crate::syntax::Frontmatter;
use crate::syntax::markdown::Block;
use crate::syntax::text::{self, without_bom, without_invisible, without_lone_returns};

static NO_FRONTMATTER: Frontmatter = Frontmatter { entries: Vec::new(), flaw: None };

pub struct File<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) frontmatter: &'a Frontmatter,
    pub(super) reading: Reading,
}

/// Hidden characters and credentials are looked for in every one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Skill,
    Context,
    /// Any other Markdown for an agent.
    Instructions,
    /// Markdown for people, in which only comments count.
    Document,
    /// A Skill's script or asset, in which only flows from a source to a sink count.
    Bundled(Language),
    Raw,
}

impl<'a> File<'a> {
    /// `None` for a binary file.
    pub fn new(asset: &'a Asset, bytes: &'a [u8], terms: &Terms<'_>) -> Option<Self> {
        let text = decoded(&asset.path, bytes)?;
        let language = Language::of_file(&asset.path, &text);
        let is_prose = asset.is_markdown()
            || (asset.kind != Kind::Unknown && matches!(language, Language::Markdown | Language::Text));
        let format = asset.host_file().map(|host| host.format);
        let is_for_agents =
            asset.role == Some(Role::Instructions) || asset.skill.is_some() || terms.declared.declares_anything();
        let reading = match asset.kind {
            Kind::Skill => Reading::Skill,
            Kind::Script | Kind::Asset => Reading::Bundled(language),
            Kind::Context if is_prose => Reading::Context,
            Kind::Agent if language == Language::Other && asset.is_host_file => Reading::Instructions,
            _ if format.is_some_and(|format| format.is_markdown() || format == Format::GeminiCommand) => {
                Reading::Instructions
            }
            Kind::Unknown
                if matches!(language, Language::Text | Language::Other) && asset.role == Some(Role::Instructions) =>
            {
                Reading::Instructions
            }
            _ if is_prose && is_for_agents => Reading::Instructions,
            _ if is_prose => Reading::Document,
            _ if is_for_agents && !matches!(asset.role, Some(Role::Settings(_))) => Reading::Bundled(language),
            _ => Reading::Raw,
        };
        Some(Self { text, frontmatter: asset.frontmatter(), reading })
    }

    /// A Skill's file that is over a limit, and so is no asset. `None` for a binary file.
    pub fn padded(unread: &Unread, bytes: &'a [u8]) -> Option<Self> {
        let text = decoded(&unread.path, bytes)?;
        // A `#!` line must not choose a reader that a file of this size is too large for.
        let start = if bytes.len() as u64 <= LEAST_PADDING_LIMIT { &text } else { "" };
        let reading = match Language::of_file(&unread.path, start) {
            Language::Markdown if !unread.kind.inherits() => Reading::Instructions,
            language => Reading::Bundled(language),
        };
        Some(Self { reading, text, frontmatter: &NO_FRONTMATTER })
    }

    /// By line.
    pub fn check(&self, terms: &Terms<'_>) -> Vec<Finding> {
        let text = without_lone_returns(&self.text);
        let runs = unicode::hidden_runs(&text);
        let mut findings = raw::findings(&text, &runs);
        // An agent reads straight through an invisible character, so the matchers must too.
        let text = without_bom(&text);
        let visible = if runs.is_empty() { text.into() } else { without_invisible(text) };
        match self.reading {
            Reading::Raw => {}
            Reading::Bundled(language) => findings.extend(flows(&visible, language, self.frontmatter)),
            reading => {
                findings.extend(instructions::findings(&visible, self.frontmatter, reading, terms));
                findings.extend(declarations::findings(terms, reading == Reading::Skill));
                findings.extend(declarations::repeated_key(self.frontmatter).filter(|_| reading == Reading::Skill));
            }
        }
        finding::finish(&mut findings, text);
        findings
    }
}

fn flows(text: &str, language: Language, frontmatter: &Frontmatter) -> Vec<Finding> {
    let terms = Terms::none();
    if language == Language::Markdown {
        let mut findings = instructions::findings(text, frontmatter, Reading::Instructions, &terms);
        findings.retain(|finding| finding.id().starts_with("content.") || finding.diagnostic == &rules::REMOTE_SCRIPT);
        return findings;
    }
    let mut signs = terms.signs();
    // A licence or a data file is seldom a script, and reading one as such is slow.
    let language = if language == Language::Text { Language::Other } else { language };
    language.read(text, &mut signs);
    signs.found.retain(|sign| sign.act.is_flow());
    let block = if signs.found.is_empty() { Block::default() } else { Block::plain(text, 1) };
    signs.found.into_iter().filter_map(|sign| judge::flow(&Placed::new(sign, &block))).collect()
}

/// A stray byte hides nothing in a file that is a script, text or Markdown by its name.
fn decoded<'a>(path: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    text::decoded(bytes, || {
        bytes.starts_with(b"#!")
            || path.ends_with(".txt")
            || !matches!(Language::of_file(path, ""), Language::Text | Language::Other)
    })
}
