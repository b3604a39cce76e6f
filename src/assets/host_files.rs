//! Which files a host reads settings from, by their paths.

use crate::git::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    ClaudeSettings,
    Subagent,
    /// A Skill, or a slash command, which has the same keys.
    Skill,
    McpServers,
    PluginManifest,
    PluginHooks,
    PluginLanguageServers,
    PluginMonitors,
    PluginSettings,
    PluginSubagent,
    PluginProgram,
    Marketplace,
    CodexConfig,
    CodexHooks,
    CodexRules,
    CodexAgent,
    GeminiSettings,
    GeminiEnvironment,
    GeminiPolicies,
    GeminiAgent,
    GeminiCommand,
    CursorCli,
    CursorPermissions,
    CursorSandbox,
    CursorHooks,
    CursorIgnore,
    VsCodeSettings,
    VsCodeMcp,
    CopilotAgent,
    /// Files of hooks, and the settings that can hold or silence hooks.
    CopilotHooks,
    OpenCodeConfig,
    OpenCodeAgent,
    OpenCodeCommand,
    OpenCodePlugin,
    Workflow,
    GitLabPipeline,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostFile<'a> {
    pub format: Format,
    /// The project or plugin that it belongs to.
    pub scope: &'a str,
    /// Otherwise its letter case differs, and only macOS and Windows load it.
    pub is_exact: bool,
}

/// Where a pattern counts. In a pattern, `*` is a file's name, and `**` also any folders above it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Anywhere,
    Plugin,
    Top,
}

/// Folders that make the one above them a plugin.
pub const PLUGIN_MARKERS: [&str; 3] = [".claude-plugin", ".codex-plugin", ".cursor-plugin"];

/// The first match counts. Files of one format in one project are layers, and the later one wins.
const PLACES: [(Root, &str, Format); 56] = {
    use {Format::*, Root::*};
    [
        (Anywhere, ".claude/settings.json", ClaudeSettings),
        (Anywhere, ".claude/settings.local.json", ClaudeSettings),
        (Anywhere, ".claude/agents/**.md", Subagent),
        (Anywhere, ".claude/commands/**.md", Skill),
        (Anywhere, ".mcp.json", McpServers),
        (Anywhere, ".claude-plugin/plugin.json", PluginManifest),
        (Anywhere, ".codex-plugin/plugin.json", PluginManifest),
        (Anywhere, ".cursor-plugin/plugin.json", PluginManifest),
        (Anywhere, "gemini-extension.json", PluginManifest),
        (Anywhere, ".claude-plugin/marketplace.json", Marketplace),
        (Anywhere, ".lsp.json", PluginLanguageServers),
        (Anywhere, ".codex/config.toml", CodexConfig),
        (Anywhere, ".codex/hooks.json", CodexHooks),
        (Anywhere, ".codex/rules/*.rules", CodexRules),
        (Anywhere, ".codex/agents/**.toml", CodexAgent),
        (Anywhere, ".gemini/settings.json", GeminiSettings),
        (Anywhere, ".gemini/.env", GeminiEnvironment),
        (Anywhere, ".gemini/policies/*.toml", GeminiPolicies),
        (Anywhere, ".gemini/agents/*.md", GeminiAgent),
        (Anywhere, ".gemini/commands/**.toml", GeminiCommand),
        (Anywhere, ".cursor/cli.json", CursorCli),
        (Anywhere, ".cursor/permissions.json", CursorPermissions),
        (Anywhere, ".cursor/sandbox.json", CursorSandbox),
        (Anywhere, ".cursor/hooks.json", CursorHooks),
        (Anywhere, ".cursor/mcp.json", McpServers),
        (Anywhere, ".cursorignore", CursorIgnore),
        (Anywhere, ".vscode/settings.json", VsCodeSettings),
        (Anywhere, ".vscode/mcp.json", VsCodeMcp),
        (Anywhere, ".github/agents/*.md", CopilotAgent),
        (Anywhere, ".github/chatmodes/*.chatmode.md", CopilotAgent),
        (Anywhere, ".github/prompts/*.prompt.md", CopilotAgent),
        (Anywhere, ".github/hooks/*.json", CopilotHooks),
        (Anywhere, ".github/copilot/settings.json", CopilotHooks),
        (Anywhere, ".github/copilot/settings.local.json", CopilotHooks),
        (Anywhere, ".opencode/opencode.json", OpenCodeConfig),
        (Anywhere, ".opencode/opencode.jsonc", OpenCodeConfig),
        (Anywhere, "opencode.json", OpenCodeConfig),
        (Anywhere, "opencode.jsonc", OpenCodeConfig),
        (Anywhere, ".opencode/agent/**.md", OpenCodeAgent),
        (Anywhere, ".opencode/agents/**.md", OpenCodeAgent),
        (Anywhere, ".opencode/mode/*.md", OpenCodeAgent),
        (Anywhere, ".opencode/modes/*.md", OpenCodeAgent),
        (Anywhere, ".opencode/command/**.md", OpenCodeCommand),
        (Anywhere, ".opencode/commands/**.md", OpenCodeCommand),
        (Anywhere, ".opencode/plugin/*", OpenCodePlugin),
        (Anywhere, ".opencode/plugins/*", OpenCodePlugin),
        (Anywhere, ".opencode/tool/*", OpenCodePlugin),
        (Anywhere, ".opencode/tools/*", OpenCodePlugin),
        (Anywhere, "hooks/hooks.json", PluginHooks),
        (Plugin, "agents/**.md", PluginSubagent),
        (Plugin, "commands/**.md", Skill),
        (Plugin, "monitors/monitors.json", PluginMonitors),
        (Plugin, "settings.json", PluginSettings),
        (Plugin, "bin/*", PluginProgram),
        (Top, ".github/workflows/*", Workflow),
        (Top, ".gitlab-ci.yml", GitLabPipeline),
    ]
};

