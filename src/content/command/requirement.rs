//! Whether an npm or PyPI selector names exactly one version.

/// A package and what selects its version.
pub(super) struct Requirement<'a> {
    pub(super) name: &'a str,
    pub(super) selector: String,
    pub(super) pinning: Pinning,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Pinning {
    Exact,
    Floating,
    /// Exact if this variable is required to be set. `None` where the use itself requires it.
    Variable(Option<String>),
    /// A URL, a path or an alias.
    Unsupported,
}

pub(super) fn npm(reference: &str) -> Requirement<'_> {
    let scope = usize::from(reference.starts_with('@'));
    let (name, selector) = match reference[scope..].split_once('@') {
        Some((name, selector)) => (&reference[..scope + name.len()], selector),
        None => (reference, ""),
    };
    let is_name = name[scope..].split('/').count() == scope + 1
        && !name.starts_with('.')
        && name[scope..].chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let pinning = match variable(selector) {
        _ if !is_name => Pinning::Unsupported,
        Some(variable) => variable,
        None if selector.contains([':', '/']) => Pinning::Unsupported,
        None if is_semantic_version(selector.strip_prefix(['v', '=']).unwrap_or(selector)) => Pinning::Exact,
        None => Pinning::Floating,
    };
    Requirement { name, selector: selector.to_owned(), pinning }
}

pub(super) fn pypi(reference: &str) -> Requirement<'_> {
    let reference = reference.trim();
    let rest = reference.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let name = &reference[..reference.len() - rest.len()];
    let rest = rest.trim_start();
    let rest =
        rest.strip_prefix('[').and_then(|extras| extras.split_once(']')).map_or(rest, |(_, rest)| rest.trim_start());
    let is_archive = [".whl", ".zip", ".tar.gz"].iter().any(|ending| name.ends_with(ending));
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !is_archive;
    let exact = |is_exact| if is_exact { Pinning::Exact } else { Pinning::Floating };
    // A marker says where the requirement applies, and selects no version.
    let version = rest.split(';').next().and_then(|rest| rest.strip_prefix("==")).map(str::trim);
    let pinning = match version {
        _ if !is_name || !(rest.is_empty() || rest.starts_with(['=', '<', '>', '!', '~', ';'])) => Pinning::Unsupported,
        Some(version) => match version.strip_prefix('=').map(str::trim) {
            Some(any) => variable(any).unwrap_or_else(|| exact(!any.is_empty() && !any.contains([' ', ',', '$']))),
            None => variable(version).unwrap_or_else(|| exact(is_python_version(version))),
        },
        None => Pinning::Floating,
    };
    Requirement { name, selector: rest.split_whitespace().collect(), pinning }
}

pub(super) fn normalized_pypi_name(name: &str) -> String {
    name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// For a selector that is one variable and nothing else.
fn variable(selector: &str) -> Option<Pinning> {
    let inside = selector.strip_prefix('$')?;
    let inside = inside.strip_prefix('{').map_or(Some(inside), |inside| inside.strip_suffix('}'))?;
    let rest = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    match rest {
        "" => Some(Pinning::Variable(Some(inside.to_owned()))),
        _ if rest.starts_with(":?") && !rest.contains('}') => Some(Pinning::Variable(None)),
        _ => Some(Pinning::Floating),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_semantic_version(version: &str) -> bool {
    let (release, rest) = version.split_at(version.find(['-', '+']).unwrap_or(version.len()));
    let is_identifier =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    release.split('.').count() == 3
        && release.split('.').all(|number| is_number(number) && (number == "0" || !number.starts_with('0')))
        && rest.get(1..).is_none_or(|rest| rest.split(['.', '+']).all(is_identifier))
}

/// PEP 440: an epoch, a release, then pre-, post- and development parts, and a local label.
fn is_python_version(version: &str) -> bool {
    let version = version.to_ascii_lowercase();
    let (public, local) = version.split_once('+').unwrap_or((&version, "0"));
    let public = public.strip_prefix('v').unwrap_or(public);
    let (epoch, public) = public.split_once('!').unwrap_or(("0", public));
    let mut rest = public.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let release = &public[..public.len() - rest.len()];
    let release = release.strip_suffix('.').filter(|_| !rest.is_empty()).unwrap_or(release);
    let stages: [&[&str]; 3] =
        [&["alpha", "beta", "preview", "pre", "rc", "a", "b", "c"], &["post", "rev", "r", ""], &["dev"]];
    for labels in stages {
        let is_implicit_post =
            rest.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let part = rest.strip_prefix(['.', '-', '_']).unwrap_or(rest);
        let labels = labels.iter().filter(|label| !label.is_empty() || is_implicit_post);
        if let Some(number) = labels.filter_map(|label| part.strip_prefix(label)).next() {
            rest =
                number.strip_prefix(['.', '-', '_']).unwrap_or(number).trim_start_matches(|c: char| c.is_ascii_digit());
        }
    }
    let is_label = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_number(epoch)
        && release.split('.').all(is_number)
        && rest.is_empty()
        && local.split(['.', '-', '_']).all(is_label)
}
