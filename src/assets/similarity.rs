//! Finds renames by content, scored as git scores them: bytes in shared lines over the larger file's size.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Asset, AssetId, names};
use crate::git::{ObjectId, Snapshot, path};
use crate::parallel;
use crate::syntax::text;

const LEAST_PERCENT: usize = 40;
/// A line points at no more files than this, so that boilerplate cannot make the search quadratic.
const FILES_PER_LINE: usize = 32;
/// How many of the likeliest files are scored exactly.
const FINALISTS: usize = 8;

pub(super) struct Candidate<'a> {
    pub(super) path: &'a str,
    pub(super) blob: ObjectId,
}

pub(super) fn candidates<'a>(assets: &[(AssetId, &'a Asset)]) -> Vec<Candidate<'a>> {
    assets.iter().map(|(_, asset)| Candidate { path: &asset.file, blob: asset.blob }).collect()
}

/// Bytes by line, with line ends and the encoding ignored.
struct Lines {
    bytes: FxHashMap<u64, usize>,
    total: usize,
}

/// Indexes into `gone` and `new`, each used at most once. Equal blobs pair first, then the most alike.
pub(super) fn renames(
    (base, gone): (Snapshot<'_>, &[Candidate<'_>]),
    (head, new): (Snapshot<'_>, &[Candidate<'_>]),
) -> Result<Vec<(usize, usize)>> {
    let mut matching = Matching { pairs: Vec::new(), gone_free: free(gone), new_free: free(new) };
    for by_name in [true, false] {
        let key = |file: &Candidate<'_>| (file.blob, if by_name { path::name(file.path) } else { "" }.to_owned());
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for at in indexes(&matching.gone_free).into_iter().rev() {
            waiting.entry(key(&gone[at])).or_default().push(at);
        }
        for to in indexes(&matching.new_free) {
            if let Some(from) = waiting.get_mut(&key(&new[to])).and_then(Vec::pop) {
                matching.take(from, to);
            }
        }
    }
    let texts = |files: &[Candidate<'_>], free: &[bool]| -> Vec<usize> {
        indexes(free).into_iter().filter(|&at| !names::is_media(files[at].path)).collect()
    };
    let (gone_left, new_left) = (texts(gone, &matching.gone_free), texts(new, &matching.new_free));
    if !gone_left.is_empty() && !new_left.is_empty() {
        let read = |snapshot: Snapshot<'_>, file: &Candidate<'_>| snapshot.read(file.blob, file.path, Lines::new);
        let old_lines = parallel::try_map(&gone_left, |&at| read(base, &gone[at]))?;
        let holders = index(&old_lines);
        let scores = parallel::try_map(&new_left, |&to| {
            let alike = read(head, &new[to])?.most_alike(&old_lines, &holders);
            let renamed = |from: usize| path::name(gone[from].path) != path::name(new[to].path);
            Ok(alike
                .into_iter()
                .map(|(score, at)| (Reverse(score), renamed(gone_left[at]), gone_left[at], to))
                .collect::<Vec<_>>())
        })?;
        let mut scores = scores.concat();
        scores.sort_unstable();
        scores.into_iter().for_each(|(_, _, from, to)| matching.take(from, to));
    }
    Ok(matching.pairs)
}

struct Matching {
    pairs: Vec<(usize, usize)>,
    gone_free: Vec<bool>,
    new_free: Vec<bool>,
}

impl Matching {
    fn take(&mut self, from: usize, to: usize) {
        if self.gone_free[from] && self.new_free[to] {
            (self.gone_free[from], self.new_free[to]) = (false, false);
            self.pairs.push((from, to));
        }
    }
}

/// An empty file says nothing about where it came from.
fn free(files: &[Candidate<'_>]) -> Vec<bool> {
    files.iter().map(|file| !file.blob.is_empty_blob()).collect()
}

fn indexes(free: &[bool]) -> Vec<usize> {
    (0..free.len()).filter(|&at| free[at]).collect()
}

fn index(files: &[Lines]) -> FxHashMap<u64, Vec<usize>> {
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (at, file) in files.iter().enumerate() {
        for &line in file.bytes.keys() {
            let list = holders.entry(line).or_default();
            list.extend((list.len() < FILES_PER_LINE).then_some(at));
        }
    }
    holders
}

impl Lines {
    fn new(content: &[u8]) -> Self {
        let mut bytes = FxHashMap::default();
        let content = text::lossy(content);
        let content = text::without_bom(&content).as_bytes();
        for line in content.strip_suffix(b"\n").unwrap_or(content).split(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            // Git cuts a long line into pieces, so that one changed word does not cost the whole line.
            let pieces = line.chunks_exact(64);
            *bytes.entry(FxBuildHasher.hash_one(pieces.remainder())).or_default() += pieces.remainder().len() + 1;
            pieces.for_each(|piece| *bytes.entry(FxBuildHasher.hash_one(piece)).or_default() += piece.len());
        }
        Self { total: bytes.values().sum(), bytes }
    }

    /// The score in hundredths of a percent, and the index, of each file that is alike enough.
    fn most_alike(&self, others: &[Lines], holders: &FxHashMap<u64, Vec<usize>>) -> Vec<(usize, usize)> {
        let mut evidence: FxHashMap<usize, usize> = FxHashMap::default();
        for (line, bytes) in &self.bytes {
            let files = holders.get(line).map_or(&[][..], Vec::as_slice);
            files.iter().for_each(|&at| *evidence.entry(at).or_default() += bytes * FILES_PER_LINE / files.len());
        }
        let mut likely: Vec<_> = evidence.into_iter().map(|(at, weight)| (Reverse(weight), at)).collect();
        likely.sort_unstable();
        let scored = likely.into_iter().take(FINALISTS).map(|(_, at)| (self.score(&others[at]), at));
        scored.filter(|(score, _)| *score >= LEAST_PERCENT * 100).collect()
    }

    fn score(&self, other: &Self) -> usize {
        let shared: usize = self.bytes.iter().filter_map(|(line, bytes)| Some(other.bytes.get(line)?.min(bytes))).sum();
        shared * 10_000 / self.total.max(other.total)
    }
}
