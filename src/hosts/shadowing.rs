//! Subagents are known by name, and the nearest of a name wins. So a new one can stand in for a restricted one.

use anyhow::Result;

use super::document::Document;
use crate::assets::{Format, View, files_at};
use crate::cause::Side;
use crate::git::path;

/// Where a file gained or lost a name, the subagent that had or now has that name, as the other side of the pair.
pub fn namesake(
    [base, head]: &[Vec<Document>; 2],
    scope: &str,
    views: [View<'_>; 2],
) -> Result<Option<[Vec<Document>; 2]>> {
    let [old, new] = [base, head].map(|side| side.first().and_then(|document| Some((document, name(document)?))));
    let (document, wanted, side) = match (old, new) {
        (Some((_, old)), Some((_, new))) if old == new => return Ok(None),
        (_, Some((document, name))) => (document, name, Side::Base),
        (Some((document, name)), None) => (document, name, Side::Head),
        (None, None) => return Ok(None),
    };
    for folder in path::ancestors(scope).chain(Some("").filter(|_| !scope.is_empty())) {
        for pattern in Format::Subagent.patterns() {
            for file in files_at(views[side as usize], folder, pattern)? {
                let paths = [Side::Base, Side::Head].map(|it| (it == side).then_some(&file[..]));
                let mut found = Document::load(views, paths, Format::Subagent)?.map(Vec::from_iter);
                if found[side as usize].first().and_then(name) == Some(wanted) {
                    found[1 - side as usize].push(document.clone());
                    return Ok(Some(found));
                }
            }
        }
    }
    Ok(None)
}

fn name(document: &Document) -> Option<&str> {
    document.top().text_at("name").map(str::trim)
}
