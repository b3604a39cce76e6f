//! Reads each Markdown file and each script once, and keeps what the surfaces need of it.

use std::sync::Arc;

use anyhow::Result;

use super::commands::{self, Command};
use super::mentions::Names;
use super::{Subject, has_script_name, sha256};
use crate::assets::{AssetId, Catalog};
use crate::cause::Kind;
use crate::config::SIZE_CEILING;
use crate::parallel;
use crate::syntax::imports::{self, Import, Language};
use crate::syntax::{Envelope, Line, text};

const MAX_SHEBANG: usize = 160;

#[derive(Default)]
pub(super) struct Scan {
    /// The files that it names, each once for a line.
    pub(super) mentions: Vec<(Line, AssetId)>,
    pub(super) commands: Vec<Command>,
    pub(super) script: Option<Box<Script>>,
}

pub(super) struct Script {
    pub(super) hash: String,
    pub(super) is_text: bool,
    pub(super) shebang: Option<String>,
    pub(super) language: Option<Language>,
    /// Each with the text of its line.
    pub(super) imports: Vec<(Import, Arc<str>)>,
}

/// By asset.
pub(super) fn all(subject: &Subject<'_>, catalog: &Catalog) -> Result<Vec<Scan>> {
    let names = Names::new(catalog);
    let ids: Vec<AssetId> = (0..catalog.assets.len()).collect();
    parallel::try_map(&ids, |&id| {
        let asset = &catalog.assets[id];
        let is_script = asset.kind == Kind::Script || has_script_name(&asset.path);
        // An archive among scripts is an asset at any size.
        let fits = || Ok::<_, anyhow::Error>(subject.snapshot.size(asset.blob, &asset.file)? <= SIZE_CEILING);
        if asset.primary != id || !(asset.is_markdown() || is_script && fits()?) {
            return Ok(Scan::default());
        }
        subject.snapshot.read(asset.blob, &asset.file, |bytes| {
            let valid = std::str::from_utf8(bytes).ok().filter(|_| memchr::memchr(0, bytes).is_none());
            let text = text::without_bom(valid.unwrap_or_default());
            let (mentions, scripts_end) = names.mentioned(id, text);
            let envelope = if asset.kind == Kind::Skill { Envelope::Skill } else { Envelope::Exact };
            let commands = scripts_end.filter(|_| asset.is_markdown()).map(|end| commands::find(text, end, envelope));
            let script = is_script.then(|| Box::new(Script::new(&asset.file, bytes, valid.map(text::without_bom))));
            Scan { mentions, commands: commands.unwrap_or_default(), script }
        })
    })
}

impl Script {
    fn new(file: &str, bytes: &[u8], valid: Option<&str>) -> Self {
        let text = valid.unwrap_or_default();
        let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
        let found = imports::find(file, text);
        let mut lines = (1..).zip(text.lines());
        let mut last: (Line, Arc<str>) = Default::default();
        let with_line = |import: Import| {
            if last.0 != import.line {
                let line = lines.find(|(number, _)| *number == import.line).map(|(_, line)| super::snippet(line));
                last = (import.line, line.unwrap_or_default().into());
            }
            (import, Arc::clone(&last.1))
        };
        Self {
            hash: sha256(bytes),
            is_text: valid.is_some(),
            shebang: shebang
                .map(|line| crate::syntax::secrets::mask(line.trim_end()).chars().take(MAX_SHEBANG).collect()),
            language: Language::of(file, text),
            imports: found.into_iter().map(with_line).collect(),
        }
    }
}
