//! The counters of the Executable Surface Inventory, under Renma's names.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::surface::Scope;
use super::{Dependency, Invocation, PolicyRelation, Reachability, Resolution, Surface};
use crate::inventory::graph::counted;

#[derive(Serialize)]
pub struct Summary(Map<String, Value>);

impl Summary {
    pub(super) fn new(surfaces: &[Surface], invocations: &[Invocation], dependencies: &[Dependency]) -> Self {
        let counters =
            of_surfaces(surfaces).into_iter().chain(of_invocations(invocations)).chain(of_dependencies(dependencies));
        let evidence = || invocations.iter().flat_map(|invocation| &invocation.governance.context.policy_evidence);
        let related = |relation| evidence().filter(|evidence| evidence.relation == Some(relation)).count();
        let relations = json!({
            "sourceArtifact": related(PolicyRelation::SourceArtifact),
            "owningSkill": related(PolicyRelation::OwningSkill),
        });
        let breakdowns = [
            ("invocationPolicyEvidenceRelations", relations),
            ("dependencyAnalyzers", ranked("analyzer", dependencies.iter().map(|dependency| dependency.analyzer))),
            ("dependencyRelations", ranked("relation", dependencies.iter().map(|dependency| dependency.relation))),
            ("interpreterHints", ranked("interpreter", surfaces.iter().flat_map(|surface| &surface.interpreter_hints))),
        ];
        let all = counters.map(|(name, count)| (name, count.into())).chain(breakdowns);
        Self(all.map(|(name, value)| (name.to_owned(), value)).collect())
    }
}

fn of_surfaces(all: &[Surface]) -> [(&'static str, usize); 19] {
    let count = |holds: &dyn Fn(&Surface) -> bool| all.iter().filter(|surface| holds(surface)).count();
    let reached = |how| count(&|it| it.dependency_evidence.static_invocation_reachability == how);
    [
        ("totalSurfaces", all.len()),
        ("skillLocalSurfaces", count(&|it| it.scope == Scope::SkillLocal)),
        ("repositoryToolSurfaces", count(&|it| it.scope == Scope::RepositoryTool)),
        ("noncanonicalSurfaces", count(&|it| it.scope == Scope::Noncanonical)),
        ("textSurfaces", count(&|it| it.content_classification == "text")),
        ("binarySurfaces", count(&|it| it.content_classification != "text")),
        ("reachableSkillLocalSurfaces", count(&|it| it.reachable_from_owning_skill == Some(true))),
        ("unreachableSkillLocalSurfaces", count(&|it| it.reachable_from_owning_skill == Some(false))),
        ("referencedSurfaces", count(&|it| it.reference_count > 0)),
        ("unreferencedSurfaces", count(&|it| it.reference_count == 0)),
        ("invokedSurfaces", count(&|it| it.invocation_count > 0)),
        ("uninvokedSurfaces", count(&|it| it.invocation_count == 0)),
        ("surfacesWithEffectivePolicy", count(&|it| it.security_policy.has_effective_policy)),
        ("surfacesWithoutEffectivePolicy", count(&|it| !it.security_policy.has_effective_policy)),
        (
            "surfacesWithIncomingDependencies",
            count(&|it| it.dependency_evidence.incoming_resolved_dependency_count > 0),
        ),
        (
            "surfacesWithOutgoingDependencies",
            count(&|it| it.dependency_evidence.outgoing_resolved_dependency_count > 0),
        ),
        ("directlyInvokedSurfaces", reached(Reachability::Direct)),
        ("transitivelyReachableSurfaces", reached(Reachability::Transitive)),
        ("unreachedFromInvocationSurfaces", reached(Reachability::Unreached)),
    ]
}

fn of_invocations(all: &[Invocation]) -> [(&'static str, usize); 12] {
    let count = |holds: &dyn Fn(&Invocation) -> bool| all.iter().filter(|invocation| holds(invocation)).count();
    let ending = |resolution| count(&|it| it.resolution == resolution);
    let governed = count(&|it| it.governance.has_effective_policy_evidence);
    let both = count(&|it| it.governance.has_effective_policy_evidence && it.resolution == Resolution::Resolved);
    [
        ("totalInvocations", all.len()),
        ("resolvedInvocations", ending(Resolution::Resolved)),
        ("missingInvocations", ending(Resolution::Missing)),
        ("unsafeInvocations", ending(Resolution::Unsafe)),
        ("unscopedInvocations", ending(Resolution::Unscoped)),
        ("noncanonicalInvocations", ending(Resolution::Noncanonical)),
        ("unavailableInvocations", count(&|it| it.resolution.is_unavailable())),
        ("invocationsWithEffectivePolicyEvidence", governed),
        ("invocationsWithoutEffectivePolicyEvidence", all.len() - governed),
        ("resolvedInvocationsWithEffectivePolicyEvidence", both),
        ("resolvedInvocationsWithoutEffectivePolicyEvidence", ending(Resolution::Resolved) - both),
        (
            "invocationsWithMultipleEffectivePolicyFingerprints",
            count(&|it| it.governance.distinct_effective_policy_fingerprints.len() > 1),
        ),
    ]
}

fn of_dependencies(all: &[Dependency]) -> [(&'static str, usize); 8] {
    let ending = |resolution| all.iter().filter(|dependency| dependency.resolution == resolution).count();
    [
        ("totalDependencies", all.len()),
        ("resolvedDependencies", ending(Resolution::Resolved)),
        ("missingDependencies", ending(Resolution::Missing)),
        ("unsafeDependencies", ending(Resolution::Unsafe)),
        // Of several candidates, the one that the language would load is taken.
        ("ambiguousDependencies", 0),
        ("noncanonicalDependencies", ending(Resolution::Noncanonical)),
        ("notInventoryDependencies", ending(Resolution::NotInventory)),
        ("unavailableDependencies", all.iter().filter(|dependency| dependency.resolution.is_unavailable()).count()),
    ]
}

/// The most common first.
fn ranked<T: Ord + Serialize>(key: &str, values: impl Iterator<Item = T>) -> Value {
    let mut counts = Vec::from_iter(counted(values));
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().map(|(value, count)| json!({key: value, "count": count})).collect()
}
