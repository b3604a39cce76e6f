//! Gives a file its kind and its Skill, from the folders above it.

use std::sync::Arc;

use super::host_files::{self, Format, HostFile, Plugin};
use super::names;
use crate::cause::Kind;
use crate::config::{Boundary, RENMA_FILES};
use crate::git::{Tree, path};

/// Where Renma looks for Skills. Support folders count there even with no Skill above them.
const SKILL_ROOTS: [&str; 2] = ["skills", ".agents/skills"];

/// What a host takes a file for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Skill,
    Settings(Format),
    Instructions,
}

/// What the folders above a file say about it.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// The path of the nearest Skill's `SKILL.md`.
    pub(super) skill: Option<Arc<str>>,
    is_skill_folder: bool,
    /// The first support folder below that Skill or a Skill root.
    support: Option<Support>,
    pub(super) plugin: Option<Plugin>,
}

#[derive(Clone, Copy)]
struct Support {
    kind: Kind,
    /// It sits directly in the Skill's folder.
    owned: bool,
}

pub(super) struct Classified {
    pub(super) kind: Kind,
    pub(super) role: Option<Role>,
    /// A host loads it by its name alone.
    pub(super) is_host_file: bool,
    pub(super) plugin: Option<Plugin>,
    /// It is imported, shared by Skills, or a Skill's. A Skill at the root owns only its support folders.
    pub(super) is_for_agents: bool,
    /// Its Skill's policy is its own.
    pub(super) inherits: bool,
}

impl Place {
    /// The place inside `folder`, a child of this place. `skill_file` is the name of its `SKILL.md`, if it has one.
    pub(super) fn enter(&self, folder: &str, tree: &Tree, skill_file: Option<&str>) -> Self {
        let plugin = Plugin::at(folder, |marker| tree.get(marker).is_some()).or(self.plugin);
        let reserved = names::support_kind(path::name(folder));
        let support = match (self.support, reserved) {
            (None, Some(kind)) if self.is_skill_folder => Some(Support { kind, owned: true }),
            (None, Some(kind)) if SKILL_ROOTS.contains(&path::parent(folder)) => {
                Some(Support { kind: if kind.inherits() { Kind::Unknown } else { kind }, owned: false })
            }
            (None, Some(kind)) if self.skill.is_some() || is_under_skill_root(folder) => {
                Some(Support { kind, owned: false })
            }
            (outer, _) => outer,
        };
        match skill_file {
            Some(name) if !support.is_some_and(|support| support.owned) || is_among_a_hosts_skills(folder) => {
                Self { skill: Some(path::join(folder, name).into()), is_skill_folder: true, support: None, plugin }
            }
            _ => Self { skill: self.skill.clone(), is_skill_folder: false, support, plugin },
        }
    }

    /// Whether a host looks into `folder`, this place, whatever its name.
    pub(super) fn is_loaded(&self, folder: &str) -> bool {
        self.is_skill_folder || host_files::is_searched(folder, self.plugin) || self.holds_loaded_build(folder)
    }

    /// What is built or installed inside a Skill is what the Skill runs.
    pub(super) fn holds_loaded_build(&self, path: &str) -> bool {
        Boundary::excludes_by_default(path::name(path))
            && (self.skill.as_ref().is_some_and(|skill| skill.contains('/') || self.support.is_some())
                || names::is_instruction_file(&path::join(path, "x.md")))
    }

    /// Whether `file`, in this place, has the name of a folder that its plugin loads files from.
    pub(super) fn is_plugin_part(&self, file: &str) -> bool {
        self.plugin.is_some_and(|plugin| plugin.has_manifest)
            && (host_files::is_searched(file, self.plugin) || path::name(file) == "hooks")
    }

    pub(super) fn classify(&self, file: &str) -> Classified {
        let is_instructions = names::is_instruction_file(file);
        let kind = self.kind(file, is_instructions);
        let format = HostFile::at(file, self.plugin).map(|host| host.format);
        let is_subagent = format.is_some_and(|format| format.is_markdown() && format != Format::Skill);
        let is_shared = self.is_shared_by_skills(file);
        let role = match kind {
            Kind::Skill => Some(Role::Skill),
            _ if let Some(format) = format.filter(|format| format.is_settings()) => Some(Role::Settings(format)),
            Kind::Unknown | Kind::Config if !is_instructions && !is_subagent && !is_shared => None,
            _ => Some(Role::Instructions),
        };
        Classified {
            kind,
            role,
            is_host_file: is_instructions || kind == Kind::Skill || format.is_some(),
            plugin: self.plugin,
            is_for_agents: is_shared || self.skill.as_ref().is_some_and(|skill| skill.contains('/') || role.is_some()),
            inherits: kind.inherits() && self.support.is_some_and(|support| support.owned),
        }
    }

    /// Markdown that lies among Skills is there for them to point at, unless it is named as pages for people are.
    fn is_shared_by_skills(&self, file: &str) -> bool {
        let plugins_skills = self.plugin.and_then(|plugin| file.get(plugin.folder_length..));
        self.skill.is_none()
            && names::is_markdown(file)
            && !names::is_for_people(file)
            && (is_under_skill_root(file)
                || plugins_skills.is_some_and(|inside| inside.starts_with("/skills/"))
                || path::ancestors(file).any(is_among_a_hosts_skills))
    }

    fn kind(&self, file: &str, is_instructions: bool) -> Kind {
        let name = path::name(file);
        let (top, below) = file.split_once('/').unwrap_or_default();
        let in_folder = |wanted: &str| path::names(path::parent(below)).any(|name| name == wanted);
        // A Skill at the root holds the whole repository, whose instruction files are still the repository's.
        let in_skill = self.skill.as_ref().is_some_and(|skill| skill.contains('/'));
        match (self.support, top) {
            _ if self.is_skill_folder && names::is_skill_file(name) => Kind::Skill,
            (Some(support), _) if support.owned => support.kind,
            (_, "contexts") => Kind::Context,
            (_, "lenses") => Kind::ContextLens,
            (Some(support), _) => support.kind,
            _ if is_instructions && !in_skill => Kind::Agent,
            (_, "context" | "tools") => Kind::Unknown,
            _ if is_under_skill_root(file) && in_folder("tools") => Kind::Unknown,
            (_, ".agents") if !in_skill || names::is_markdown(file) => Kind::Agent,
            _ if RENMA_FILES.contains(&name) => Kind::Config,
            _ if in_skill => Kind::Unknown,
            _ => {
                let mut documents = names::SUPPORT_FOLDERS.iter().filter(|(_, kind)| !kind.inherits());
                documents.find(|(folder, _)| in_folder(folder)).map_or(Kind::Unknown, |(_, kind)| *kind)
            }
        }
    }
}

fn is_under_skill_root(path: &str) -> bool {
    SKILL_ROOTS.iter().any(|root| path::within(path, root).is_some())
}

/// As `.claude/skills/name` is. A host looks there whatever lies above.
fn is_among_a_hosts_skills(folder: &str) -> bool {
    let mut above = path::names(folder).rev().skip(1);
    above.next() == Some("skills")
        && above.next().is_some_and(|host| host.starts_with('.') && names::is_in_host_folder(host))
}
