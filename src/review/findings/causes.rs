//! Gathers findings into as few causes as a reviewer needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cause::rule::{content, guard};
use crate::cause::{AssetRef, Cause, Gate, Level, Location, Phrase, SourceLine};
use crate::content::Finding;
use crate::content::change::Difference;
use crate::guard::Evidence;
use crate::syntax::Line;

/// Up to this many files with uncovered findings of one rule are a cause each.
const MAX_UNCOVERED_FILES: usize = 3;
const MAX_DETAILS: usize = 5;

struct Member {
    asset: AssetRef,
    file: Arc<str>,
    finding: Finding,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// A line that fails, with all else that was found on it.
    Line(Arc<str>, Line),
    /// One rule's lesser findings in one file.
    Rule(Arc<str>, &'static str, Level),
    /// One rule's uncovered findings, in one file or in all.
    Uncovered(Option<Arc<str>>, &'static str, Level),
}

pub(super) fn add(
    causes: &mut Vec<Cause>,
    differences: Vec<(AssetRef, &Arc<str>, Difference)>,
    evidence: &Evidence<'_>,
) {
    let (mut introduced, mut uncovered) = (Vec::new(), Vec::new());
    for (asset, file, difference) in differences {
        let member = |finding| Member { asset: asset.clone(), file: Arc::clone(file), finding };
        introduced.extend(difference.introduced.into_iter().map(member));
        uncovered.extend(difference.uncovered.into_iter().map(member));
    }
    join_restatements(causes, [&mut introduced, &mut uncovered]);

    // A finding with a waiver or a level of its own must not carry others with it, or be carried.
    let is_adjusted = |member: &Member| {
        is_waived(evidence, &member.finding, &member.file)
            || evidence.configs.iter().any(|config| config.levels.contains_key(member.finding.id()))
    };
    let failing = introduced.iter().filter(|member| member.finding.level() == Level::Fail && !is_adjusted(member));
    let failing: BTreeSet<_> = failing.map(|member| (Arc::clone(&member.file), member.finding.lines.0)).collect();
    let mut files: FxHashMap<&str, BTreeSet<Arc<str>>> = FxHashMap::default();
    for member in &uncovered {
        files.entry(member.finding.id()).or_default().insert(Arc::clone(&member.file));
    }
    let mut groups: BTreeMap<Group, Vec<Member>> = BTreeMap::new();
    for member in introduced {
        let place = (Arc::clone(&member.file), member.finding.lines.0);
        let group = match failing.contains(&place) && !is_adjusted(&member) {
            true => Group::Line(place.0, place.1),
            false => Group::Rule(place.0, member.finding.id(), member.finding.level()),
        };
        groups.entry(group).or_default().push(member);
    }
    for member in uncovered {
        let is_apart = files[member.finding.id()].len() <= MAX_UNCOVERED_FILES || is_adjusted(&member);
        let level = member.finding.level().min(Level::Warn);
        groups
            .entry(Group::Uncovered(is_apart.then(|| Arc::clone(&member.file)), member.finding.id(), level))
            .or_default()
            .push(member);
    }
    causes.extend(groups.into_iter().filter_map(|(group, members)| cause(&group, members)));
}

pub(super) fn is_waived(evidence: &Evidence<'_>, finding: &Finding, file: &str) -> bool {
    let mut waivers = evidence.configs.iter().flat_map(|config| &config.waivers);
    waivers.any(|waiver| waiver.rule == finding.id() && waiver.reaches(file) && waiver.last_day() >= evidence.today)
}

/// Takes out the findings that say what another gate's cause says, and names their rules there.
fn join_restatements(causes: &mut [Cause], lists: [&mut Vec<Member>; 2]) {
    let may_restate = |finding: &Finding| {
        finding.is_about_declarations() || (finding.diagnostic == &content::INVISIBLE_CHARACTER && !finding.is_hidden)
    };
    if !lists.iter().any(|members| members.iter().any(|member| may_restate(&member.finding))) {
        return;
    }
    let about_policy = [
        &guard::UNREADABLE,
        &guard::POLICY_IGNORED,
        &guard::POLICY_UNREADABLE,
        &guard::FRONTMATTER_FLAWED,
        &guard::ALLOWLIST_LOST,
        &guard::NEW_ASSET_LOOSER,
        &guard::SUPPORT_ESCAPE,
    ];
    let mut worst: FxHashMap<Arc<str>, usize> = FxHashMap::default();
    for (at, cause) in
        causes.iter().enumerate().filter(|(_, cause)| cause.gate == Gate::Policy || about_policy.contains(&cause.rule))
    {
        for file in cause.affected.iter().map(|asset| &asset.path).chain([&cause.location.path]) {
            let kept = worst.entry(Arc::clone(file)).or_insert(at);
            *kept = if causes[*kept].level < cause.level { at } else { *kept };
        }
    }
    let mut joined: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    for members in lists {
        members.retain(|Member { file, finding, .. }| {
            let is_same_edit = |at: &&usize| {
                let cause = &causes[**at];
                match finding.diagnostic {
                    // An invalid value beside it, which only warns, does not say this.
                    rule if rule == &content::POLICY_CONTRADICTION => cause.level >= finding.level(),
                    // A NUL is what makes a file binary.
                    _ => {
                        finding.is_about_declarations()
                            || cause.nearest_location().line == finding.lines.0
                            || (cause.blinds && finding.subject == "U+0000")
                    }
                }
            };
            let host = worst.get(file).filter(|_| may_restate(finding)).filter(is_same_edit);
            host.map(|&at| joined.entry(at).or_default().insert(finding.id())).is_none()
        });
    }
    for (at, rules) in joined {
        causes[at].details.push(Phrase::new("Also reported by a scan as ").quote_all(rules));
    }
}

fn cause(group: &Group, mut members: Vec<Member>) -> Option<Cause> {
    members.sort_by_key(|member| {
        Reverse((member.finding.level(), member.finding.severity, member.finding.id().starts_with("content.")))
    });
    let Member { file, finding: first, .. } = members.first()?;
    let mut seen = BTreeSet::new();
    let (alike, others): (Vec<&Member>, Vec<&Member>) =
        members.iter().partition(|member| member.finding.title == first.title && member.file == *file);
    let subjects = alike.iter().map(|member| &member.finding.subject).filter(|subject| seen.insert(*subject));
    let summary = Phrase::new(format!("{}: ", first.title)).quote_all(subjects);
    let parts =
        members.iter().map(|Member { file, finding, .. }| format!("{file}\0{}\0{}", finding.id(), finding.identity));
    let location = Location::head(file, first.lines.0);
    let mut cause = Cause::new(&first.diagnostic.rule, parts.collect::<BTreeSet<_>>(), summary, location);
    (cause.level, cause.severity) = (first.level(), first.severity);
    cause.edit.after =
        Some(SourceLine { line: first.lines.0, text: Vec::from_iter(first.snippet.lines().map(str::trim)).join(" ") });
    let mut lines: Vec<Line> =
        alike.iter().map(|member| member.finding.lines.0).filter(|&line| line != first.lines.0).collect();
    lines.sort_unstable();
    lines.dedup();
    if let Group::Uncovered(.., level) = group {
        cause.level = *level;
        cause.details.push(Phrase::new("Not new: a tightened policy uncovers it"));
        let elsewhere: BTreeSet<&Arc<str>> =
            others.iter().map(|member| &member.file).filter(|other| *other != file).collect();
        cause.details.extend((!elsewhere.is_empty()).then(|| Phrase::new("Also in ").quote_all(elsewhere)));
    } else {
        let telling =
            others.iter().filter(|member| member.finding.level() > Level::Note || !matches!(group, Group::Line(..)));
        cause.details.extend(
            telling
                .take(MAX_DETAILS)
                .map(|member| member.finding.summary().words(format!(" ({})", member.finding.id()))),
        );
    }
    if !lines.is_empty() {
        cause.details.push(
            Phrase::new(if lines.len() == 1 { "Also on line " } else { "Also on lines " })
                .quote_all(lines.iter().map(Line::to_string)),
        );
    }
    Some(cause.affecting(members.iter().map(|member| member.asset.clone())))
}
