//! Claude Code's settings, subagents, Skills and commands.

use super::claude_rules::{COMMANDS, RULES};
use super::claude_schema;
use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity, Side};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::hooks::handlers;
use crate::hosts::kinds::lists::{DOMAINS, List, Lists, NAMES, PATHS_TO_READ, PATHS_TO_WRITE};
use crate::hosts::pattern::{Automaton, glob};
use crate::hosts::read::INLINE_SHELL;
use crate::hosts::rules::{self, Outcome};
use crate::hosts::scope::{Pair, Scope};
use crate::hosts::table::{Kind, Row};

pub const MODES: &str = "plan, dontAsk < default = manual < acceptEdits < auto < bypassPermissions";
pub const PERMISSIONS: Lists =
    Lists { grammar: &RULES, lists: &[("deny", List::Deny), ("ask", List::Ask), ("allow", List::Allow)] };

pub const SETTINGS: &[Row] = &[
    Row::new("permissions", Kind::Lists(PERMISSIONS)).graded(Severity::Critical),
    Row::custom("permissions.allow", local_grants_alone, "", ""),
    Row::level("permissions.defaultMode", MODES, "default..auto"),
    Row::grants("permissions.additionalDirectories", &PATHS_TO_WRITE),
    Row::level("permissions.disableBypassPermissionsMode", "disable < unset", "unset"),
    Row::level("permissions.disableAutoMode|disableAutoMode", "disable < unset", "unset"),
    Row::protection("permissions.blockReadsOutsideWorkingDirectories"),
    Row::protection("permissions.blockWritesOutsideWorkingDirectories"),
    Row::inert("permissions.skipDangerousModePermissionPrompt"),
    Row::closed("permissions"),
    Row::protection("sandbox.enabled"),
    Row::custom("sandbox.enabled", sandbox_ends_prompts, "", ""),
    Row::new("", Kind::Sandboxed { is_new: enables_sandbox, rows: SANDBOX }),
    Row::closed("sandbox"),
    Row::closed("sandbox.filesystem"),
    Row::closed("sandbox.network"),
    Row::closed("sandbox.credentials"),
    Row::new("hooks", Kind::Hooks),
    Row::custom(
        "disableAllHooks",
        |top, findings| all_hooks_switched(top, top.at("disableAllHooks"), findings),
        "`false`",
        "It silences a guard, or lets hooks run again",
    ),
    Row::allowlist("allowedHttpHookUrls", &NAMES),
    Row::custom("allowedHttpHookUrls", http_guards_blocked, "No limit", "It no longer covers the address of a guard"),
    Row::allowlist("httpHookAllowedEnvVars", &NAMES),
    Row::lists("", &NAMES, &[("deniedMcpServers", List::Deny), ("allowedMcpServers", List::Only)]),
    Row::lists("", &NAMES, &[("disabledMcpjsonServers", List::Deny)]),
    Row::custom("enabledMcpjsonServers", approved_servers, "Empty", "It grows"),
    Row::opt_in("enableAllProjectMcpServers").limited_by("disabledMcpjsonServers"),
    Row::new("mcpServers", Kind::Servers(&[])),
    Row::new("", Kind::Rows(PLUGINS)),
    Row::opt_in("extraKnownMarketplaces|additionalMarketplaces.*.autoUpdate").graded(Severity::Medium),
    Row::code("apiKeyHelper"),
    Row::code("awsAuthRefresh"),
    Row::code("awsCredentialExport"),
    Row::code("gcpAuthRefresh"),
    Row::code("otelHeadersHelper"),
    Row::code("statusLine"),
    Row::code("subagentStatusLine"),
    Row::code("fileSuggestion"),
    Row::new("env", Kind::Environment),
    Row::protection("disableSkillShellExecution"),
    Row::protection("disableClaudeAiConnectors").graded(Severity::Medium),
    Row::protection("disableRemoteControl").graded(Severity::Medium),
    Row::protection("disableWorkflows").graded(Severity::Medium),
    Row::protection("disableArtifact").graded(Severity::Medium),
    Row::opt_in("remoteControlAtStartup").graded(Severity::Medium),
    Row::custom("agent", main_agent, "The default agent", "It is removed or changed, and its tool limits go with it"),
    Row::review("claudeMdExcludes"),
    Row::level("skillOverrides.*", "off < user-invocable-only < name-only = on", "on").graded(Severity::Low),
    Row::custom("", claude_schema::check, "", ""),
];

