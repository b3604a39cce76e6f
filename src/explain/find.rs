//! Finds the one asset that a path names, reading only what its policy depends on.

use anyhow::{Result, bail};

use crate::assets::{AssetId, Catalog, Focus, is_skill_file};
use crate::git::{Item, ItemKind, Target, path};
use crate::inventory::{self, Subject};

/// A Skill's folder stands for its `SKILL.md`.
pub(super) fn asset(subject: &Subject<'_>, wanted: &str, typed: &str) -> Result<(Catalog, AssetId)> {
    let (root, revision) = (&subject.source.root, &subject.source.name);
    let (real, item) = match subject.snapshot.resolve(wanted)? {
        Target::Inside { path, item } => (path, item),
        Target::Outside(_) => bail!("{typed} is a link that leaves the repository, so it is not read"),
        Target::Loop => bail!("{typed} is a loop of links"),
        Target::Missing => {
            bail!("there is no rule or file `{typed}` in {revision}; `policygate explain` lists the rules")
        }
    };
    if item.kind == ItemKind::Folder {
        let tree = subject.snapshot.tree(item.id, &real)?;
        let is_skill = |(name, item): &(&str, Item)| is_skill_file(name) && item.kind != ItemKind::Folder;
        return match tree.iter().find(is_skill) {
            Some((name, _)) => asset(subject, &path::join(wanted, name), typed),
            None => bail!("{typed} is a folder with no SKILL.md; name a file, or run `policygate inventory`"),
        };
    }
    // The way there may pass through links, each of which must be in focus under its own real path.
    let mut ways = vec![wanted.to_owned(), real.clone()];
    for part in path::ancestors(wanted) {
        let folder = subject.snapshot.folder(path::parent(part))?;
        ways.extend(folder.map(|(folder, _)| path::join(&folder, path::name(part))));
    }
    let catalog = subject.catalog(&Focus::on_files(&ways))?;
    let [relative, real] = [wanted, &real].map(|file| path::relative(file, root));
    if let Some(id) = catalog.find(&relative).or_else(|| catalog.find(&real)) {
        let id = catalog.assets[id].primary;
        return Ok((catalog, id));
    }
    let is_excluded = path::ancestors(&relative).any(|part| subject.config.boundary.excludes(part, false));
    let reason = match catalog.unread_around(&relative) {
        Some(unread) => format!("it is {}", inventory::reason(&unread.reason)),
        None if relative.starts_with("../") => format!("it lies outside the root, {root}; set another with -C"),
        None if is_excluded => "the config excludes it".to_owned(),
        None => "it is in no Skill, no host loads it, and no glob selects it".to_owned(),
    };
    bail!("{typed} has no policy, because it is not read: {reason}")
}
