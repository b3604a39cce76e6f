//! The work of `diff`: from two revisions to a report.

mod asset_changes;
mod configs;
mod excerpt;
mod findings;
mod hashes;
mod report;
mod scripts;
mod verdict;

use anyhow::{Result, ensure};
use jiff::civil::Date;

pub use asset_changes::{AssetChange, ChangeKind};
pub use report::{Report, Status};

use self::configs::Configs;
use crate::assets::{Catalog, Focus, Landmarks, Pairing, View, moved_out_of_sight};
use crate::cause::{CauseId, Level, Phrase};
use crate::config::ConfigFiles;
use crate::git::{self, Change, Keep, Range, Repo, Revisions, Snapshot, Store, path};
use crate::policy::Comparison;
use crate::{guard, hosts, parallel, policy};

#[derive(Clone)]
pub struct Request {
    /// Whether the folder that the repository was opened in is the root, config or none.
    pub root_is_given: bool,
    /// The Renma config, relative to the root, if it is not to be searched for.
    pub config: Option<String>,
    pub accepted: Vec<CauseId>,
    /// The lowest level that holds the merge.
    pub threshold: Level,
    /// Decides which waivers have expired.
    pub today: Date,
    /// Read every asset, not only those that the change can affect. The report is the same.
    pub read_all: bool,
    /// Hash the files whose content changed. Only JSON shows that.
    pub hashes: bool,
    /// Judge only settings and declarations: not what instructions say, nor the scripts that unchanged hooks run.
    pub settings_only: bool,
}

pub fn review(repo: &mut Repo, range: Range, request: &Request) -> Result<Report> {
    let revisions = repo.revisions(range)?;
    repo.keep_objects(Keep::Blobs);
    let snapshots = [repo.snapshot(&revisions.base), repo.snapshot(&revisions.head)];
    let mut report = compare(repo.store(), &revisions, root(&repo.opened_in, request, snapshots)?, request)?;
    // Walking history can cost more than all the rest, and only explains what is reported.
    if !(report.causes.is_empty() && report.assets.is_empty()) && repo.have_diverged(&revisions) {
        report.notes.insert(0, divergence(&revisions));
    }
    Ok(report)
}

pub fn compare(store: Store<'_>, revisions: &Revisions, root: &str, request: &Request) -> Result<Report> {
    let (base, head) = (store.snapshot(&revisions.base), store.snapshot(&revisions.head));
    let configs = Configs::read(store, revisions, root, request.config.as_deref())?;
    let [base_boundaries, head_boundaries] = configs.boundaries();
    let views = [
        View { snapshot: base, root, boundaries: &base_boundaries },
        View { snapshot: head, root, boundaries: &head_boundaries },
    ];
    let changes = git::changes(base, head)?;
    let landmarks = (!Focus::only_host_files_edited(&changes)).then(|| Landmarks::find(head)).transpose()?;
    let landmarks = landmarks.as_ref();
    let (catalogs, pairing) = read_assets(views, &changes, landmarks, request.read_all || configs.reach_every_asset())?;

    let comparison = Comparison::new([&configs.base, &configs.head], &catalogs, &pairing);
    let evidence = guard::Evidence {
        comparison: &comparison,
        changed: changes.iter().map(|change| path::relative(&change.path, root).into_owned()).collect(),
        moved_out_of_sight: moved_out_of_sight(views, &catalogs, &guard::governed_deletions(&comparison), &changes)?,
        configs: &configs.all(),
        invalid_base: configs.base_invalid.as_ref(),
        today: request.today,
    };
    let mut causes = policy::causes(&comparison);
    causes.extend(guard::causes(&evidence));
    let (catalogs, pairing, changes, changed) = (&catalogs, &pairing, &changes[..], &evidence.changed);
    let landmarks = landmarks.filter(|_| !request.settings_only);
    let (of_hosts, findings) = parallel::join(
        || hosts::causes(&hosts::Evidence { views, catalogs, pairing, changes, changed, landmarks }),
        || if request.settings_only { Ok(Default::default()) } else { findings::compare(views, &evidence) },
    );
    causes.extend(of_hosts?);
    let (scripts, new_scripts) = scripts::compare(&comparison, views[1])?;
    causes.extend(new_scripts);
    let gone = findings?.add_to(&mut causes, &evidence);

    let mut causes = verdict::settle(causes, &configs, request);
    excerpt::quote_lines(&mut causes, views)?;

    let mut report = Report::new(revisions, root, &comparison, &configs, causes, request.threshold);
    report.diff.executable_surface = scripts;
    if request.hashes {
        let scripts = report.diff.executable_surface.changed_surfaces.iter_mut().map(|script| &mut script.content);
        hashes::fill(report.assets.iter_mut().map(|asset| &mut asset.content).chain(scripts), views)?;
    }
    report.notes = Vec::from_iter(unused_acceptances(request, &report));
    report.notes.extend(gone);
    Ok(report)
}

/// Unless it is given, the nearest folder at or above the working directory that has a config in the base.
fn root<'a>(opened_in: &'a str, request: &Request, [base, head]: [Snapshot<'_>; 2]) -> Result<&'a str> {
    if !request.root_is_given {
        return ConfigFiles::find_root(base, opened_in);
    }
    ensure!(
        base.folder(opened_in)?.or(head.folder(opened_in)?).is_some(),
        "neither revision has the folder {opened_in}"
    );
    Ok(opened_in)
}

/// Reads as little as gives the same answer as reading everything.
fn read_assets(
    views @ [base, head]: [View<'_>; 2],
    changes: &[Change],
    landmarks: Option<&Landmarks>,
    everything: bool,
) -> Result<([Catalog; 2], Pairing)> {
    let read = |focus: &Focus| Catalog::read(views, focus);

    if !everything {
        let are_host_files = |catalog: &Catalog| {
            let real =
                |change: &Change| catalog.find(path::within(&change.path, head.root)?).map(|id| &catalog.assets[id]);
            changes.iter().all(|change| real(change).is_some_and(|asset| asset.host_file().is_some()))
        };
        let with_links = |found: &Landmarks| {
            let focus = Focus::on(changes).with_files(found.importers(changes));
            read(&focus.with_links(base.snapshot, head.snapshot, &found.links, changes)?)
        };
        let catalogs = match landmarks {
            Some(landmarks) => with_links(landmarks)?,
            None => match read(&Focus::on(changes))? {
                catalogs if catalogs.iter().all(are_host_files) => catalogs,
                _ => with_links(&Landmarks::find(head.snapshot)?)?,
            },
        };
        if let Some(pairing) = Pairing::of_part(views, &catalogs)? {
            return Ok((catalogs, pairing));
        }
    }
    let catalogs = read(&Focus::everything())?;
    let pairing = Pairing::of_everything(views, &catalogs)?;
    Ok((catalogs, pairing))
}

fn divergence(revisions: &Revisions) -> Phrase {
    let (from, to) = (&revisions.base.name, &revisions.head.name);
    let note = Phrase::default().quote(from).words(" has commits that ").quote(to);
    note.words(" lacks, which count here as undone; ")
        .quote(format!("{from}...{to}"))
        .words(" compares from the merge base.")
}

fn unused_acceptances(request: &Request, report: &Report) -> Option<Phrase> {
    let unused = request.accepted.iter().filter(|id| report.causes.iter().all(|cause| cause.id != **id));
    let unused: Vec<String> = unused.map(CauseId::to_string).collect();
    (!unused.is_empty()).then(|| Phrase::new("Accepted, but not a cause of this change: ").quote_all(unused))
}
