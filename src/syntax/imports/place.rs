//! A path as a script spells it, and the repository paths that it may stand for.

/// No real path is longer. The bound keeps `a = a + a` from growing.
const MAX_LENGTH: usize = 512;
/// How many folders above a script are tried as the one that it runs in. The top is always tried.
const MAX_CLIMB: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Place {
    /// Plain text. As a path, it starts at the working directory.
    Text(String),
    /// From the top of the repository.
    Known(String),
    /// Below a folder that only the run decides, such as the project's or the plugin's.
    Below(String),
}

impl Place {
    pub(super) const SOMEWHERE: Self = Self::Below(String::new());

    pub(super) fn text(&self) -> &str {
        let (Self::Text(text) | Self::Known(text) | Self::Below(text)) = self;
        text
    }

    pub(super) fn append(mut self, suffix: &str) -> Option<Self> {
        let (Self::Text(text) | Self::Known(text) | Self::Below(text)) = &mut self;
        (text.len() + suffix.len() <= MAX_LENGTH).then(|| text.push_str(suffix))?;
        Some(self)
    }

    pub(super) fn join(self, name: &str) -> Option<Self> {
        self.append("/")?.append(name)
    }

    pub(super) fn parent(mut self) -> Self {
        let (Self::Text(text) | Self::Known(text) | Self::Below(text)) = &mut self;
        match text.rsplit_once('/').unwrap_or(("", text)) {
            (_, "" | "." | "..") => text.push_str("/.."),
            (parent, _) => text.truncate(parent.len()),
        }
        self
    }

    pub(super) fn is_anchored(&self) -> bool {
        !matches!(self, Self::Text(_))
    }

    pub(super) fn is_explicitly_relative(&self) -> bool {
        matches!(self, Self::Text(text) if matches!(text.split(['/', '\\']).next(), Some("." | "..")))
    }

    /// Whether it ends in a name with an extension.
    pub(super) fn names_a_file(&self) -> bool {
        let name = self.text().rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').is_some_and(|(stem, extension)| !stem.is_empty() && !extension.is_empty())
    }

    /// Nearest to the script first. `None` for what is no relative path at all.
    pub(super) fn candidates(&self, script: &str) -> Option<Vec<String>> {
        match self {
            Self::Known(path) => Some(normalized("", path).into_iter().collect()),
            Self::Text(path) if path.is_empty() || path.starts_with(['/', '\\', '~']) || path.contains(':') => None,
            Self::Text(path) | Self::Below(path) => {
                let folders = script.rmatch_indices('/').take(MAX_CLIMB).map(|(at, _)| &script[..at]).chain([""]);
                Some(folders.filter_map(|folder| normalized(folder, path)).collect())
            }
        }
    }
}

/// `path` from `folder`, without `.` and `..`, unless it climbs over the top. Either slash parts the names of `path`.
pub fn normalized(folder: &str, path: &str) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(path.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
