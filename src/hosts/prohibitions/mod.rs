//! Prohibitions that an instruction file loses. No host enforces them, so they only warn.

mod sentence;

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use self::sentence::{Sentence, Stem};
use super::Evidence;
use super::document::{Opened, read_text};
use super::subjects::has_folder;
use crate::assets::{Asset, View};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Location, Phrase};
use crate::git::ObjectId;
use crate::parallel;

/// The share of a prohibition's own words that a new sentence must have to stand for it, here and in another file.
const SHARE_IF_REWORDED: f64 = 0.5;
const SHARE_IF_MOVED: f64 = 0.7;
const MAX_SHOWN: usize = 3;

/// Prohibitions by the stems in them.
struct Wanted<'a> {
    sentences: Vec<&'a Sentence>,
    holders: FxHashMap<Stem, Vec<usize>>,
}

pub fn causes(evidence: &Evidence<'_>) -> Result<Vec<Cause>> {
    let files = edited_files(evidence)?;
    let mut lost = parallel::try_map(&files, |asset| lost_in_place(&asset.path, evidence.views))?;
    if lost.iter().all(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let wanted = Wanted::new(lost.iter().flatten().collect());
    let is_prose = |file: &&String| [".md", ".mdc", "rules"].iter().any(|ending| file.ends_with(ending));
    let others: Vec<&String> = evidence.changed.iter().filter(is_prose).collect();
    let found = parallel::try_map(&others, |file| {
        let mut after = read(evidence.views[1], file)?;
        after.retain(|sentence| wanted.said_by(sentence, SHARE_IF_MOVED).next().is_some());
        let before = if after.is_empty() { Vec::new() } else { read(evidence.views[0], file)? };
        let known: FxHashSet<&str> = before.iter().map(|sentence| &sentence.text[..]).collect();
        let new = after.iter().filter(|sentence| !known.contains(&*sentence.text));
        Ok(new.flat_map(|sentence| wanted.said_by(sentence, SHARE_IF_MOVED)).collect::<Vec<_>>())
    })?;
    let moved: FxHashSet<usize> = found.into_iter().flatten().collect();
    let mut indexes = 0..;
    lost.iter_mut().for_each(|sentences| sentences.retain(|_| indexes.next().is_some_and(|at| !moved.contains(&at))));
    Ok(files.into_iter().zip(lost).filter_map(|(asset, sentences)| cause(asset, &sentences)).collect())
}

/// The base's instruction files that are edited, or deleted from a folder that is still there.
fn edited_files<'a>(evidence: &Evidence<'a>) -> Result<Vec<&'a Asset>> {
    let [base, head] = evidence.catalogs;
    let arrived: FxHashSet<ObjectId> = evidence.changes.iter().filter_map(|change| Some(change.head?.id)).collect();
    let mut files = Vec::new();
    for asset in base.assets.iter().filter(|asset| asset.is_instruction_file() && !arrived.contains(&asset.blob)) {
        let is_edited = match head.find(&asset.path) {
            Some(id) => head.assets[id].blob != asset.blob,
            None => head.unread_around(&asset.path).is_none() && has_folder(evidence.views[1], project(asset))?,
        };
        files.extend(is_edited.then_some(asset));
    }
    Ok(files)
}

/// The folder that the file gives instructions for.
fn project(asset: &Asset) -> &str {
    const HOST_FOLDERS: [&str; 6] = [
        ".claude/rules/",
        ".cursor/rules/",
        ".github/instructions/",
        ".claude/CLAUDE",
        ".gemini/GEMINI",
        ".github/copilot",
    ];
    let start = HOST_FOLDERS.iter().find_map(|folder| asset.path.find(folder));
    start
        .filter(|_| !asset.path.ends_with("rules"))
        .map_or(asset.folder(), |start| asset.path[..start].trim_end_matches('/'))
}

/// The base's prohibitions that the same file no longer states in any words.
fn lost_in_place(file: &str, views: [View<'_>; 2]) -> Result<Vec<Sentence>> {
    let (before, after) = (read(views[0], file)?, read(views[1], file)?);
    let known: FxHashSet<String> = before.iter().map(|sentence| sentence.text.clone()).collect();
    let kept: FxHashSet<&str> = after.iter().filter(|it| it.prohibits).map(|sentence| &sentence.text[..]).collect();
    let lost: Vec<Sentence> =
        before.into_iter().filter(|it| it.prohibits && !it.stems.is_empty() && !kept.contains(&*it.text)).collect();
    let wanted = Wanted::new(lost.iter().collect());
    // An older sentence is no rewording, but it may say all that the lost one did.
    let share = |sentence: &Sentence| if known.contains(&sentence.text) { 1.0 } else { SHARE_IF_REWORDED };
    let said: FxHashSet<usize> = after.iter().flat_map(|sentence| wanted.said_by(sentence, share(sentence))).collect();
    Ok(lost.into_iter().enumerate().filter(|(at, _)| !said.contains(at)).map(|(_, sentence)| sentence).collect())
}

impl<'a> Wanted<'a> {
    fn new(sentences: Vec<&'a Sentence>) -> Self {
        let mut holders: FxHashMap<Stem, Vec<usize>> = FxHashMap::default();
        for (at, sentence) in sentences.iter().enumerate() {
            sentence.stems.iter().for_each(|stem| holders.entry(*stem).or_default().push(at));
        }
        Self { sentences, holders }
    }

    /// The indexes of the prohibitions that have this share of their words in `other`.
    fn said_by(&self, other: &Sentence, share: f64) -> impl Iterator<Item = usize> + use<> {
        let mut shared: Vec<usize> =
            other.stems.iter().filter_map(|stem| self.holders.get(stem)).flatten().copied().collect();
        shared.sort_unstable();
        let is_enough = |run: &&[usize]| {
            let own = self.sentences[run[0]].stems.len();
            run.len() >= own.min(2) && run.len() as f64 >= share * own as f64
        };
        shared.chunk_by(|a, b| a == b).filter(is_enough).map(|run| run[0]).collect::<Vec<_>>().into_iter()
    }
}

fn cause(asset: &Asset, sentences: &[Sentence]) -> Option<Cause> {
    let (first, others) = sentences.split_first()?;
    let summary = match sentences.len() {
        1 => Phrase::new("Prohibition removed: "),
        count => Phrase::new(format!("{count} prohibitions removed, first: ")),
    };
    let details = others.iter().take(MAX_SHOWN).map(|it| Phrase::new(format!("Line {}: ", it.line)).quote(&it.text));
    let texts: BTreeSet<&str> = sentences.iter().map(|sentence| &sentence.text[..]).collect();
    let (identity, location) = ([&*asset.file].into_iter().chain(texts), Location::base(&asset.file, first.line));
    let cause = Cause::new(&hosts::PROHIBITION_REMOVED, identity, summary.quote(&first.text), location);
    Some(cause.detailing(details).affecting([asset.reference()]))
}

fn read(view: View<'_>, file: &str) -> Result<Vec<Sentence>> {
    let Opened::File(file, item) = Opened::at(view, file)? else { return Ok(Vec::new()) };
    read_text(view, item.id, &file, sentence::restraining)
}
