//! Where an edit is, and what to call it.

use std::sync::Arc;

use super::origin::Origin;
use super::{Comparison, Gain, Key, Revision};
use crate::assets::AssetId;
use crate::cause::{Location, Phrase, Side};
use crate::config::{Listed, Profile, Property, Security};
use crate::syntax::Line;

pub(super) struct Site {
    pub(super) location: Location,
    pub(super) counterpart: Option<Location>,
    /// What the cause id says was edited.
    pub(super) subject: Vec<String>,
    /// Names an edit that is not itself the gain.
    pub(super) headline: Option<Phrase>,
    /// Otherwise, follows the gain's own words.
    pub(super) qualifier: Phrase,
}

impl Site {
    pub(super) fn of(comparison: &Comparison<'_>, origin: &Origin, gain: Option<&Gain>) -> Self {
        let Comparison { base, head, .. } = comparison;
        let configs = [&base.config.security, &head.config.security];
        let value = gain.and_then(|gain| gain.values.first()).map(|value| &**value);
        let removes = gain.is_some_and(|gain| !gain.values.is_empty() && !gain.adds_values());
        let top = |side: &Revision<'_>, id: AssetId| Arc::clone(&side.asset(id).file);
        match origin {
            &Origin::Local(was, is, key) => Self::local(comparison, (was, is), key, value, removes),
            &Origin::Flaw(_, is) => Self::flaw(head, is),
            Origin::Relinked(link) => {
                Self::at(Location::head(link, 1), &["link", link]).called(Phrase::new("Link leads to a looser policy"))
            }
            &Origin::Moved(from, to) => {
                Self::at(Location::head(&top(head, to), 1), &["moved", &base.asset(from).path, &head.asset(to).path])
                    .called(Phrase::new("Moved under a looser policy, from ").quote(&base.asset(from).path))
            }
            &Origin::Owner(was, is) => {
                let (location, words) = match (was, is) {
                    (_, Some(is)) => {
                        (Location::head(&top(head, is), 1), "This Skill changes the policy of files that were there")
                    }
                    (was, None) => (
                        Location::base(&was.map(|was| top(base, was)).unwrap_or_default(), 1),
                        "Files that stay lose this Skill's policy",
                    ),
                };
                Self::at(location.clone(), &["owner", &location.path]).called(Phrase::new(words))
            }
            Origin::ProfileValue(name, property) => {
                let lines = configs.map(|security| profile_line(security.profiles.get(name)?, *property, value));
                Self::in_config(configs, lines, removes, &["profile", name])
                    .qualified(Phrase::new(", in profile ").quote(name))
            }
            Origin::RepositoryList(property) => {
                let lines = configs.map(|security| security.repository.line(*property, value));
                Self::in_config(configs, lines, removes, &["repository"])
            }
            Origin::ProfileParent(name) => {
                let parents = configs.map(|security| security.profiles.get(name)?.parent.as_ref());
                Self::in_config(configs, parents.map(|parent| Some(parent?.line)), false, &["parent", name]).called(
                    Phrase::new("Parent of profile ")
                        .quote(name)
                        .words(": ")
                        .then(selection_change(configs[1], parents)),
                )
            }
            Origin::ProfileDefinition(name) => {
                let lines = configs.map(|security| Some(security.profiles.get(name)?.line));
                let verb = if lines[1].is_some() { " defined" } else { " deleted while in use" };
                Self::in_config(configs, lines, false, &["definition", name])
                    .called(Phrase::new("Profile ").quote(name).words(verb))
            }
            Origin::ConfigDeleted => {
                Self::in_config(configs, [Some(1), None], false, &["config"]).called(Phrase::new("Config deleted"))
            }
        }
    }

    fn local(
        comparison: &Comparison<'_>,
        (was, is): (AssetId, AssetId),
        key: Key,
        value: Option<&str>,
        removes: bool,
    ) -> Self {
        let Comparison { base, head, .. } = comparison;
        let declared @ [_, new] = &[base.lenient(was), head.lenient(is)];
        let files = [&base.asset(was).file, &head.asset(is).file];
        let is_invalid = head.resolved[is].declared.is_invalid(key) && new.is_invalid(key);
        let site = Self::edited(
            files,
            declared.each_ref().map(|declared| declared.line(key, value)),
            removes && !is_invalid,
            &["asset", files[1]],
        );
        match key {
            _ if is_invalid => site.qualified(Phrase::new(", because this key or value is invalid")),
            Key::Profile => {
                let selections = declared.each_ref().map(|declared| declared.profile.as_ref());
                site.called(Phrase::new("Profile: ").then(selection_change(&head.config.security, selections)))
            }
            _ => site,
        }
    }

    fn flaw(head: &Revision<'_>, id: AssetId) -> Self {
        let asset = head.asset(id);
        let (line, problem) = match &asset.frontmatter().flaw {
            Some(flaw) if flaw.kind.is_malformed() => {
                (flaw.line, Phrase::new("the frontmatter is malformed: ").quote(&flaw.message))
            }
            Some(flaw) => (flaw.line, Phrase::new(&*flaw.message)),
            None => (
                head.resolved[id].declared.line(Key::Profile, None).unwrap_or(1),
                Phrase::new("the metadata key holds an invisible character"),
            ),
        };
        Self::at(Location::head(&asset.file, line), &["asset", &asset.file, &asset.reading.digest])
            .called(Phrase::new("Policy lost, because ").then(problem))
    }

    fn in_config(configs: [&Security; 2], lines: [Option<Line>; 2], removes: bool, subject: &[&str]) -> Self {
        let [base, head] = configs.map(|security| security.file.clone().unwrap_or_default());
        Self::edited([&base, &head], lines, removes, subject)
    }

    /// Points at the head's line, or at the base's where something was removed.
    fn edited(files: [&Arc<str>; 2], [before, after]: [Option<Line>; 2], removes: bool, subject: &[&str]) -> Self {
        let before = before.map(|line| Location::base(files[0], line));
        let after = after.map(|line| Location::head(files[1], line));
        let (location, other) =
            if after.is_none() || (removes && before.is_some()) { (before, after) } else { (after, before) };
        let location = location.unwrap_or(Location { path: Arc::clone(files[1]), line: 1, side: Side::Head });
        Self { counterpart: other, ..Self::at(location, subject) }
    }

    fn at(location: Location, subject: &[&str]) -> Self {
        let subject = subject.iter().map(|&part| part.to_owned()).collect();
        Self { location, counterpart: None, subject, headline: None, qualifier: Phrase::default() }
    }

    fn called(self, headline: Phrase) -> Self {
        Self { headline: Some(headline), ..self }
    }

    fn qualified(self, qualifier: Phrase) -> Self {
        Self { qualifier, ..self }
    }
}

fn profile_line(profile: &Profile, property: Property, value: Option<&str>) -> Option<Line> {
    let class = profile.data_class.as_ref().filter(|_| property == Property::AllowedData);
    let class_line = |only_if_value: bool| {
        class.filter(|class| !only_if_value || Some(&*class.text) == value).map(|class| class.line)
    };
    class_line(true).or(profile.layer.line(property, value)).or(class_line(false))
}

fn selection_change(head: &Security, selections: [Option<&Listed>; 2]) -> Phrase {
    let [before, after] =
        selections.map(|name| name.map_or(Phrase::new("none"), |name| Phrase::default().quote(&name.text)));
    let undefined = selections[1].is_some_and(|name| !head.profiles.contains_key(&name.text));
    before.words(" → ").then(after).words(if undefined { ", which is not defined" } else { "" })
}
