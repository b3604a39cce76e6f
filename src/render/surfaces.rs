//! The executable surfaces of the inventory, for a person.

use super::inventory::short;
use super::outline::counted;
use super::page::{Table, at_line, quoted};
use crate::cause::Phrase;
use crate::inventory::surfaces::{
    Dependency, Invocation, PolicyEvidence, PolicyRelation, Reachability, Resolution, Surface, Surfaces,
};
use crate::syntax::imports::Relation;

pub(super) fn tables(all: &Surfaces) -> [Table; 3] {
    [
        Table::new("Scripts", &["Path", "Interpreter", "Its policy", "Reached"], all.surfaces.iter().map(script)),
        Table::new(
            "Invocations",
            &["Where", "That file's policy", "Its Skill's policy", "Runs"],
            all.invocations.iter().map(invocation),
        ),
        Table::new("Dependencies", &["Where", "How", "What"], all.dependencies.iter().map(dependency)),
    ]
}

pub(super) fn totals(all: &Surfaces) -> String {
    let count = |holds: fn(&Surface) -> bool| all.surfaces.iter().filter(|surface| holds(surface)).count();
    let parts = [
        (all.surfaces.len(), "in all"),
        (count(|it| it.invocation_count > 0), "run by a command in Markdown"),
        (count(|it| it.security_policy.fingerprint.is_none()), "with no policy"),
    ];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}"));
    Vec::from_iter(parts).join(", ")
}

fn script(surface: &Surface) -> [Phrase; 4] {
    let reached = match surface.dependency_evidence.static_invocation_reachability {
        Reachability::Direct => format!("run by {}", counted(surface.invocation_count, "command")),
        Reachability::Transitive => "loaded by a script that is run".to_owned(),
        Reachability::Unreached if surface.reference_count == 0 => "nothing names it".to_owned(),
        Reachability::Unreached => format!("named on {}", counted(surface.reference_count, "line")),
    };
    let interpreters = Phrase::default().quote_all(&surface.interpreter_hints);
    [quoted(&surface.path), interpreters, policy(&surface.security_policy), Phrase::new(reached)]
}

fn invocation(invocation: &Invocation) -> [Phrase; 4] {
    let rows = &invocation.governance.context.policy_evidence;
    let of = |relation| rows.iter().find(|row| row.relation == Some(relation)).map_or(Phrase::new("–"), policy);
    [
        at_line(&invocation.source_path, invocation.line),
        of(PolicyRelation::SourceArtifact),
        of(PolicyRelation::OwningSkill),
        target(invocation.normalized_target.as_ref().unwrap_or(&invocation.raw_target), invocation.resolution),
    ]
}

fn dependency(dependency: &Dependency) -> [Phrase; 3] {
    let how = match dependency.relation {
        Relation::Execution => "runs",
        Relation::Import => "imports",
        Relation::Reexport => "re-exports",
        Relation::Reference => "names",
        Relation::Source => "sources",
    };
    let what = dependency.normalized_target.as_ref().unwrap_or(&dependency.raw_specifier);
    [at_line(&dependency.source_path, dependency.line), Phrase::new(how), target(what, dependency.resolution)]
}

fn policy(evidence: &PolicyEvidence) -> Phrase {
    evidence.fingerprint.as_deref().map_or(Phrase::new("no policy"), short)
}

fn target(path: &str, resolution: Resolution) -> Phrase {
    quoted(path).words(match resolution {
        Resolution::Resolved | Resolution::Noncanonical | Resolution::NotInventory => "",
        Resolution::Missing => " (missing)",
        Resolution::Unsafe => " (leads outside)",
        Resolution::Unscoped => " (from an unknown folder)",
        _ => " (not read)",
    })
}
