//! The policy graph as a Mermaid flowchart. Arrows run the way that policy flows: from a parent to a profile to assets.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::inventory::broken_chain;
use super::outline::{by_kind, counted};
use super::quote;
use crate::cause::Kind;
use crate::config::{Layer, Property};
use crate::git::path;
use crate::inventory::groups::{Anchor, Group, Picture, ProfileNode};
use crate::inventory::{AssetRow, Inventory};
use crate::policy::wording;

const MAX_NAMES: usize = 3;
const MAX_NAME_CHARS: usize = 32;
const STYLES: [(&str, &str); 5] = [
    ("shared", "fill:#ddf4ff,stroke:#0969da"),
    ("granted", "fill:#fff1e5,stroke:#bc4c00"),
    ("limited", "fill:#dafbe1,stroke:#1a7f37"),
    ("unstated", "fill:#f6f8fa,stroke:#6e7781"),
    ("broken", "fill:#ffebe9,stroke:#cf222e,stroke-dasharray:4"),
];

pub fn write(inventory: &Inventory, out: &mut impl Write) -> io::Result<()> {
    let picture = Picture::new(inventory);
    writeln!(out, "%%{{init: {{\"flowchart\": {{\"wrappingWidth\": 420, \"nodeSpacing\": 16}}}}}}%%\nflowchart LR")?;
    let repository = stated(&inventory.security.repository);
    if !repository.is_empty() {
        node(out, "repository", "shared", [vec!["<b>Repository lists, for every asset</b>".to_owned()], repository])?;
    }
    for (at, profile) in picture.profiles.iter().enumerate() {
        let style = if broken_chain(profile.resolution).is_some() { "broken" } else { "shared" };
        node(out, &format!("p{at}"), style, profile_lines(profile))?;
        profile.parent.iter().try_for_each(|parent| writeln!(out, "  p{parent} -->|parent of| p{at}"))?;
    }
    if picture.other_profiles > 0 {
        node(
            out,
            "others",
            "shared",
            [vec![format!("<b>{}</b>", counted(picture.other_profiles, "more profile"))], vec![]],
        )?;
    }
    if picture.groups.iter().any(|group| group.anchor == Anchor::NoProfile) {
        node(out, "none", "unstated", [vec!["<b>No profile</b>".to_owned()], vec![]])?;
    }
    for (at, group) in picture.groups.iter().enumerate() {
        node(out, &format!("g{at}"), style(group), group_lines(group))?;
        match group.anchor {
            Anchor::Profile(profile) => writeln!(out, "  p{profile} --> g{at}")?,
            Anchor::OtherProfiles => writeln!(out, "  others --> g{at}")?,
            Anchor::NoProfile => writeln!(out, "  none -.-> g{at}")?,
        }
    }
    if picture.groups.is_empty() {
        node(out, "empty", "unstated", [vec!["No assets".to_owned()], vec![]])?;
    }
    STYLES.iter().try_for_each(|(name, style)| writeln!(out, "  classDef {name} {style},color:#1f2328"))
}

fn node(out: &mut impl Write, id: &str, style: &str, lines: [Vec<String>; 2]) -> io::Result<()> {
    writeln!(out, "  {id}[\"{}\"]\n  class {id} {style}", lines.concat().join("<br/>"))
}

fn profile_lines(node: &ProfileNode<'_>) -> [Vec<String>; 2] {
    let problem = if node.profile.is_some() { broken_chain(node.resolution) } else { Some("not defined") };
    let title = [format!("<b>Profile {}</b>", text(node.name))].into_iter().chain(problem.map(str::to_owned));
    [title.collect(), node.profile.map(|profile| stated(&profile.layer)).unwrap_or_default()]
}

fn stated(layer: &Layer) -> Vec<String> {
    let mut lines = flags(|property| layer.flag(property));
    for list in Property::ALL.into_iter().filter(|&list| !layer.list(list).is_empty()) {
        let values = layer.list(list).iter().map(|listed| &*listed.text).collect();
        lines.push(format!("{}: {}", wording::list_label(list, layer.list(list).len()), some_of(values)));
    }
    lines
}

/// Two to a line.
fn flags(flag: impl Fn(Property) -> Option<bool>) -> Vec<String> {
    let words =
        |property| Some(format!("{} {}", wording::label(property), wording::state(property, Some(flag(property)?))));
    Vec::from_iter(Property::ALL.into_iter().filter_map(words)).chunks(2).map(|pair| pair.join(" · ")).collect()
}

fn group_lines(group: &Group<'_>) -> [Vec<String>; 2] {
    let rows = &group.rows;
    let has_skills = rows.iter().any(|row| row.asset.kind == Kind::Skill);
    let named = rows.iter().filter(|row| !has_skills || row.asset.kind == Kind::Skill).map(|row| {
        let folder = path::name(path::parent(&row.asset.path));
        if has_skills && !folder.is_empty() { folder } else { &row.asset.path }
    });
    let title = vec![
        format!("<b>{}</b>", by_kind(rows.iter().map(|row| row.asset.kind))),
        format!("<i>{}</i>", some_of(named.collect())),
    ];
    let mut lines = match rows.first().map(|row| &row.policy) {
        Some(policy) if !group.is_mixed && policy.is_effective() => flags(|property| policy.flag(property)),
        _ if group.is_mixed => {
            group.grants().into_iter().map(|it| format!("{} allowed for some", wording::label(it))).collect()
        }
        _ => vec!["No policy".to_owned()],
    };
    let distinct = rows.iter().map(|row| &row.fingerprint).collect::<BTreeSet<_>>().len();
    match (group.is_mixed, distinct) {
        (true, _) => lines.push(format!("{distinct} other policies")),
        (false, 1) if lines.is_empty() => lines.push("Lists only".to_owned()),
        (false, 1) => {}
        (false, _) => lines.push(format!("{distinct} policies that differ in their lists")),
    }
    [title, lines]
}

fn style(group: &Group<'_>) -> &'static str {
    let is_limited = |row: &&AssetRow| Property::ALL.into_iter().any(|it| it.is_flag() && row.policy.restricts(it));
    match group.grants().len() {
        0 if group.rows.iter().all(is_limited) => "limited",
        0 => "unstated",
        _ => "granted",
    }
}

fn some_of(names: Vec<&str>) -> String {
    let shown = Vec::from_iter(names.iter().take(MAX_NAMES).map(|name| text(name))).join(", ");
    match names.len().saturating_sub(MAX_NAMES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Repository text. Mermaid reads Markdown, HTML and directives even inside quotes, so nearly all becomes entities.
fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in quote::shortened(quote::visible(raw), MAX_NAME_CHARS).chars() {
        let is_plain =
            c.is_ascii_alphanumeric() || (c == '-' && escaped.ends_with(|c: char| c.is_ascii_alphanumeric()));
        let _ = if is_plain { escaped.write_char(c) } else { write!(escaped, "#{};", u32::from(c)) };
    }
    escaped
}
