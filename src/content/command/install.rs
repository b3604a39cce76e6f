//! Installs whose version is not fixed.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::invocation::Invocation;
use super::requirement::{self, Pinning, Requirement};
use crate::content::needles::listed;
use crate::syntax::shell::Word;

const NPM_VALUED: &str = "--filter -F --cwd -C --dir --prefix --registry --workspace --tag --cache --omit --include";
const PIP_VALUED: &str = "-i --index-url --extra-index-url -f --find-links --only-binary --no-binary -t --target \
    --prefix --root --src --python -p --platform --python-version --implementation --abi --proxy --timeout --retries \
    --cache-dir --log --cert --client-cert --trusted-host --upgrade-strategy --progress-bar -C --config-settings \
    --exists-action --report --index --index-strategy --use-feature --root-user-action --keyring-provider --extra \
    --group -m";
const DOCKER_SWITCHES: &str = "--rm --detach --interactive --tty --privileged --init --read-only --quiet --all-tags \
    --publish-all --no-healthcheck";

/// A package whose selector floats, or cannot be checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    pub ecosystem: &'static str,
    pub package_manager: String,
    pub package_name: String,
    pub normalized_package_name: String,
    pub reference: String,
    pub selector: String,
    pub pinning: &'static str,
}

impl Dependency {
    /// Whether an entry of `allowed_floating_dependencies` names this package with this selector.
    pub fn is_allowed_by(&self, entry: &str) -> bool {
        let allowed = match entry.split_once(':').filter(|(ecosystem, _)| *ecosystem == self.ecosystem) {
            Some(("npm", reference)) => requirement::npm(reference),
            Some(("pypi", reference)) => requirement::pypi(reference),
            _ => return false,
        };
        allowed.pinning == Pinning::Floating
            && normalized(self.ecosystem, allowed.name) == self.normalized_package_name
            && allowed.selector == self.selector
    }
}

/// `required` holds the variables that the script has already demanded a value for.
pub(super) fn floating(call: &Invocation<'_>, required: &FxHashSet<String>) -> Vec<Dependency> {
    let Some((ecosystem, manager, references)) = installed(call).filter(|_| !call.has("--help --dry-run")) else {
        return Vec::new();
    };
    let dependency = |word: &Word| {
        let reference = word.text.as_str();
        let Requirement { name, selector, pinning } = match ecosystem {
            "npm" => requirement::npm(reference),
            "pypi" => requirement::pypi(reference),
            _ => tagged(reference, ecosystem == "docker"),
        };
        let pinning = match pinning {
            Pinning::Exact => return None,
            Pinning::Variable(name) if word.expands && name.as_ref().is_none_or(|name| required.contains(name)) => {
                return None;
            }
            Pinning::Variable(_) => "variable-unverified",
            Pinning::Floating => "floating-literal",
            Pinning::Unsupported => "unknown",
        };
        Some(Dependency {
            ecosystem,
            package_manager: manager.to_owned(),
            package_name: name.to_owned(),
            normalized_package_name: normalized(ecosystem, name),
            reference: reference.to_owned(),
            selector,
            pinning,
        })
    };
    let is_placeholder =
        |word: &&Word| word.text.is_empty() || word.text.starts_with(['<', '[', '{', '…']) || word.text == "...";
    references.into_iter().filter(|word| !is_placeholder(word)).filter_map(dependency).collect()
}

fn normalized(ecosystem: &str, name: &str) -> String {
    if ecosystem == "pypi" { requirement::normalized_pypi_name(name) } else { name.to_owned() }
}

/// The ecosystem, the package manager and the packages.
fn installed<'a>(call: &'a Invocation<'a>) -> Option<(&'static str, &'a str, Vec<&'a Word>)> {
    // An option that is not known may have taken a word before the subcommand.
    let after = |subcommands: &str, valued| {
        let mut operands = call.operands(valued);
        let found = operands
            .by_ref()
            .take(3)
            .take_while(|word| !listed("run exec dlx create tool", &word.text))
            .any(|word| listed(subcommands, &word.text));
        found.then(|| operands.collect())
    };
    let program = &*call.program;
    let family = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match family {
        "npm" | "pnpm" | "yarn" => {
            Some(("npm", program, after("install i add", NPM_VALUED).or_else(|| after("install add", "-"))?))
        }
        "pip" => Some(("pypi", "pip", after("install", PIP_VALUED)?)),
        "python" | "py" if call.value_of("-m").is_some_and(|module| module.text == "pip") => {
            Some(("pypi", "pip", after("install", PIP_VALUED)?))
        }
        "uv" if call.has("pip") => Some(("pypi", "uv", after("install", PIP_VALUED)?)),
        "brew" => Some(("homebrew", program, after("install", "-")?)),
        "docker" => Some(("docker", program, vec![image(call)?])),
        _ => None,
    }
}

fn image<'a>(call: &Invocation<'a>) -> Option<&'a Word> {
    let mut words = call.arguments().iter().skip_while(|word| listed("image container", &word.text));
    words.next().filter(|word| listed("run pull", &word.text))?;
    while let Some(word) = words.next() {
        let Some(option) = word.text.strip_prefix('-') else { return Some(word) };
        let is_switch = listed(DOCKER_SWITCHES, &word.text) || option.chars().all(|letter| "ditPq".contains(letter));
        if !is_switch && !option.contains('=') && (option.starts_with('-') || option.len() == 1) {
            words.next();
        }
    }
    None
}

/// A formula as `name@version`, or an image as `name:tag` or `name@digest`.
fn tagged(reference: &str, is_image: bool) -> Requirement<'_> {
    let last = reference.rfind('/').map_or(0, |slash| slash + 1);
    let mark = reference[last..].find(|c| c == '@' || (is_image && c == ':')).map(|at| last + at);
    let (name, selector) = mark.map_or((reference, ""), |at| (&reference[..at], &reference[at + 1..]));
    let pinning = if matches!(selector, "" | "latest") { Pinning::Floating } else { Pinning::Exact };
    Requirement { name, selector: selector.to_owned(), pinning }
}
