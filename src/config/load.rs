//! Finds and reads one revision's config files.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;

use super::fields::Parsed;
use super::{Config, own, renma};
use crate::cause::CauseId;
use crate::git::{ItemKind, Snapshot, path};
use crate::syntax::{Line, SyntaxError};

pub const RENMA_FILES: [&str; 2] = ["renma.config.jsonc", "renma.config.json"];
const LEGACY_FILE: &str = ".renma.json";
const OWN_FILE: &str = "policygate.toml";
const MAX_SIZE: u64 = 4 << 20;

/// The config files in one revision's root, unparsed.
#[derive(PartialEq)]
pub struct ConfigFiles {
    renma: Vec<File>,
    own: Option<File>,
}

#[derive(PartialEq)]
struct File {
    path: Arc<str>,
    /// Or why there is none.
    text: Result<String, &'static str>,
}

#[derive(Debug, Clone)]
pub struct ConfigError {
    pub file: Arc<str>,
    pub line: Line,
    pub message: String,
}

impl ConfigFiles {
    /// `chosen` replaces the search for a Renma config, and must exist.
    pub fn read(snapshot: Snapshot<'_>, root: &str, chosen: Option<&str>) -> Result<Self> {
        let read = |name: &str| File::read(snapshot, root, name);
        let renma = match chosen {
            Some(name) => vec![read(name)?.unwrap_or(File { path: name.into(), text: Err("the file does not exist") })],
            None => RENMA_FILES
                .into_iter()
                .chain([LEGACY_FILE])
                .filter_map(|name| read(name).transpose())
                .collect::<Result<_>>()?,
        };
        Ok(Self { renma, own: read(OWN_FILE)? })
    }

    /// The nearest folder at or above `start` that has a config, or else the top.
    pub fn find_root<'a>(snapshot: Snapshot<'_>, start: &'a str) -> Result<&'a str> {
        let mut root = start;
        while !root.is_empty() && Self::read(snapshot, root, None)?.is_empty() {
            root = path::parent(root);
        }
        Ok(root)
    }

    pub fn is_empty(&self) -> bool {
        self.renma.is_empty() && self.own.is_none()
    }

    pub fn parse(&self) -> Result<Config, ConfigError> {
        let mut config = self.parse_renma()?;
        self.own.iter().try_for_each(|file| file.parse(&mut config, own::read))?;
        Ok(config)
    }

    pub fn parse_renma(&self) -> Result<Config, ConfigError> {
        let mut config = Config::default();
        match &self.renma[..] {
            [] => {}
            [.., legacy] if &*legacy.path == LEGACY_FILE => {
                return Err(
                    legacy.error(SyntaxError::new(1, "this name is no longer read; rename it to renma.config.jsonc"))
                );
            }
            [file] => file.parse(&mut config, renma::read)?,
            [first, second, ..] => {
                return Err(second.error(SyntaxError::new(1, format!("{} exists too; keep one", first.path))));
            }
        }

        Ok(config)
    }

    /// A digest of each file's text.
    pub fn digests(&self) -> impl Iterator<Item = String> {
        self.renma
            .iter()
            .chain(&self.own)
            .map(|file| CauseId::digest_content(file.text.as_deref().unwrap_or_default().as_bytes()))
    }
}

impl File {
    fn read(snapshot: Snapshot<'_>, root: &str, name: &str) -> Result<Option<Self>> {
        let Some(item) = snapshot.item(&path::join(root, name))? else { return Ok(None) };
        let text = if item.kind != ItemKind::File {
            Err("a config must be a regular file, not a link or a folder")
        } else if snapshot.size(item.id, name)? > MAX_SIZE {
            Err("the file is larger than 4 MiB")
        } else {
            snapshot
                .read(item.id, name, |bytes| String::from_utf8(bytes.to_vec()))?
                .map_err(|_| "the file is not UTF-8; save it as UTF-8")
        };
        Ok(Some(Self { path: name.into(), text }))
    }

    fn parse(
        &self,
        config: &mut Config,
        read: fn(&mut Config, &Arc<str>, &str) -> Parsed<()>,
    ) -> Result<(), ConfigError> {
        let text = self.text.as_ref().map_err(|&problem| SyntaxError::new(1, problem));
        text.and_then(|text| read(config, &self.path, text)).map_err(|error| self.error(error))
    }

    fn error(&self, SyntaxError { line, message }: SyntaxError) -> ConfigError {
        ConfigError { file: Arc::clone(&self.path), line, message }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for ConfigError {}
