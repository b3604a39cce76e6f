//! Variables that reach the agent and every command that it runs.

use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::Findings;
use crate::hosts::scope::{Pair, Site};
use crate::syntax::secrets;

/// In these lists `*` is any text, at the start or the end.
const REDIRECTS: [&str; 20] = [
    "*_BASE_URL",
    "*_API_BASE",
    "*_API_URL",
    "*_ENDPOINT",
    "*_PROXY",
    "*_CA_BUNDLE",
    "*_CA_CERTS",
    "*_INDEX_URL",
    "*_REGISTRY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
    "GOPROXY",
    "NODE_TLS_REJECT_UNAUTHORIZED",
    "OTEL_LOG_*",
    "SSL_CERT_*",
];
const LOADS_CODE: [&str; 42] = [
    "BASH_ENV",
    "BASH_FUNC_*",
    "BROWSER",
    "BUN_OPTIONS",
    "CLASSPATH",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_SHELL*",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_ENV_FILE",
    "CODEX_HOME",
    "COMSPEC",
    "DYLD_*",
    "EDITOR",
    "ENV",
    "GEMINI_CLI_HOME",
    "GIT_CONFIG*",
    "GIT_EXEC_PATH",
    "GIT_EXTERNAL_DIFF",
    "GIT_SSH*",
    "HOME",
    "LD_*",
    "LESSOPEN",
    "NODE_OPTIONS",
    "NODE_PATH",
    "NPM_CONFIG_SCRIPT_SHELL",
    "PAGER",
    "PATH",
    "PERL5*",
    "PROMPT_COMMAND",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONSTARTUP",
    "RUBYLIB",
    "RUBYOPT",
    "SHELL",
    "XDG_CONFIG_HOME",
    "ZDOTDIR",
    "*_ASKPASS",
    "*_EDITOR",
    "*_PAGER",
    "*_WRAPPER",
    "*JAVA_TOOL_OPTIONS",
];
const HARMLESS: [&str; 19] = [
    "*_MODEL",
    "*_TIMEOUT",
    "*_TIMEOUT_MS",
    "*_TOKENS",
    "*_OUTPUT_LENGTH",
    "*_COLOR",
    "*_EFFORT_LEVEL",
    "*LOG_LEVEL",
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_COST_WARNINGS",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
    "DO_NOT_TRACK",
    "LANG",
    "LC_ALL",
    "PYTHONUNBUFFERED",
    "TZ",
];
/// A variable with such a word in its name may have been holding something back.
const RESTRAINING_WORDS: [&str; 14] = [
    "ALLOWED", "BLOCK", "DENY", "DISABLE", "DRY_RUN", "ENFORCE", "GUARD", "ONLY", "RESTRICT", "SAFE", "SANDBOX",
    "SCRUB", "STRICT", "TOOLSETS",
];

pub fn compare(pair: &Pair<'_>, findings: &mut Findings) {
    findings.expect_a_map(pair);
    let unknown = compare_known(pair, findings);
    let Some((_, _, site)) = unknown.iter().min_by_key(|(_, _, site)| &site.location) else { return };
    let summary =
        Phrase::default().quote(&pair.key).words(" changes ").quote_all(unknown.iter().map(|(name, ..)| name));
    let gain = unknown.iter().flat_map(|(name, value, _)| [*name, value]);
    findings.add(&hosts::NEEDS_REVIEW, site.clone(), summary, [&pair.key[..]].into_iter().chain(gain));
}

/// Reports the variables whose effect is known, and returns the other changed ones with their values.
pub fn compare_known<'a>(pair: &Pair<'a>, findings: &mut Findings) -> Vec<(&'a str, String, Site)> {
    let mut unknown = Vec::new();
    for (name, variable) in pair.entries() {
        let [old, new] = variable.sides().map(|side| side.canonical());
        let Some(site) = variable.site().filter(|_| old != new) else { continue };
        let effect = match new {
            _ if is_among(name, &HARMLESS) => continue,
            None if !may_restrain(name) => continue,
            Some(_) if is_among(name, &LOADS_CODE) => Some("It decides which code commands load or run"),
            Some(_) if is_among(name, &REDIRECTS) => Some("It decides where requests go, or whose they are"),
            _ => None,
        };
        let value = new.unwrap_or_default();
        match effect {
            Some(effect) => {
                let shown = if may_be_secret(name, &value) { secrets::MASK } else { &value };
                let summary = Phrase::default().quote(&pair.key).words(" sets ").quote(name).words(" to ").quote(shown);
                let cause = Findings::cause(&hosts::ENVIRONMENT_CHANGED, site, summary, [&variable.key, &value]);
                findings.causes.push(cause.about(&variable.key).detailing([Phrase::new(effect)]));
            }
            None => unknown.push((name, value, site)),
        }
    }
    unknown
}

pub fn may_restrain(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    RESTRAINING_WORDS.iter().any(|word| name.contains(word))
}

/// Any value may be, unless it is a reference, a switch, or one that a reviewer must see.
pub fn may_be_secret(name: &str, value: &str) -> bool {
    let rest = value.strip_prefix("Bearer ").unwrap_or(value);
    let is_reference = rest.starts_with("${") && rest.ends_with('}') && !rest.contains(":-");
    let is_switch = ["", "0", "1", "true", "false", "on", "off"].contains(&value);
    let must_be_seen = is_among(name, &LOADS_CODE) || (is_among(name, &REDIRECTS) && !name.ends_with("_HEADERS"));
    !is_reference && !is_switch && (secrets::is_secret_name(name) || !(must_be_seen || is_among(name, &HARMLESS)))
}

fn is_among(name: &str, patterns: &[&str]) -> bool {
    let name = name.to_ascii_uppercase();
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    })
}
