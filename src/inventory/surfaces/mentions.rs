//! The files that a text names: those of its own Skill, by path or by a name that only one has, and tools by path.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{commands, has_script_name, is_tool};
use crate::assets::{AssetId, Catalog};
use crate::git::path;
use crate::syntax::Line;
use crate::syntax::imports::normalized;

pub(super) struct Names<'a> {
    catalog: &'a Catalog,
    /// Every file name, to pass quickly over other words.
    all: FxHashSet<&'a str>,
    /// By Skill and file name. `None` where two of its files have that name.
    in_skill: FxHashMap<(AssetId, &'a str), Option<AssetId>>,
}

/// The Skill that a file is, or lies in.
pub(super) fn skill_of(catalog: &Catalog, id: AssetId) -> Option<AssetId> {
    let asset = &catalog.assets[id];
    if asset.kind == crate::cause::Kind::Skill { Some(id) } else { asset.skill }
}

impl<'a> Names<'a> {
    pub(super) fn new(catalog: &'a Catalog) -> Self {
        let mut names = Self { catalog, all: FxHashSet::default(), in_skill: FxHashMap::default() };
        for (id, asset) in catalog.assets.iter().enumerate() {
            let name = path::name(&asset.path);
            names.all.insert(name);
            if let Some(skill) = asset.skill {
                names.in_skill.entry((skill, name)).and_modify(|only| *only = None).or_insert(Some(id));
            }
        }
        names
    }

    /// Also gives the end of the last word that looks like a script being run, whether or not there is such a file.
    pub(super) fn mentioned(&self, source: AssetId, text: &str) -> (Vec<(Line, AssetId)>, Option<usize>) {
        let (mut mentions, mut scripts_end) = (Vec::new(), None);
        let (mut line, mut counted) = (1, 0);
        for range in paths(text) {
            let word = &text[range.clone()];
            let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
            if has_script_name(name) && commands::may_be_run(&text[..range.start], word) {
                scripts_end = Some(range.end);
            }
            if let Some(target) = self.all.contains(name).then(|| self.resolve(source, word, name)).flatten() {
                line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..range.start]).count() as Line;
                counted = range.start;
                mentions.push((line, self.catalog.assets[target].primary));
            }
        }
        mentions.retain(|&(_, target)| target != source);
        mentions.sort_unstable();
        mentions.dedup();
        (mentions, scripts_end)
    }

    fn resolve(&self, source: AssetId, word: &str, name: &str) -> Option<AssetId> {
        let assets = &self.catalog.assets;
        let find = |folder: &str, rest: &str| self.catalog.find(&normalized(folder, rest)?);
        let from =
            |folder: &str| word.find(folder).filter(|&at| at == 0 || word[..at].ends_with('/')).map(|at| &word[at..]);
        let in_skill = skill_of(self.catalog, source).and_then(|skill| {
            if word == name {
                return *self.in_skill.get(&(skill, name))?;
            }
            let folder = assets[skill].folder();
            let spellings = [(folder, word), (assets[source].folder(), word), ("", word)];
            let spellings = spellings.into_iter().chain(from("scripts/").map(|rest| (folder, rest)));
            spellings.filter_map(|(folder, rest)| find(folder, rest)).find(|&id| assets[id].skill == Some(skill))
        });
        let tool = || find("", from("tools/")?).filter(|&id| assets[source].is_markdown() && is_tool(&assets[id].path));
        in_skill.or_else(tool)
    }
}

/// The words that have a dot or a slash before a letter or digit, without the full stop after them.
fn paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_./\\-".contains(byte);
    let mut end = 0;
    memchr::memchr2_iter(b'.', b'/', bytes).filter_map(move |at| {
        if at < end || !bytes.get(at + 1)?.is_ascii_alphanumeric() {
            return None;
        }
        let start = at - bytes[..at].iter().rev().take_while(is_part).count();
        end = at + bytes[at..].iter().take_while(is_part).count();
        Some(start..start + text[start..end].trim_end_matches(['.', '\\']).len())
    })
}