/// The nearest folder above a file that is a plugin, by the length of its path.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Plugin {
    pub folder_length: usize,
    /// Otherwise it only lies in a folder named `plugins`, as much that is no agent's plugin does.
    pub has_manifest: bool,
}

impl Plugin {
    pub fn at(folder: &str, holds: impl Fn(&str) -> bool) -> Option<Self> {
        let has_manifest = PLUGIN_MARKERS.into_iter().any(holds);
        (has_manifest || path::name(path::parent(folder)) == "plugins")
            .then_some(Self { folder_length: folder.len(), has_manifest })
    }
}

impl<'a> HostFile<'a> {
    pub fn at(file: &'a str, plugin: Option<Plugin>) -> Option<Self> {
        let has_dot_name = file.starts_with('.') || file.contains("/.");
        if !has_dot_name && plugin.is_none() && !super::names::has_extension(file, &["json", "jsonc"]) {
            return None;
        }
        PLACES.iter().find_map(|&(root, pattern, format)| {
            let fits = |start: usize| matches(file.get(start..)?, pattern);
            let (start, is_exact) = match root {
                Root::Top => (0, fits(0)?),
                Root::Plugin => {
                    let plugin = plugin.filter(|plugin| plugin.has_manifest || format.is_markdown())?;
                    let start = plugin.folder_length + usize::from(plugin.folder_length > 0);
                    (start, fits(start)?)
                }
                Root::Anywhere => {
                    let mut starts = [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
                    starts.find_map(|start| Some((start, fits(start)?)))?
                }
            };
            let is_usable = match format {
                Format::OpenCodePlugin => super::names::has_extension(file, &["js", "ts", "mjs", "cjs"]),
                Format::Workflow => super::names::has_extension(file, &["yml", "yaml"]),
                _ => true,
            };
            is_usable.then(|| Self { format, scope: &file[..start.saturating_sub(1)], is_exact })
        })
    }
}

impl Format {
    /// Its paths within a project or plugin.
    pub fn patterns(self) -> impl Iterator<Item = &'static str> {
        PLACES.iter().filter(move |(_, _, format)| *format == self).map(|(_, pattern, _)| *pattern)
    }

    pub fn is_markdown(self) -> bool {
        self.patterns().any(|pattern| pattern.ends_with(".md"))
    }

    /// It holds for its whole folder, unlike a prompt, an agent or a program.
    pub fn is_settings(self) -> bool {
        !self.is_markdown() && !self.is_program() && self != Self::CodexAgent
    }

    pub fn is_program(self) -> bool {
        matches!(self, Self::OpenCodePlugin | Self::PluginProgram)
    }

    pub fn is_pipeline(self) -> bool {
        matches!(self, Self::Workflow | Self::GitLabPipeline)
    }
}

/// Every pattern that may lie below any folder, and then those of a plugin.
pub fn patterns(in_plugin: bool) -> impl Iterator<Item = (&'static str, Format)> {
    let wanted = if in_plugin { Root::Plugin } else { Root::Anywhere };
    PLACES.iter().filter(move |(root, ..)| *root == wanted).map(|&(_, pattern, format)| (pattern, format))
}

/// Whether a host loads files from any depth below one of the folders above this one.
pub(super) fn is_searched(folder: &str, plugin: Option<Plugin>) -> bool {
    ["x.md", "x.toml"].iter().any(|name| HostFile::at(&path::join(folder, name), plugin).is_some())
}

/// `Some` if it matches in any letter case, and `Some(true)` if in this one.
fn matches(file: &str, pattern: &str) -> Option<bool> {
    if !file.as_bytes().first()?.eq_ignore_ascii_case(pattern.as_bytes().first()?) {
        return None;
    }
    let same = |text: &str, wanted: &str| text.eq_ignore_ascii_case(wanted).then(|| text == wanted);
    let Some((folder, ending)) = pattern.split_once('*') else { return same(file, pattern) };
    let (is_deep, ending) = ending.strip_prefix('*').map_or((false, ending), |ending| (true, ending));
    let (start, rest) = file.split_at_checked(folder.len())?;
    let (middle, end) = rest.split_at_checked(rest.len().checked_sub(ending.len())?)?;
    (is_deep || !middle.contains('/')).then_some(same(start, folder)? & same(end, ending)?)
}
