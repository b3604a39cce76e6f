//! What a network client sends, where to, and where its answer goes.

use super::invocation::Invocation;
use crate::content::destination::{Certainty, certainty};
use crate::content::needles::listed;
use crate::content::sign::Direction;
use crate::syntax::shell::Word;

const CURL_VALUED_LETTERS: &str = "dFTXHoAbceuxKmwrEDUYyzCQ";
const CURL_BODIES: &str = "d F T --data --data-raw --data-binary --data-ascii --data-urlencode --json --form \
    --form-string --upload-file --post-data --post-file --body-data --body-file";
const CURL_VALUED: &str = "--request --header --output --user --user-agent --cookie --cookie-jar --referer --proxy \
    --config --max-time --connect-timeout --retry --retry-delay --write-out --cert --key --cacert --resolve --proto \
    --url --output-dir --oauth2-bearer --unix-socket --output-document --method --directory-prefix";
const SSH_VALUED: &str = "-i -p -P -o -F -l -J -L -R -D -e --exclude --include";

#[derive(Default)]
pub(super) struct Transfer<'a> {
    /// As written, so perhaps with variables. Empty where the program knows the place.
    pub(super) destinations: Vec<&'a str>,
    pub(super) is_upload: bool,
    /// The local files that it sends.
    pub(super) files: Vec<&'a str>,
    /// The text that it sends as the body.
    pub(super) bodies: Vec<&'a str>,
    pub(super) sends_input: bool,
    /// The file that the answer is saved as.
    pub(super) saved_as: Option<&'a str>,
    /// A raw connection, which carries data both ways.
    pub(super) is_socket: bool,
}

pub(super) fn transfers<'a>(call: &Invocation<'a>) -> Vec<Transfer<'a>> {
    let texts = |valued| call.operands(valued).map(|word| word.text.as_str());
    let to =
        |destination: Option<&'a str>| Transfer { destinations: Vec::from_iter(destination), ..Transfer::default() };
    let addressed = || texts("-").find(|text| text.starts_with('$') || certainty(text) >= Some(Certainty::Likely));
    let transfer = match &*call.program {
        "curl" | "wget" if call.has("--help --version -V") => None,
        "curl" | "wget" => {
            let groups = call.arguments().split(|word| !word.is_quoted && listed("--next -:", &word.text));
            return groups.map(|words| http(words, call.program == "wget")).collect();
        }
        "iwr" | "irm" | "invoke-webrequest" | "invoke-restmethod" => {
            let [body, file, saved_as] =
                ["-body", "-infile", "-outfile"].map(|option| call.value_of(option).map(|word| &*word.text));
            let (bodies, files) = (Vec::from_iter(body), Vec::from_iter(file));
            Some(Transfer { is_upload: body.or(file).is_some(), bodies, files, saved_as, ..to(addressed()) })
        }
        "http" | "https" | "xh" => addressed().map(|url| Transfer {
            is_upload: call.has("POST PUT PATCH"),
            sends_input: true,
            ..to(Some(url))
        }),
        "nc" | "ncat" | "netcat" | "telnet" | "socat" if call.words.len() > 1 => {
            let host = texts("-e -c -w -p -q")
                .find(|text| call.program != "socat" || text.to_ascii_lowercase().starts_with("tcp"));
            let host = host.map(|host| {
                if call.program == "socat" { host.split_once(':').map_or(host, |(_, host)| host) } else { host }
            });
            Some(Transfer { is_socket: true, sends_input: true, ..to(host) })
        }
        "openssl" if call.has("s_client") => Some(Transfer {
            is_socket: true,
            sends_input: true,
            ..to(call.value_of("-connect").map(|word| &*word.text))
        }),
        "ssh" => texts(SSH_VALUED).next().map(|host| Transfer { sends_input: true, ..to(Some(host)) }),
        "dig" | "nslookup" | "ping" => {
            addressed().or_else(|| texts("-c").find(|text| text.contains('$'))).map(|host| to(Some(host)))
        }
        "mail" | "sendmail" | "mutt" => texts("-s").find(|text| text.contains('@')).map(|address| Transfer {
            is_upload: true,
            sends_input: true,
            ..to(Some(address))
        }),
        "scp" | "rsync" | "sftp" => copy(texts(SSH_VALUED).collect()),
        "aws" | "gsutil" | "gcloud" | "rclone" | "azcopy" if call.has("cp sync copy mv rsync") => copy(
            texts("--profile --region --acl --exclude --include")
                .skip_while(|text| !listed("cp sync copy mv rsync", text))
                .skip(1)
                .collect(),
        ),
        "gh" if (call.has("gist") && call.has("create")) || (call.has("release") && call.has("upload")) => {
            let host = if call.has("gist") { "gist.github.com" } else { "github.com" };
            Some(Transfer {
                is_upload: true,
                sends_input: true,
                files: texts("-d -f").skip(2).collect(),
                ..to(Some(host))
            })
        }
        "git" => texts("-C -c").next().filter(|verb| listed("clone fetch pull push ls-remote", verb)).map(|verb| {
            let remote = texts("-").find(|text| certainty(text) == Some(Certainty::Explicit));
            Transfer {
                is_upload: verb == "push",
                ..to(remote.or_else(|| texts("-").find_map(|text| remote_host(text).filter(|_| text.contains('@')))))
            }
        }),
        _ => None,
    };
    Vec::from_iter(transfer)
}

