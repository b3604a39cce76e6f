//! One host file of one revision, parsed.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::Result;

use super::read;
use super::scope::Field;
use crate::assets::{Format, View};
use crate::cause::{Location, Side};
use crate::git::{Item, ItemKind, ObjectId, Target, path};
use crate::syntax::{Line, Node, SyntaxError, text};

#[derive(Clone)]
pub struct Document {
    /// As a host opens it, relative to the root.
    pub path: Arc<str>,
    /// The real file, behind any link.
    pub file: Arc<str>,
    pub side: Side,
    pub blob: ObjectId,
    /// The other revision has the same content at this path.
    pub is_unchanged: bool,
    pub parsed: Arc<Parsed>,
}

pub struct Parsed {
    pub syntax: Syntax,
    /// Where there is a flaw, what could be recovered.
    pub root: Node,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// A key may hold several steps of a path, as in VS Code.
    DottedJson,
    Toml,
    /// Text may stand for a list or a boolean.
    Yaml,
}

pub struct Flaw {
    pub error: SyntaxError,
    /// Its meaning is plain, but the host may skip it.
    pub is_legible: bool,
    pub digest: String,
}

/// What lies at a path.
pub enum Opened {
    Nothing,
    /// Too large, in a submodule or outside the repository. The guard gate reports that.
    Unread,
    File(Arc<str>, Item),
}

impl Opened {
    pub fn at(view: View<'_>, file: &str) -> Result<Self> {
        let limit = view.boundaries.iter().map(|boundary| boundary.size_limit()).max().unwrap_or(0);
        Ok(match view.snapshot.resolve(&path::absolute(file, view.root))? {
            Target::Inside { path: real, item } => match item.kind {
                ItemKind::File if view.snapshot.size(item.id, file)? <= limit => {
                    Self::File(path::relative(&real, view.root).into(), item)
                }
                ItemKind::Folder => Self::Nothing,
                _ => Self::Unread,
            },
            Target::Outside(_) | Target::Loop => Self::Unread,
            Target::Missing => Self::Nothing,
        })
    }
}

pub fn read_text<T>(view: View<'_>, id: ObjectId, file: &str, use_text: impl FnOnce(&str) -> T) -> Result<T> {
    view.snapshot.read(id, file, |bytes| use_text(&text::lossy(bytes)))
}

impl Document {
    /// The file at a path in each revision. What the head cannot show counts as unchanged.
    pub fn load(views: [View<'_>; 2], paths: [Option<&str>; 2], format: Format) -> Result<[Option<Self>; 2]> {
        let mut loaded: [Option<Self>; 2] = [None, None];
        for side in [Side::Base, Side::Head] {
            let (view, Some(path)) = (views[side as usize], paths[side as usize]) else { continue };
            loaded[side as usize] = match Opened::at(view, path)? {
                Opened::Nothing => None,
                Opened::Unread => loaded[0].clone(),
                Opened::File(file, item) => {
                    let parsed = match loaded[0].as_ref().filter(|base| base.blob == item.id && &*base.path == path) {
                        Some(base) => Arc::clone(&base.parsed),
                        None => Arc::new(read_text(view, item.id, path, |text| read::parse(format, path, text))?),
                    };
                    Some(Self { path: path.into(), file, side, blob: item.id, is_unchanged: false, parsed })
                }
            };
        }
        if let [Some(base), Some(head)] = &mut loaded {
            let is_unchanged = base.blob == head.blob;
            (base.is_unchanged, head.is_unchanged) = (is_unchanged, is_unchanged);
        }
        Ok(loaded)
    }

    pub fn top(&self) -> Field<'_> {
        Field { document: self, key: "", line: self.root.line, node: &self.root }
    }

    pub fn location(&self, line: Line) -> Location {
        Location { path: Arc::clone(&self.file), line, side: self.side }
    }

    /// The same file, standing for settings that were taken out of it.
    pub fn with_root(&self, root: Node, syntax: Syntax) -> Self {
        Self { parsed: Arc::new(Parsed { syntax, root, flaw: None }), ..self.clone() }
    }
}

impl Deref for Document {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}
