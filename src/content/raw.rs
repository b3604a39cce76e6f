//! Findings in the bytes of any text file: hidden characters and credentials.

use std::collections::BTreeMap;

use super::credentials::credentials;
use super::finding::{Character, Details, Finding};
use super::unicode::{self, Kind, Run};
use crate::cause::CauseId;
use crate::cause::rule::content as rules;
use crate::syntax::Line;
use crate::syntax::text::LineIndex;

const MAX_NAMED: usize = 4;

pub(super) fn findings(text: &str, runs: &[Run]) -> Vec<Finding> {
    let credentials = credentials(text);
    if runs.is_empty() && credentials.is_empty() {
        return Vec::new();
    }
    let index = LineIndex::new(text);
    let mut by_line: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    for run in runs {
        by_line.entry((index.line_at(run.span.start), run.kind == Kind::Bidi)).or_default().push(run);
    }
    let hidden = by_line.into_iter().map(|((line, is_bidi), runs)| hidden(text, line, is_bidi, &runs));
    let secrets = credentials.iter().map(|credential| {
        // The later lines of a key are the key, so only its first is quoted.
        let line = index.line_at(credential.span.start);
        let value: String = text[credential.span.clone()].split_whitespace().collect();
        Finding {
            identity: CauseId::digest_content(value.as_bytes()),
            ..Finding::new(&rules::CREDENTIAL, (line, line), credential.kind)
        }
    });
    hidden.chain(secrets).collect()
}

fn hidden(text: &str, line: Line, is_bidi: bool, runs: &[&Run]) -> Finding {
    let all: String = runs.iter().map(|run| &text[run.span.clone()]).collect();
    let mut counts: BTreeMap<char, usize> = BTreeMap::new();
    all.chars().for_each(|c| *counts.entry(c).or_default() += 1);
    let characters: Vec<Character> = counts
        .into_iter()
        .map(|(c, count)| Character { code_point: format!("U+{:04X}", u32::from(c)), count })
        .collect();
    let mut names: Vec<&str> = characters.iter().take(MAX_NAMED).map(|character| &*character.code_point).collect();
    names.extend((characters.len() > MAX_NAMED).then_some("…"));
    let (diagnostic, unicode_category) = if is_bidi {
        (&rules::BIDI_CONTROL, "bidi-control")
    } else {
        (&rules::INVISIBLE_CHARACTER, "invisible-character")
    };
    let message = unicode::spelt(&all);
    let finding = match message.is_empty() {
        true => Finding::new(diagnostic, (line, line), &names.join(" ")),
        false => Finding::new(diagnostic, (line, line), &message).titled("Invisible characters spell"),
    };
    Finding {
        identity: CauseId::digest_content(all.as_bytes()),
        is_hidden: runs.iter().any(|run| run.carries_text(text)),
        ..finding
    }
    .detailed(Details::Unicode { unicode_category, total_count: all.chars().count(), characters })
}
