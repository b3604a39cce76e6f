//! Plugins that the repository both holds and enables. Switching one off takes its guards away.

use anyhow::Result;

use super::document::Document;
use super::findings::Findings;
use super::kinds::hooks::{Handler, handlers};
use super::layers;
use super::scope::{Field, Pair, Scope};
use super::subjects::Subject;
use crate::assets::{Format, View};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase};
use crate::git::path;
use crate::syntax::imports::normalized;

pub fn guards_switched_off(settings: &Pair<'_>, project: &str, views: [View<'_>; 2]) -> Result<Vec<Cause>> {
    let mut causes = Vec::new();
    for (id, switch) in settings.at("enabledPlugins").entries() {
        let Some(site) = switch.site().filter(|_| switch.base.is_true() && !switch.head.is_true()) else { continue };
        let guards = guards(id, &settings.base, project, views)?;
        // With no entry, each user's own settings decide.
        let (rule, words) = match switch.head.is_set() {
            true => (&hosts::GUARD_WEAKENED, " is switched off, with the guard "),
            false => (&hosts::NEEDS_REVIEW, " is no longer switched on, and has the guard "),
        };
        let summary = Phrase::new("The plugin ").quote(id).words(words).quote_all(&guards);
        causes.extend(
            (!guards.is_empty())
                .then(|| Findings::cause(rule, site, summary, [&switch.key].into_iter().chain(&guards))),
        );
    }
    Ok(causes)
}

/// Those that the plugin `name@marketplace` still has. One that it lost is a cause of its own.
fn guards(id: &str, settings: &Scope<'_>, project: &str, views: [View<'_>; 2]) -> Result<Vec<String>> {
    let Some((name, marketplace)) = id.rsplit_once('@') else { return Ok(Vec::new()) };
    let declared = settings.at("extraKnownMarketplaces|additionalMarketplaces").entries().remove(marketplace);
    let declared = declared.and_then(|it| normalized(project, it.at("source.path").text()?));
    let folder = declared.as_deref().unwrap_or(project);
    let file = path::join(folder, Format::Marketplace.patterns().next().unwrap_or_default());
    let [_, Some(listing)] = Document::load(views, [None, Some(&file)], Format::Marketplace)? else {
        return Ok(Vec::new());
    };
    let is_meant = declared.is_some() || listing.top().text_at("name") == Some(marketplace);
    let mut entries = listing.top().get("plugins").into_iter().flat_map(Field::items);
    let Some(entry) = entries.find(|entry| is_meant && entry.text_at("name") == Some(name)) else {
        return Ok(Vec::new());
    };
    let scopes = [None, entry.text_at("source").and_then(|source| normalized(folder, source))];
    let [_, files] =
        layers::load(&Subject { format: Format::PluginManifest, scopes, paths: None, skill: None }, views)?;
    let mut plugin = Scope::of(&files);
    plugin.layers.push(entry);
    Ok(handlers(&plugin.at("hooks")).iter().filter(|hook| hook.is_guard()).map(Handler::shown).collect())
}
