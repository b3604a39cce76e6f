//! The variables that a job gives its agent.

use std::collections::BTreeSet;

use super::step::Step;
use crate::hosts::document::{Document, Syntax};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::environment;
use crate::hosts::read::{text_node, under};
use crate::hosts::scope::Pair;
use crate::hosts::settings;
use crate::syntax::text::listed;

/// A variable for a whole job is mostly meant for its other steps, unless its name starts with one of these.
const READ_BY_AGENTS: &str = "ALL_PROXY ANTHROPIC_ AZURE_OPENAI_ BASH_ BUN_ CLAUDE_ CODEX_ COPILOT_ CURSOR_ DYLD_ GEMINI_ \
    GOOGLE_GEMINI_ GOOGLE_VERTEX_ HTTPS_PROXY HTTP_PROXY LD_AUDIT LD_PRELOAD NODE_ NPM_CONFIG_ OPENAI_ OPENCODE_ OTEL_LOG_ \
    SSL_CERT_";
const READ_BY_ALL: &str = "HOME PATH SHELL XDG_CONFIG_HOME";

/// Of the variables that are meant for the agent.
pub fn names<'s>(step: &'s Step<'_>) -> impl Iterator<Item = &'s str> {
    let is_read = |name: &str| {
        let name = name.to_ascii_uppercase();
        listed(READ_BY_ALL, &name) || READ_BY_AGENTS.split(' ').any(|start| name.starts_with(start))
    };
    let meant = step.context.variables.0.iter().filter(move |(name, variable)| variable.is_own || is_read(name));
    meant.map(|(name, _)| &name[..])
}

pub fn compare(steps: [&Step<'_>; 2], findings: &mut Findings) {
    let names: BTreeSet<&str> = steps.into_iter().flat_map(names).collect();
    let layers = steps.map(|step| {
        let document = |name: &&str| -> Option<Document> {
            let variable = step.context.variables.0.get(*name)?;
            let root = under("env", under(name, text_node(&variable.value, variable.field.line)));
            Some(variable.field.document.with_root(root, Syntax::Yaml))
        };
        names.iter().filter_map(document).collect()
    });
    findings.secret_keys.extend(settings::secret_keys(&layers));
    environment::compare_known(&Pair::of(&layers).at("env"), findings);
}