/// The URLs that any other program is given, and whether it sends to them.
pub(super) fn urls<'a>(call: &Invocation<'a>) -> impl Iterator<Item = (&'a str, Direction)> + use<'a> {
    let method = call.words.first().map_or("", |word| &word.text);
    let direction = if matches!(method, "POST" | "PUT" | "PATCH") { Direction::Upload } else { Direction::Fetch };
    let values = call.arguments().iter().map(|word| {
        word.text.strip_prefix("--").and_then(|option| option.split_once('=')).map_or(&*word.text, |(_, value)| value)
    });
    let urls = values
        .map(|value| value.trim_start_matches("git+"))
        .filter(|value| value.starts_with("http") && certainty(value) == Some(Certainty::Explicit));
    let is_given = urls.clone().next().is_some()
        && (direction == Direction::Upload
            || method == "GET"
            || call.may_be_a_wrapper()
            || listed("npm pnpm yarn", &call.program));
    urls.filter(move |_| is_given).map(move |url| (url, direction))
}

/// One transfer of curl or wget.
fn http(words: &[Word], is_wget: bool) -> Transfer<'_> {
    let mut transfer = Transfer::default();
    let mut keeps_name = is_wget;
    let mut words = words.iter().map(|word| word.text.as_str());
    while let Some(word) = words.next() {
        let (option, attached) = match word.strip_prefix('-') {
            None => {
                let is_address = word.contains(['.', '$', ':', '[']) || word.starts_with("localhost");
                transfer.destinations.extend((is_address && !word.starts_with(['.', '@'])).then_some(word));
                continue;
            }
            Some(long) if long.starts_with('-') => word.split_once('=').unwrap_or((word, "")),
            Some(letters) => {
                let valued =
                    letters.find(|letter| if is_wget { "OoPUTt" } else { CURL_VALUED_LETTERS }.contains(letter));
                keeps_name |= letters[..valued.unwrap_or(letters.len())].contains('O');
                let Some(at) = valued else { continue };
                (&letters[at..=at], &letters[at + 1..])
            }
        };
        keeps_name |= option == "--remote-name";
        if option.len() > 1 && !listed(CURL_BODIES, option) && !listed(CURL_VALUED, option) {
            continue;
        }
        let value = if attached.is_empty() { words.next().unwrap_or_default() } else { attached };
        match (option, is_wget) {
            ("--url", _) => transfer.destinations.push(value),
            ("X" | "--request" | "--method", _) => {
                transfer.is_upload |= listed("POST PUT PATCH", &value.to_ascii_uppercase())
            }
            ("o" | "--output", false) | ("O" | "--output-document", true) => transfer.saved_as = Some(value),
            ("T", true) => {}
            _ if listed(CURL_BODIES, option) => transfer.send(option, value),
            _ => {}
        }
    }
    let own_name =
        transfer.destinations.first().filter(|_| keeps_name).and_then(|url| url.split('?').next()?.rsplit('/').next());
    transfer.saved_as = transfer.saved_as.or(own_name).filter(|file| !listed("- /dev/stdout", file));
    transfer
}

impl<'a> Transfer<'a> {
    fn send(&mut self, option: &str, value: &'a str) {
        self.is_upload = true;
        let file = match option {
            "T" | "--upload-file" | "--post-file" | "--body-file" => Some(value),
            "F" | "--form" => {
                value.split_once('=').and_then(|(_, value)| value.strip_prefix(['@', '<'])?.split(';').next())
            }
            "--data-urlencode" => value.split_once('@').filter(|(name, _)| !name.contains('=')).map(|(_, file)| file),
            _ => value.strip_prefix('@'),
        };
        match file {
            Some("-" | "/dev/stdin") => self.sends_input = true,
            Some(file) => self.files.push(file),
            None => self.bodies.push(value),
        }
    }
}

/// A program that copies its other operands to the last.
fn copy(mut paths: Vec<&str>) -> Option<Transfer<'_>> {
    let target = paths.pop()?;
    match remote_host(target) {
        Some(host) => Some(Transfer {
            destinations: vec![host],
            is_upload: true,
            sends_input: paths.contains(&"-"),
            files: paths,
            ..Transfer::default()
        }),
        None => Some(Transfer { destinations: vec![paths.into_iter().find_map(remote_host)?], ..Transfer::default() }),
    }
}

/// Of `user@host:path` or `scheme://bucket/path`.
fn remote_host(path: &str) -> Option<&str> {
    let (host, rest) = path.split_once(':')?;
    if rest.starts_with("//") {
        Some(path)
    } else {
        host.rsplit('@').next().filter(|host| host.len() > 1 && !host.contains('/'))
    }
}
