//! Which words name a place on the network, and how far code from one can be trusted.

use std::net::Ipv4Addr;

use url::{Host, Url};

use super::needles::listed;

/// Top-level domains that far more often end a file's name.
const FILE_EXTENSIONS: &str = "md py rs tf pl pm ps mk so zip mov java properties";
const COMMON_SUFFIXES: &str = "com org net io dev app co ai xyz cloud ru cn me example invalid";
/// Hosts, and owners on GitHub, whose installers are in wide use. No stranger can publish under them.
const VENDORS: &str = "sh.rustup.rs astral.sh bun.sh bun.com deno.land get.docker.com get.pnpm.io get.helm.sh \
    get.k3s.io get.volta.sh get.sdkman.io get.pulumi.com install.python-poetry.org bootstrap.pypa.io \
    deb.nodesource.com rpm.nodesource.com fnm.vercel.app claude.ai cursor.com opencode.ai ollama.com ollama.ai \
    tailscale.com fly.io aka.ms dot.net sdk.cloud.google.com dl.google.com dl.k8s.io awscli.amazonaws.com istio.io \
    run.linkerd.io linkerd.io fluxcd.io starship.rs mise.run mise.jdx.dev pixi.sh pyenv.run nixos.org \
    install.determinate.systems foundry.paradigm.xyz sentry.io hf.co repo.anaconda.com micro.mamba.pm \
    community.chocolatey.org get.scoop.sh cli.doppler.com temporal.download gh.io aspire.dev get.nextflow.io \
    get.trunk.io taskfile.dev just.systems golangci-lint.run get.anchore.io install.duckdb.org dl.min.io \
    install.pi-hole.net";
const VENDOR_OWNERS: &str = "homebrew nvm-sh ohmyzsh helm kubernetes kubernetes-sigs golangci aquasecurity anchore \
    trufflesecurity astral-sh rust-lang microsoft azure google googlecloudplatform aws github cli docker hashicorp \
    anthropics openai render-oss databricks pyenv conda-forge nvidia";
const FORGES: &str = "raw.githubusercontent.com github.com gist.githubusercontent.com gitlab.com";

/// How surely a word is a destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// `deploy.sh`: a name under a public suffix, which may as well be a file or a property.
    Ambiguous,
    /// `example.org`
    Likely,
    /// An IPv4 address, or a host with a port or a path.
    Strong,
    /// A URL or a network share.
    Explicit,
}

pub(super) fn certainty(word: &str) -> Option<Certainty> {
    let starts = |prefix: &str| word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let has_host = |rest: &str, end| rest.split(end).next().is_some_and(|host| host.trim_matches('.').contains('.'));
    // Markdown reads the two backslashes of a share as one.
    let is_share = word.strip_prefix('\\').is_some_and(|rest| {
        rest.contains('\\')
            && (has_host(rest, '\\')
                || rest.strip_prefix('\\').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)))
    });
    let is_relative = word.strip_prefix("//").is_some_and(|rest| rest.starts_with('[') || has_host(rest, '/'));
    if (starts("http://") && word.len() > 7) || (starts("https://") && word.len() > 8) || is_share || is_relative {
        return Some(Certainty::Explicit);
    }
    let host = word.split(['/', ':', '?']).next()?;
    let (name, suffix) = host.rsplit_once('.')?;
    if host.parse::<Ipv4Addr>().is_ok() {
        return Some(Certainty::Strong);
    }
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_id = name.split_once('.').is_some_and(|(first, _)| listed("skill context lens renma", first));
    let suffix = suffix.to_ascii_lowercase();
    if !name.split('.').all(is_label) || listed(FILE_EXTENSIONS, &suffix) {
        return None;
    }
    let is_common = listed(COMMON_SUFFIXES, &suffix);
    match is_common || (!is_id && psl::suffix(suffix.as_bytes()).is_some_and(|suffix| suffix.is_known())) {
        false => None,
        true if host.len() < word.len() => Some(Certainty::Strong),
        true if is_common => Some(Certainty::Likely),
        true => Some(Certainty::Ambiguous),
    }
}

/// `None` where a variable or a placeholder stands for the host.
pub(super) fn url(destination: &str) -> Option<Url> {
    let rest =
        destination.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).map_or(destination, |(_, rest)| rest);
    let url = Url::parse(&format!("https://{}", rest.trim_start_matches(['/', '\\']))).ok()?;
    let host = url.host_str()?;
    (!host.contains(['$', '{', '`', '*', '…']) && !host.starts_with('.')).then_some(url)
}

pub(super) fn is_local(destination: &str) -> bool {
    url(destination).is_some_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        _ => url.host_str() == Some("localhost"),
    })
}

/// What vouches for code from a source, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Provenance {
    /// The address names a version or a commit.
    pub(super) is_pinned: bool,
    /// A well-known vendor, or a forge's copy of one commit.
    pub(super) is_reputable: bool,
}

pub(super) fn provenance(source: &str) -> Provenance {
    let Some(url) = url(source) else { return Provenance { is_pinned: false, is_reputable: false } };
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    let segments = || url.path().split('/').skip(1);
    let is_commit = |segment: &str| segment.len() >= 40 && segment.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_version = |segment: &str| {
        let numbers: Vec<&str> = segment.trim_start_matches('v').split('.').collect();
        numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u32>().is_ok())
    };
    let is_vendors = segments().next().is_some_and(|owner| listed(VENDOR_OWNERS, &owner.to_ascii_lowercase()));
    // Past the ref, a segment is a folder of any name.
    let is_frozen = segments().skip(2).find(|segment| !listed("- raw", segment)).is_some_and(is_commit);
    let is_reputable = listed(VENDORS, host) || (listed(FORGES, host) && (is_vendors || is_frozen));
    Provenance {
        is_pinned: segments().any(|segment| is_commit(segment) || is_version(segment)),
        is_reputable: is_reputable && !source.starts_with("http://"),
    }
}

/// Whether a word with no scheme is more likely a host than a file.
pub fn is_a_host(word: &str) -> bool {
    certainty(word) >= Some(Certainty::Likely)
}
