//! A quick test that rules most words out of a table before any is hashed or compared.

const BITS: u32 = 13;

/// A few bits of a word. Its plural has the same.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mark(u16);

pub(super) struct Sieve([u64; 1 << (BITS - 6)]);

impl Mark {
    pub(super) fn of(word: &str) -> Self {
        let stem = word.as_bytes().strip_suffix(b"s").unwrap_or(word.as_bytes());
        let at = |index: usize| stem.get(index).copied().unwrap_or(0);
        let sample = u32::from_le_bytes([at(0), at(1), at(stem.len() / 2), at(stem.len().wrapping_sub(1))]);
        Self((sample.wrapping_add((stem.len() as u32) << 5).wrapping_mul(0x9e37_79b1) >> (32 - BITS)) as u16)
    }
}

impl Sieve {
    pub(super) fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sieve = Self([0; _]);
        for Mark(mark) in words.into_iter().map(Mark::of) {
            sieve.0[usize::from(mark >> 6)] |= 1 << (mark & 63);
        }
        sieve
    }

    pub(super) fn may_hold(&self, Mark(mark): Mark) -> bool {
        self.0[usize::from(mark >> 6) % self.0.len()] >> (mark & 63) & 1 == 1
    }
}