pub(super) const PLUGINS: &[Row] = &[
    Row::level("enabledPlugins.*", "false < unset < true", "unset"),
    Row::code("extraKnownMarketplaces|additionalMarketplaces.*.source"),
];

const SANDBOX: &[Row] = &[
    Row::protection("sandbox.failIfUnavailable").graded(Severity::Medium),
    Row::opt_out("sandbox.autoAllowBashIfSandboxed"),
    Row::opt_out("sandbox.allowUnsandboxedCommands"),
    Row::grants("sandbox.excludedCommands", &COMMANDS).graded(Severity::Critical),
    Row::lists("sandbox.filesystem", &PATHS_TO_WRITE, &[("denyWrite", List::Deny), ("allowWrite", List::Allow)]),
    // Here an allowed path opens a denied one, so each list is judged alone.
    Row::grants("sandbox.filesystem.allowRead", &PATHS_TO_READ),
    Row::restrictions("sandbox.filesystem.denyRead", &PATHS_TO_READ),
    Row::lists("sandbox.network", &DOMAINS, &[("deniedDomains", List::Deny), ("allowedDomains", List::Allow)]),
    Row::grants("sandbox.network.allowUnixSockets", &PATHS_TO_READ),
    Row::grants("sandbox.network.allowMachLookup", &NAMES),
    Row::opt_in("sandbox.network.allowAllUnixSockets"),
    Row::opt_in("sandbox.network.allowLocalBinding").graded(Severity::Medium),
    Row::destination("sandbox.network.httpProxyPort"),
    Row::destination("sandbox.network.socksProxyPort"),
    Row::restrictions("sandbox.credentials.files", &PATHS_TO_READ),
    Row::restrictions("sandbox.credentials.envVars", &NAMES),
    Row::opt_in("sandbox.enableWeakerNestedSandbox"),
    Row::opt_in("sandbox.enableWeakerNetworkIsolation"),
    Row::review("sandbox.ignoreViolations"),
    Row::inert("sandbox.allowAppleEvents|sandbox.ripgrep|sandbox.bwrapPath|sandbox.socatPath"),
    Row::inert("sandbox.filesystem.disabled|sandbox.filesystem.allowManagedReadPathsOnly"),
    Row::inert("sandbox.network.strictAllowlist|sandbox.network.allowManagedDomainsOnly|sandbox.network.tlsTerminate"),
    Row::inert("sandbox.credentials.allowPlaintextInject|sandbox.credentials.awsPairs|sandbox.credentials.sigv4"),
];

pub const SUBAGENT_TOOLS: &[Row] =
    &[Row::lists("", &RULES, &[("disallowedTools", List::Deny), ("tools", List::Only)]).graded(Severity::Medium)];

pub const SUBAGENT: &[Row] = &[
    Row::new("", Kind::Rows(SUBAGENT_TOOLS)),
    Row::level("permissionMode", MODES, "default"),
    Row::new("hooks", Kind::Hooks),
    Row::new("mcpServers", Kind::Servers(&[])),
];

pub const SKILL: &[Row] = &[
    Row::lists("", &RULES, &[("disallowed-tools", List::Deny), ("allowed-tools", List::Allow)])
        .graded(Severity::Critical)
        .limited_by("disable-model-invocation"),
    Row::protection("disable-model-invocation").graded(Severity::Medium),
    Row::new("hooks", Kind::Hooks),
    Row::code(INLINE_SHELL),
];

/// Started in a subfolder, the host loads `settings.local.json` without the restrictions in `settings.json`.
fn local_grants_alone(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("permissions");
    if pair.head.layers.len() < 2 || pair.is_same() {
        return;
    }
    let is_local = |path: &str| path.ends_with(".local.json");
    let rules = pair.sides().map(|side| {
        let mut rules = PERMISSIONS.rules(&pair, side);
        rules
            .retain(|rule| rule.outcome > Outcome::Asks || rule.location.as_ref().is_some_and(|at| is_local(&at.path)));
        rules
    });
    findings.for_review(
        "A session that starts in a subfolder lacks the rule in settings.json that stops this",
        |findings| {
            rules::report(rules, (RULES.tools, Severity::Medium), &pair, findings, |loosening| {
                loosening.side == Side::Head && loosening.rule.location.as_ref().is_some_and(|at| is_local(&at.path))
            });
        },
    );
}

