//! Ordered parallel maps that leave the thread pool unstarted for small inputs.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::*;

/// Below this many items, starting threads costs more than the work.
const WORTH_THREADS: usize = 48;
/// The same, for work as light as listing one small tree,
const WORTH_THREADS_IF_LIGHT: usize = 256;
/// and for work as heavy as reading a whole file's prose or code.
const WORTH_THREADS_IF_HEAVY: usize = 4;
/// Once they run, handing over work costs this much less.
const DISCOUNT: usize = 4;

static THREADS_RUN: AtomicBool = AtomicBool::new(false);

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

pub fn try_map_heavy<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    map_from(WORTH_THREADS_IF_HEAVY, items, work).into_iter().collect()
}

/// Side by side, if the threads run already.
pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if THREADS_RUN.load(Ordering::Relaxed) { rayon::join(a, b) } else { (a(), b()) }
}

fn map_from<'a, T: Sync, U: Send>(least: usize, items: &'a [T], work: impl Fn(&'a T) -> U + Sync + Send) -> Vec<U> {
    let least = if THREADS_RUN.load(Ordering::Relaxed) { (least / DISCOUNT).max(2) } else { least };
    if items.len() < least {
        return items.iter().map(work).collect();
    }
    THREADS_RUN.store(true, Ordering::Relaxed);
    items.par_iter().map(work).collect()
}
