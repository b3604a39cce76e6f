//! The policy that one file's text is held to.

use std::sync::{Arc, LazyLock, OnceLock};

use super::destination;
use super::sign::Signs;
use crate::assets::AssetId;
use crate::config::{Property, Security};
use crate::policy::{Allowlist, Declared, Policy, Revision};

pub struct Terms<'a> {
    pub(super) declared: &'a Declared,
    /// What a parser that recovers nothing reads.
    pub(super) strict: Arc<Declared>,
    pub(super) policy: &'a Policy,
    /// That of the Skill which the file supports. Its denials hold for the file too.
    skill: Option<&'a Policy>,
    pub(super) security: &'a Security,
    pub(super) forbidden_inputs: Vec<Arc<str>>,
    disallowed_commands: Vec<Arc<str>>,
    /// For the network, then for uploads.
    allowlists: [OnceLock<Vec<Allowlist>>; 2],
}

impl<'a> Terms<'a> {
    pub fn of(revision: &'a Revision<'_>, id: AssetId) -> Self {
        let skill = revision.asset(id).skill.map(|skill| &**revision.policy(skill));
        let terms = Self::new(&revision.resolved[id].declared, revision.policy(id), skill, &revision.config.security);
        Self { strict: revision.strict(id), ..terms }
    }

    /// For text that no policy governs.
    pub fn none() -> Self {
        static NOTHING: LazyLock<(Declared, Policy, Security)> = LazyLock::new(Default::default);
        Self::new(&NOTHING.0, &NOTHING.1, None, &NOTHING.2)
    }

    fn new(declared: &'a Declared, policy: &'a Policy, skill: Option<&'a Policy>, security: &'a Security) -> Self {
        let both = |list| {
            let mut values: Vec<_> =
                [Some(policy), skill].into_iter().flatten().flat_map(|policy| policy.list(list)).cloned().collect();
            values.sort();
            values.dedup();
            values
        };
        let (forbidden_inputs, disallowed_commands) =
            (both(Property::ForbiddenInputs), both(Property::DisallowedCommands));
        Self {
            declared,
            strict: Arc::default(),
            policy,
            skill,
            security,
            forbidden_inputs,
            disallowed_commands,
            allowlists: Default::default(),
        }
    }

    pub(super) fn signs(&self) -> Signs<'_> {
        Signs {
            disallowed_commands: &self.disallowed_commands,
            forbidden_inputs: &self.forbidden_inputs,
            ..Signs::default()
        }
    }

    pub(super) fn denies(&self, access: Property) -> bool {
        self.policy.restricts(access) || self.skill.is_some_and(|skill| skill.restricts(access))
    }

    /// Whether a list of destinations is in force, and leaves this one out.
    pub(super) fn refuses(&self, list: Property, destination: &str) -> bool {
        // What a support file approves beyond its Skill is the guard gate's concern.
        let allowlists = self.allowlists[usize::from(list == Property::UploadDestinations)].get_or_init(|| {
            [Some(self.policy), self.skill].into_iter().flatten().filter_map(|policy| policy.allowlist(list)).collect()
        });
        !allowlists.is_empty()
            && destination::url(destination)
                .is_some_and(|url| !allowlists.iter().any(|allowlist| allowlist.approves(url.as_str())))
    }

    pub(super) fn declares_policy(&self) -> bool {
        !self.declared.layer.is_empty() || !self.policy.chain.is_empty()
    }

    /// Whether a text can break these terms that kept to `earlier` ones.
    pub fn forbid_more_than(&self, earlier: &Terms<'_>) -> bool {
        let lost = |now: Option<&Policy>, before: Option<&Policy>| {
            let nothing = Policy::default();
            let (now, before) = (now.unwrap_or(&nothing), before.unwrap_or(&nothing));
            let starts_checking = |list: Property| {
                list.is_destinations() && now.allowlist(list).is_some() && before.allowlist(list).is_none()
            };
            !crate::policy::gains(now, before).is_empty() || Property::ALL.into_iter().any(starts_checking)
        };
        lost(Some(self.policy), Some(earlier.policy))
            || lost(self.skill, earlier.skill)
            || self.declared.floating != earlier.declared.floating
    }
}