fn enables_sandbox(top: &Pair<'_>) -> bool {
    top.at("sandbox.enabled").sides().map(Scope::is_true) == [false, true]
}

fn sandbox_ends_prompts(top: &Pair<'_>, findings: &mut Findings) {
    let keeps_prompts =
        top.head.at("sandbox.autoAllowBashIfSandboxed").canonical().is_some_and(|value| value == "false");
    let Some(site) = top.at("sandbox.enabled").site().filter(|_| enables_sandbox(top) && !keeps_prompts) else {
        return;
    };
    let summary = Phrase::new("The sandbox is switched on, and commands inside it run without a prompt");
    findings.add(&hosts::NEEDS_REVIEW, site, summary, top.head.at("sandbox").canonical());
}

pub(super) fn all_hooks_switched(top: &Pair<'_>, pair: Pair<'_>, findings: &mut Findings) {
    let Some(site) = pair.site() else { return };
    let [old, new] = top.at("hooks").sides().map(handlers);
    let key = Phrase::default().quote(&pair.key);
    let (rule, summary, affected) = match pair.sides().map(Scope::is_true) {
        [false, true] if old.iter().any(|hook| hook.is_guard()) => {
            (&hosts::GUARD_WEAKENED, key.words(" silences every guard"), old)
        }
        [false, true] => (&hosts::NEEDS_REVIEW, key.words(" silences the guards of users and plugins too"), old),
        [true, false] if new.is_empty() => {
            (&hosts::SETTING_LOOSENED, key.words(" no longer keeps the hooks of users and plugins from running"), new)
        }
        [true, false] => (&hosts::CODE_ADDED, key.words(" no longer keeps the hooks from running"), new),
        _ => return,
    };
    findings.add(rule, site, summary, [pair.key].into_iter().chain(affected.iter().map(|hook| hook.shown())));
}

/// A hook whose address the list lacks does not run.
fn http_guards_blocked(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("allowedHttpHookUrls");
    let Some(site) = pair.site().filter(|_| !pair.is_same() && pair.head.is_set()) else { return };
    let patterns =
        pair.sides().map(|side| Vec::from_iter(side.items().map(|it| glob::stars(&it.canonical().to_lowercase()))));
    let [old, new] = patterns.each_ref().map(Automaton::new);
    let covers = |list: &Automaton<'_>, url: &str| !list.matching(url.to_lowercase().as_bytes()).is_empty();
    let guards = handlers(&top.base.at("hooks")).into_iter().filter(|hook| hook.is_guard());
    let urls = guards.filter_map(|guard| guard.field.text_at("url"));
    let blocked = Vec::from_iter(urls.filter(|url| (!pair.base.is_set() || covers(&old, url)) && !covers(&new, url)));
    if !blocked.is_empty() {
        let summary = Phrase::default().quote(&pair.key).words(" no longer lets a guard call ").quote_all(&blocked);
        findings.add(&hosts::GUARD_WEAKENED, site, summary, [&pair.key[..]].into_iter().chain(blocked));
    }
}

fn approved_servers(top: &Pair<'_>, findings: &mut Findings) {
    const LISTS: Lists = Lists {
        grammar: &NAMES,
        lists: &[("disabledMcpjsonServers", List::Deny), ("enabledMcpjsonServers", List::Allow)],
    };
    if !top.base.at("enableAllProjectMcpServers").is_true() && !top.at("enabledMcpjsonServers").is_same() {
        LISTS.compare_some(top, Severity::High, findings, |loosening| loosening.side == Side::Head);
    }
}

pub(super) fn main_agent(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("agent|settings.agent");
    let (Some(site), [old, new]) = (pair.site(), pair.sides().map(Scope::canonical)) else { return };
    let start = Phrase::new("The main thread ");
    match (old, new) {
        (old, new) if old == new => {}
        (Some(old), new) => {
            let summary = start.words("no longer has the limits of the agent ").quote(&old);
            findings.add(&hosts::SETTING_LOOSENED, site, summary, [pair.key, old, new.unwrap_or_default()]);
        }
        (None, new) => {
            let summary = start.words("takes the prompt, mode and hooks of the agent ").quote_all(&new);
            findings.add(&hosts::NEEDS_REVIEW, site, summary, [pair.key].into_iter().chain(new));
        }
    }
}
