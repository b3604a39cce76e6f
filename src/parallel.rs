//! Ordered parallel maps that leave the thread pool unstarted for small inputs.

use anyhow::Result;
use rayon::prelude::*;

/// Below this many items, starting threads costs more than the work.
const WORTH_THREADS: usize = 48;
/// The same, for work as light as listing one small tree.
const WORTH_THREADS_IF_LIGHT: usize = 512;

pub fn map<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync + Send) -> Vec<U> {
    map_from(WORTH_THREADS, items, work)
}

/// Gives the first error in input order, so that the message is the same at any thread count.
pub fn try_map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    map(items, work).into_iter().collect()
}

pub fn try_map_light<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    map_from(WORTH_THREADS_IF_LIGHT, items, work).into_iter().collect()
}

fn map_from<'a, T: Sync, U: Send>(least: usize, items: &'a [T], work: impl Fn(&'a T) -> U + Sync + Send) -> Vec<U> {
    if items.len() < least { items.iter().map(work).collect() } else { items.par_iter().map(work).collect() }
}
