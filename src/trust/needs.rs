//! Which capabilities each thing that a host would run or allow needs.

use super::Capability::{self, *};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Severity, Witness};
use crate::syntax::text::starts_with_words;

const SHELL: &[Capability] = &[FilesystemWrite, RepoScripts, PackageInstall, Network];
const SHELL_TOOLS: [&str; 7] = ["bash", "powershell", "shell", "run_shell_command", "command", "line", "execute"];
/// By words in a key's or a tool's name. The first that fits counts.
const BY_NAME: [(&str, &[Capability]); 8] = [
    ("inline", &[RepoScripts]),
    ("mcp", &[ExternalMcp]),
    ("plugin marketplace source", &[PackageInstall]),
    ("hook", &[Hooks]),
    ("network domain url proxy web socket request response endpoint anthropic_ share remote", &[Network]),
    ("write writable edit director root replace", &[FilesystemWrite]),
    ("read glob grep search agent task skill todo question", &[]),
    ("terminal command prefix_rule", &[RepoScripts]),
];
const NETWORK_COMMANDS: [&str; 11] =
    ["curl", "wget", "ssh", "scp", "nc", "gh", "git push", "git fetch", "git pull", "git clone", "aws"];
const INSTALLING_WORDS: [&str; 7] = ["install", "add", "ci", "npx", "uvx", "bunx", "pipx"];
const WRITING_COMMANDS: [&str; 12] =
    ["rm", "mv", "cp", "mkdir", "touch", "tee", "sed", "chmod", "git add", "git commit", "git checkout", "git reset"];
const LOCAL_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "0.0.0.0"];

/// None, for what only reads or only runs in CI.
pub(super) fn capabilities(grant: &Cause) -> &'static [Capability] {
    let key = grant.setting.as_deref().unwrap_or_default();
    match (grant.rule, &grant.witness) {
        (rule, _) if rule == &hosts::AGENT_STEP_ADDED || rule == &hosts::READING_TOOLS_GRANTED => &[],
        (rule, _) if rule == &hosts::SERVER_ADDED => &[ExternalMcp],
        // Helpers and plugins run by themselves, as hooks do.
        (rule, _) if rule == &hosts::CODE_ADDED => by_name(key).filter(|needs| !needs.is_empty()).unwrap_or(&[Hooks]),
        (_, _) if grant.severity == Severity::Critical => SHELL,
        (_, Some(witness)) => of_action(witness, key),
        _ if key.to_lowercase().contains("mode") => &[FilesystemWrite],
        _ => by_name(key).filter(|needs| !needs.is_empty()).unwrap_or(&[RepoScripts]),
    }
}

fn of_action(Witness { tool, input, .. }: &Witness, list: &str) -> &'static [Capability] {
    let starts = |words: &&str| starts_with_words(input, words);
    let by_tool = by_name(if tool.is_empty() { list } else { tool }).unwrap_or(&[RepoScripts]);
    let is_command = SHELL_TOOLS.contains(&&*tool.to_lowercase()) || (tool.is_empty() && by_tool == [RepoScripts]);
    let reaches_out = by_tool == [Network] || (is_command && NETWORK_COMMANDS.iter().any(starts));
    match is_command {
        _ if reaches_out && LOCAL_HOSTS.iter().any(|host| input.contains(host)) => &[DynamicTargetRequests],
        _ if reaches_out => &[Network],
        false => by_tool,
        true if crate::hosts::is_reading_command(input) => &[],
        true if WRITING_COMMANDS.iter().any(starts) => &[FilesystemWrite],
        true if input.split(' ').take(3).any(|word| INSTALLING_WORDS.contains(&word)) => &[PackageInstall],
        true => &[RepoScripts],
    }
}

fn by_name(name: &str) -> Option<&'static [Capability]> {
    let name = name.to_lowercase();
    BY_NAME.iter().find(|(words, _)| words.split(' ').any(|word| name.contains(word))).map(|(_, needs)| *needs)
}
