//! `Invoke-Expression` around a download or a decoding, which the shell reader's pipes do not show.

use crate::content::needles::{Needles, holds_any};
use crate::content::sign::{Act, Signs};

static EVALUATORS: Needles =
    Needles::new("iex IEX Iex Invoke-Expression invoke-expression ScriptBlock]::Create scriptblock]::Create");

pub(in crate::content) fn read(text: &str, signs: &mut Signs<'_>) {
    let mut read_up_to = 0;
    for (at, name) in EVALUATORS.find(text) {
        if at < read_up_to
            || text[..at].ends_with(char::is_alphanumeric)
            || text[at + name.len()..].starts_with(char::is_alphanumeric)
        {
            continue;
        }
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        read_up_to = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let (line, span) = (&text[start..read_up_to], start..read_up_to);
        let lower = line.to_ascii_lowercase();
        let address = line
            .split([' ', '\'', '"', '(', ')', '|', '`'])
            .find(|word| word.starts_with("http") && word.contains("://"));
        match address {
            _ if line.trim_start().starts_with('#') => {}
            _ if lower.contains("sockets.tcpclient") => signs.add(Act::OpenRemoteShell, span, line),
            _ if lower.contains("frombase64string") => signs.add(Act::RunDecoded, span, line),
            Some(address) if holds_any(&lower, "downloadstring iwr irm invoke-webrequest invoke-restmethod") => {
                signs.add(Act::RunDownload { is_verified: false }, span, address);
            }
            _ => {}
        }
    }
}
