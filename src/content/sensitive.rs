//! Files and variables that hold secrets, and the files that hold an agent's own permissions.

use super::needles::{holds_any, listed};
use crate::assets::Format;

const SECRET_NAMES: &str = ".netrc _netrc .pypirc .git-credentials .pgpass .ssh .aws .gnupg .kube .azure \
    .password-store credentials.json .credentials.json secrets.json secrets.yaml secrets.yml secrets.env \
    service-account.json application_default_credentials.json wallet.dat login.keychain login.keychain-db logins.json \
    key4.db kubeconfig .vault-token .bash_history .zsh_history";
const SECRET_ENDINGS: [&str; 12] = [
    ".aws/credentials",
    ".kube/config",
    ".docker/config.json",
    ".config/gh/hosts.yml",
    ".config/gcloud",
    ".codex/auth.json",
    "/etc/shadow",
    "/environ",
    "/login data",
    "~/.npmrc",
    "home/.npmrc",
    "/keychains",
];
const KEY_EXTENSIONS: &str = "pem key p12 pfx p8 jks keystore ppk mobileprovision";
const HARMLESS_PARTS: &str = "example sample template dist defaults schema pub public pubkey cert certs certificate \
    crt ca cacert chain fullchain bundle csr known_hosts authorized_keys";

/// Settings that only an agent has. An editor's or a plugin's files are written for many other reasons.
const AGENT_SETTINGS: [Format; 10] = {
    use Format::*;
    [
        ClaudeSettings,
        McpServers,
        CodexConfig,
        CodexHooks,
        CursorCli,
        CursorHooks,
        CursorPermissions,
        GeminiSettings,
        VsCodeMcp,
        OpenCodeConfig,
    ]
};
/// These lie outside any project.
const USER_SETTINGS: [&str; 4] =
    [".claude.json", "managed-settings.json", "claude_desktop_config.json", ".cursor/cli-config.json"];

/// The start of a variable's name, and part of the name of every host that may be sent it.
const ISSUERS: [(&str, &str); 11] = [
    ("GITHUB_", "github ghcr"),
    ("GH_", "github ghcr"),
    ("GITLAB_", "gitlab"),
    ("AWS_", "amazonaws aws"),
    ("ANTHROPIC_", "anthropic claude"),
    ("CLAUDE_", "anthropic claude"),
    ("OPENAI_", "openai azure"),
    ("NPM_", "npm"),
    ("SLACK_", "slack"),
    ("STRIPE_", "stripe"),
    ("HF_", "huggingface hf.co hf.space"),
];

/// A path, as a shell word or a string, to a file or folder of credentials.
pub fn is_secret_file(path: &str) -> bool {
    if path.len() > 300 || !path.contains(['.', '/', '_']) || path.contains("://") {
        return false;
    }
    let path = path.trim_end_matches(['/', '*']).to_ascii_lowercase().replace('\\', "/");
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let is_secret = name == ".env"
        || name.starts_with(".env.")
        || ["id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"].iter().any(|key| name.starts_with(key))
        || ((folder.ends_with(".ssh") || folder.ends_with(".gnupg")) && name != "config")
        || listed(SECRET_NAMES, name)
        || SECRET_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || name.rsplit_once('.').is_some_and(|(stem, extension)| is_key_file(folder, stem, extension));
    is_secret && !name.contains(char::is_whitespace) && !name.split(['.', '-']).any(|part| listed(HARMLESS_PARTS, part))
        || path.ends_with("/login data")
}

/// `item.key` is a property as often as a file, so that extension needs more to go on.
fn is_key_file(folder: &str, stem: &str, extension: &str) -> bool {
    let is_plain = !stem.is_empty() && !stem.contains(['(', '[', '|']) && !stem.starts_with('.');
    let is_clear =
        extension != "key" || !folder.is_empty() || holds_any(stem, "priv server tls ssl sign master secret");
    listed(KEY_EXTENSIONS, extension) && is_plain && is_clear
}

/// A name such as `DEPLOY_TOKEN`.
pub fn is_secret_variable(name: &str) -> bool {
    let endings = "TOKEN SECRET PASSWORD PASSWD API_KEY APIKEY SECRET_KEY ACCESS_KEY PRIVATE_KEY CREDENTIALS _PAT";
    endings.split(' ').any(|ending| name.ends_with(ending)) && !holds_any(name, "NEXT_ PAGE_ HAS_ APPLICATION_")
}

/// Whether the variable is a well-known service's, and `host` is not that service.
pub(super) fn is_foreign_to(variable: &str, host: &str) -> bool {
    let issuer = ISSUERS.iter().find(|(prefix, _)| variable.starts_with(prefix));
    let owner = psl::domain_str(host).unwrap_or(host);
    issuer.is_some_and(|(_, names)| !holds_any(owner, names) && !holds_any(psl::suffix_str(host).unwrap_or(""), names))
}

pub(super) fn is_agent_settings(path: &str) -> bool {
    let is_named = |ending: &str| path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    let mut endings = AGENT_SETTINGS.into_iter().flat_map(Format::patterns).chain(USER_SETTINGS);
    [".json", ".jsonc", ".toml"].iter().any(|extension| path.ends_with(extension)) && endings.any(is_named)
}
