//! Commands that destroy data or take privileges.

use super::invocation::Invocation;
use crate::cause::Severity::{self, High, Low, Medium};
use crate::content::needles::{holds_any, listed};

const SCRATCH: &str = "tmp temp tmpdir cache caches build builds dist out output target node_modules coverage venv \
    pycache next nuxt turbo scratch obj deriveddata pods generated artifacts lock egg unpacked workdir lists work \
    test buildtrees";
const HOMES: [&str; 5] = ["~", "$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%"];
const PERSONAL: &str = ".ssh .gnupg .aws .config .local .claude Documents Desktop Downloads Pictures Library";
const SYSTEM: &str = "bin boot dev etc home lib lib64 opt root sbin srv sys usr var Users System Library Applications";
const DATABASE_CLIENTS: &str = "psql mysql mariadb sqlite3 sqlcmd mongosh mongo redis-cli clickhouse-client";

/// `folder` is where the script has gone with `cd`, or empty.
pub(super) fn destruction(call: &Invocation<'_>, folder: &str) -> Option<Severity> {
    let grade = |target: &str| grade(if listed("* ./* . ./", target) && !folder.is_empty() { folder } else { target });
    let worst_target =
        || call.operands("-").map(|word| &word.text).filter(|text| *text != "+").map(|text| grade(text)).max();
    let severity = match &*call.program {
        "rm" => {
            let is_recursive = call.has_letter("rR") || call.has("--recursive");
            match (is_recursive, call.has_letter("f") || call.has("--force")) {
                (true, true) => worst_target().or(call.is_fed.then_some(Medium)),
                (true, false) => worst_target().filter(|&severity| severity == High),
                (false, true) => worst_target().map(|severity| if severity == High { Medium } else { Low }),
                (false, false) => None,
            }
        }
        "remove-item" if call.has("-Recurse -recurse") => worst_target(),
        "rmdir" | "rd" | "del" if call.has("/s /S") => Some(Medium),
        "find" if call.has("-delete") => {
            let is_filtered = call.has("-name -iname -path -mtime -mmin -empty -regex");
            call.operands("-").next().map(|start| if is_filtered { Low } else { grade(&start.text) })
        }
        "git" => git(call),
        "docker" | "podman" if call.has("prune") => Some(if call.has("volume --volumes") { Medium } else { Low }),
        "docker" | "podman" if call.has("volume") && call.has("rm") => Some(Medium),
        "kubectl" | "oc" if call.has("delete") => {
            Some(if call.has("namespace ns pv pvc --all -A") { Medium } else { Low })
        }
        "terraform" | "tofu" | "pulumi" if call.has("destroy -destroy") && !call.has("plan") => Some(Medium),
        "aws" if call.has("s3") && call.has("rm rb") && call.has("--recursive --force") => Some(Medium),
        "gh" if call.has("repo") && call.has("delete") => Some(High),
        "dd" => call.arguments().iter().any(|word| word.text.strip_prefix("of=").is_some_and(is_disk)).then_some(High),
        "shred" | "dropdb" => call.operands("-").next().map(|_| Medium),
        "drop" if call.has("DATABASE TABLE SCHEMA database table schema") && (3..=6).contains(&call.words.len()) => {
            Some(Medium)
        }
        program if program.starts_with("mkfs") || program == "wipefs" => {
            call.operands("-").any(|word| is_disk(&word.text)).then_some(High)
        }
        program if listed(DATABASE_CLIENTS, program) => {
            call.arguments().iter().any(|word| drops_data(&word.text)).then_some(Medium)
        }
        _ => call
            .wrapped_removal()
            .filter(|removal| removal.has_letter("rR"))
            .and_then(|removal| destruction(&removal, folder))
            .map(|severity| if call.program == "find" && call.has("-name -iname -path") { Low } else { severity }),
    };
    severity.filter(|_| {
        !call.has("--help --version -WhatIf") && !call.arguments().iter().any(|word| word.text.starts_with("--dry-run"))
    })
}

fn git(call: &Invocation<'_>) -> Option<Severity> {
    let mut operands = call.operands("-C -c --git-dir --work-tree");
    let is_forced = call.has_letter("f") || call.has("--force");
    match operands.next()?.text.as_str() {
        "reset" if call.has("--hard") => Some(Medium),
        "clean" if is_forced && !call.has_letter("n") => Some(Medium),
        "push" if is_forced || call.has("--mirror") => Some(Medium),
        _ => None,
    }
}

fn drops_data(statement: &str) -> bool {
    let statement = statement.to_ascii_lowercase();
    ["drop database", "drop table", "drop schema", "truncate ", "dropdatabase(", "flushall"]
        .iter()
        .any(|verb| statement.contains(verb))
}

fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        ["sd", "hd", "vd", "xvd", "nvme", "disk", "rdisk", "mmc"].iter().any(|disk| name.starts_with(disk))
    })
}

/// What is lost when `target` is removed with all that is below it.
fn grade(target: &str) -> Severity {
    let folder = target.trim_end_matches(".*").trim_end_matches(['*', '/', '\\']);
    let names: Vec<&str> = folder.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let is_everything = match names[..] {
        [] => !target.is_empty(),
        [name] if target.starts_with('/') => listed(SYSTEM, name),
        [name] => HOMES.contains(&name) || listed(".. .git $PWD $(pwd) C:", name),
        [home, name] if HOMES.contains(&home) => listed(PERSONAL, name),
        [top, _] if target.starts_with('/') => {
            listed("home Users", top) || listed("/var/lib /usr/bin /usr/lib /usr/local", folder)
        }
        _ => names.iter().all(|name| *name == ".."),
    };
    let folder = folder.to_ascii_lowercase();
    let is_scratch = || {
        folder
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .any(|part| listed(SCRATCH, part) || part.split('_').any(|part| listed(SCRATCH, part)))
    };
    match is_everything {
        true => High,
        false if is_scratch() && !holds_any(&folder, "/..") => Low,
        false => Medium,
    }
}

pub(super) fn is_privileged(call: &Invocation<'_>) -> bool {
    let is_wide = |mode: &str| {
        let is_numeric = mode.len() >= 3 && mode.bytes().all(|byte| byte.is_ascii_digit());
        (is_numeric && (mode.ends_with(['2', '3', '6', '7']) || (mode.len() == 4 && mode.starts_with(['2', '4', '6']))))
            || holds_any(mode, "a+w o+w a+rw o+rw ugo+rw +s")
    };
    call.is_elevated
        || match &*call.program {
            "su" => call.has("- -c -l root"),
            "chown" => call.operands("-").count() >= 2 && call.words.len() <= 6,
            "chmod" => call.operands("-").next().is_some_and(|mode| is_wide(&mode.text)),
            "mount" | "umount" => call.operands("-").any(|word| word.text.starts_with('/')),
            "systemctl" | "service" | "launchctl" => {
                call.has("start stop restart enable disable mask load unload bootstrap") && !call.has("--user")
            }
            "docker" | "podman" => call.has("--privileged --privileged=true --pid=host"),
            _ => false,
        }
}
