//! Ordered parallel maps that leave the thread pool unstarted for small inputs.

use rayon::prelude::*;

/// Below this many items, starting threads costs more than the work.
const WORTH_THREADS: usize = 48;

pub fn map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync + Send,
) -> Vec<U> {
    if items.len() < WORTH_THREADS {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

/// Gives the first error in input order, so that the message is the same at any thread count.
pub fn try_map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> anyhow::Result<U> + Sync + Send,
) -> anyhow::Result<Vec<U>> {
    map(items, work).into_iter().collect()
}
