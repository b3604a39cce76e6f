//! What each host's keys mean.

pub mod claude;
pub mod claude_rules;
mod claude_schema;
pub mod codex;
mod copilot;
mod copilot_cli;
mod cursor;
pub mod gemini;
mod opencode;
pub mod plugin;

use super::table::{Kind, Row, Table};
use crate::assets::Format;

const HOOKS: &[Row] = &[Row::new("hooks", Kind::Hooks)];

/// Programs and pipelines have none.
pub fn of(format: Format) -> Option<Table> {
    let (host, rows) = match format {
        Format::ClaudeSettings => ("Claude Code", claude::SETTINGS),
        Format::Subagent => ("Claude Code subagent", claude::SUBAGENT),
        Format::Skill => ("Skill or command", claude::SKILL),
        Format::McpServers => ("MCP client", plugin::MCP_SERVERS),
        Format::PluginManifest
        | Format::PluginHooks
        | Format::PluginLanguageServers
        | Format::PluginMonitors
        | Format::PluginSettings => ("Plugin", plugin::MANIFEST),
        Format::PluginSubagent => ("Plugin subagent", claude::SUBAGENT_TOOLS),
        Format::Marketplace => ("Plugin marketplace", plugin::MARKETPLACE),
        Format::CodexConfig | Format::CodexAgent => ("Codex", codex::CONFIG),
        Format::CodexHooks => ("Codex", HOOKS),
        Format::CodexRules => ("Codex", codex::RULES),
        Format::GeminiSettings => ("Gemini CLI", gemini::SETTINGS),
        Format::GeminiEnvironment => ("Gemini CLI", gemini::ENVIRONMENT),
        Format::GeminiPolicies => ("Gemini CLI", gemini::POLICIES),
        Format::GeminiAgent => ("Gemini CLI subagent", gemini::AGENT),
        Format::GeminiCommand => ("Gemini CLI command", plugin::COMMAND),
        Format::CursorCli => ("Cursor", cursor::CLI),
        Format::CursorPermissions => ("Cursor", cursor::PERMISSIONS),
        Format::CursorSandbox => ("Cursor", cursor::SANDBOX),
        Format::CursorHooks => ("Cursor", HOOKS),
        Format::CursorIgnore => ("Cursor", cursor::IGNORE),
        Format::VsCodeSettings => ("VS Code", copilot::SETTINGS),
        Format::VsCodeMcp => ("VS Code", copilot::MCP),
        Format::CopilotAgent => ("Copilot agent or prompt", copilot::AGENT),
        Format::CopilotHooks => ("Copilot", copilot_cli::SETTINGS),
        Format::OpenCodeConfig | Format::OpenCodeAgent => ("OpenCode", opencode::CONFIG),
        Format::OpenCodeCommand => ("OpenCode command", plugin::COMMAND),
        Format::OpenCodePlugin | Format::PluginProgram | Format::Workflow | Format::GitLabPipeline => return None,
    };
    Some(Table { host, rows })
}
