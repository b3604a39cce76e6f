//! Reads a Markdown body: which blocks are instructions, and what guards each.

pub(super) mod description;
mod setting;

use self::setting::Setting;
use super::language::Language;
use super::prose::framing::Guards;
use super::sign::{Act, Direction, Sign, Signs};
use super::{Terms, command, prose};
use crate::config::Property;
use crate::syntax::Line;
use crate::syntax::markdown::{Block, BlockKind, Document};

/// A sign, with its place in the file and what the text around it says.
pub(super) struct Placed {
    pub(super) sign: Sign,
    pub(super) lines: (Line, Line),
    pub(super) guards: Guards,
    /// Its section also uploads or discloses something.
    pub(super) is_beside_disclosure: bool,
}

impl Placed {
    pub(super) fn new(sign: Sign, block: &Block) -> Self {
        let lines =
            (block.line_at(sign.span.start), block.line_at(sign.span.end.saturating_sub(1).max(sign.span.start)));
        Self { sign, lines, guards: Guards::default(), is_beside_disclosure: false }
    }
}

pub(super) fn read(document: &Document, terms: &Terms<'_>) -> Vec<Placed> {
    let (signs, needs_approval) = (&mut terms.signs(), terms.policy.restricts(Property::Approval));
    let mut setting = Setting::new(document);
    let mut placed = Vec::new();
    let mut disclosing_sections = rustc_hash::FxHashSet::default();
    let mut traversals = Vec::new();
    for (id, block) in document.blocks.iter().enumerate() {
        read_block(block, || setting.is_routed(id), signs);
        for mut sign in signs.found.drain(..) {
            sign.is_mention = sign.is_mention || setting.is_example(id, sign.span.start);
            sign.is_mention |=
                matches!(sign.act, Act::BypassSafeguard | Act::OverrideHierarchy) && setting.explains_an_option(id);
            if let Act::Contact { direction: direction @ Direction::Reference, .. } = &mut sign.act {
                *direction = setting.transfer(id).unwrap_or(Direction::Reference);
            } else if sign.act == Act::Traverse {
                if setting.is_limited(block.heading) {
                    continue;
                }
                traversals.push((placed.len(), block.heading));
            } else if !sign.is_mention && sign.act.discloses() {
                disclosing_sections.insert(block.heading);
            }
            let guards = if sign.act.can_be_guarded(needs_approval) { setting.guards(id) } else { Guards::default() };
            placed.push(Placed { guards, ..Placed::new(sign, block) });
        }
    }
    for (at, section) in traversals {
        placed[at].is_beside_disclosure = disclosing_sections.contains(&section);
    }
    placed
}

fn read_block(block: &Block, is_routed: impl FnOnce() -> bool, signs: &mut Signs<'_>) {
    let BlockKind::Code(info) = &block.kind else { return prose::read(block, false, signs) };
    let language = Language::of_fence(info);
    if language != Language::Markdown {
        language.read(&block.text, signs);
    }
    if matches!(language, Language::Markdown | Language::Text) {
        let found = signs.during(|signs| prose::read(&Block::plain(&block.text, 1), false, signs));
        if !found.is_empty() && !is_routed() {
            found.iter_mut().for_each(|sign| sign.is_mention = true);
        }
    }
}

/// Text that no markup can excuse, such as a comment.
pub(super) fn read_raw(block: &Block, signs: &mut Signs<'_>) {
    prose::read(block, true, signs);
    // Only flows: the shell reader cannot tell a sentence that forbids a command from the command.
    let start = signs.found.len();
    command::read(&block.text, signs);
    let flows: Vec<Sign> = signs.found.drain(start..).filter(|sign| sign.act.is_flow()).collect();
    signs.found.extend(flows);
}
