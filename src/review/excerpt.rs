//! Fetches the text of the lines that causes point at.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use crate::assets::View;
use crate::cause::{Cause, Location, Side, SourceLine};
use crate::config::SIZE_CEILING;
use crate::git::{ItemKind, path};
use crate::parallel;
use crate::syntax::{secrets, text};

const MAX_CHARS: usize = 240;

pub(super) fn quote_lines(causes: &mut [Cause], views: [View<'_>; 2]) -> Result<()> {
    let quotable = || causes.iter().filter(|cause| needs_lines(cause));
    let mut files: Vec<(Side, Arc<str>)> = quotable()
        .flat_map(|cause| [&cause.location].into_iter().chain(&cause.counterpart))
        .map(|at| (at.side, Arc::clone(&at.path)))
        .collect();
    files.sort_unstable();
    files.dedup();
    let texts = parallel::try_map(&files, |(side, file)| read(views[*side as usize], file))?;
    let texts: BTreeMap<_, _> = files.into_iter().zip(texts).collect();
    let lines = |at: &Location| {
        texts.get(&(at.side, Arc::clone(&at.path))).into_iter().flat_map(|text| text::without_bom(text).lines())
    };
    for cause in causes.iter_mut().filter(|cause| needs_lines(cause)) {
        let line = |at: &Location| lines(at).nth(at.line.saturating_sub(1) as usize);
        let Some(edited) = line(&cause.location) else { continue };
        // Where a list has a line for each value, the line of its key did not change.
        let other = cause.counterpart.as_ref().and_then(|at| Some((at, line(at)?)));
        let other = other.filter(|(_, text)| !text.trim_end().ends_with(['[', ':']) && *text != edited);
        let same = other.map_or(0, |(_, text)| text.bytes().zip(edited.bytes()).take_while(|(a, b)| a == b).count());
        for (at, text) in other.into_iter().chain([(&cause.location, edited)]) {
            let slot = if at.side == Side::Base { &mut cause.edit.before } else { &mut cause.edit.after };
            *slot = Some(SourceLine {
                line: at.line,
                text: text::excerpt(&secrets::mask(&secrets::mask_values(text, &cause.secret_keys)), same, MAX_CHARS),
            });
        }
    }
    Ok(())
}

/// The content gate quotes its own lines, since only it knows which credentials they hold.
fn needs_lines(cause: &Cause) -> bool {
    !cause.is_about_whole_file && cause.edit.after.is_none()
}

fn read(view: View<'_>, file: &str) -> Result<String> {
    match view.snapshot.item(&path::absolute(file, view.root))? {
        Some(item)
            if matches!(item.kind, ItemKind::File | ItemKind::Link)
                && view.snapshot.size(item.id, file)? <= SIZE_CEILING =>
        {
            view.snapshot.read(item.id, file, |bytes| text::lossy(bytes).into_owned())
        }
        _ => Ok(String::new()),
    }
}
