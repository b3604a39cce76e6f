//! Damaged and hostile repositories, and a full disk. Each ends with its cause, under a memory cap, and never passes.

use std::io::Write;
use std::process::Stdio;

use crate::repo::{Content, Files, Repo, files, isolated};
use crate::run::{Outcome, SKILL, diff, finish, skill};

const COMMANDS: [[&str; 2]; 3] = [["diff", "base..head"], ["scan", "head"], ["audit", "head"]];

/// `limits` are shell commands that run first.
fn limited(repo: &Repo, limits: &str, arguments: &[&str]) -> Outcome {
    let mut shell = isolated("sh", repo.path());
    shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]).arg(assert_cmd::cargo::cargo_bin!("policygate"));
    // Each thread's stack and arena count against the cap.
    finish(shell.args(arguments).env("RAYON_NUM_THREADS", "2"))
}

fn capped(repo: &Repo, arguments: &[&str]) -> Outcome {
    limited(repo, "ulimit -v 1048576 2>/dev/null", arguments)
}

#[track_caller]
fn assert_each_command_fails(repo: &Repo, words: &str) {
    for command in COMMANDS {
        let outcome = capped(repo, &command);
        assert!(
            outcome.code == 1 && outcome.stdout.contains(words),
            "{command:?}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[track_caller]
fn assert_each_command_refuses(repo: &Repo, words: &str) {
    for command in COMMANDS.iter().chain(&[["inventory", "head"], ["log", "head"]]) {
        capped(repo, command).assert_refused(&[words]);
    }
}

#[test]
fn damaged_pack() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(&str, Damage); 4] = [
        ("pack", |bytes| bytes.truncate(bytes.len() * 2 / 3)),
        ("pack", Vec::clear),
        ("pack", |bytes| bytes.iter_mut().skip(40).step_by(7).for_each(|byte| *byte ^= 0x55)),
        ("idx", |bytes| bytes.truncate(bytes.len() * 2 / 3)),
    ];
    for (extension, damage) in damages {
        let repo = Repo::relaxed(&[]);
        repo.git(&["repack", "-adq"]);
        let mut packed = repo.path().join(".git/objects/pack").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let file = packed.find(|file| file.extension().unwrap() == extension).unwrap();
        let mut bytes = std::fs::read(&file).unwrap();
        damage(&mut bytes);
        std::fs::remove_file(&file).unwrap();
        std::fs::write(file, bytes).unwrap();
        assert_each_command_refuses(&repo, "git fsck");
    }
}

#[test]
fn missing_or_damaged_object_is_never_a_deletion() {
    for path in [SKILL, "skills"] {
        let repo = Repo::relaxed(&[]);
        let id = repo.git(&["rev-parse", &format!("head:{path}")]);
        let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        std::fs::remove_file(repo.path().join(&object)).unwrap();
        diff(repo.path(), &["base..head"]).assert_refused(&[&format!("{path} in head"), &id, "git fetch"]);
        repo.write(&object, "not zlib");
        diff(repo.path(), &["base..head"]).assert_refused(&[&format!("{path} in head"), "git fsck"]);
    }
}

#[test]
fn tree_that_names_its_subtree_exponentially_often() {
    // Wide, deep with long names, and just small enough to list.
    for (width, depth, name_length) in [(200, 8, 1), (2, 100, 200), (30, 4, 100)] {
        let repo = Repo::relaxed(&[]);
        let mut tree = repo.git(&["rev-parse", "head:skills/ledger"]);
        for _ in 0..depth {
            let mut maker = isolated("git", repo.path());
            let mut maker = maker.arg("mktree").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let listing: String =
                (0..width).map(|name| format!("040000 tree {tree}\t{name:0name_length$}\n")).collect();
            maker.stdin.take().unwrap().write_all(listing.as_bytes()).unwrap();
            tree = String::from_utf8(maker.wait_with_output().unwrap().stdout).unwrap().trim().to_owned();
        }
        repo.git(&["branch", "--force", "head", &repo.git(&["commit-tree", &tree, "-p", "base", "-m", "x"])]);
        assert_each_command_refuses(&repo, "names the same folders over and over");
    }
}

#[test]
fn many_folders_may_be_copies_of_one() {
    let copies = files((0..3000).flat_map(|at| (0..20).map(move |file| (format!("vendor/{at}/lib/{file}.c"), ""))));
    diff(Repo::with(&files([(SKILL, skill(false))]), &copies).path(), &["base..head"]).assert_passes();
}

#[test]
fn deeply_nested_tree() {
    let repo = Repo::with(&files([("a", "")]), &files([("d/".repeat(1000) + "SKILL.md", skill(true))]));
    assert_each_command_refuses(&repo, "nested more than 256 deep");
}

#[test]
fn loop_of_links() {
    let link = |path: &str, target: &str| (path.to_owned(), Some(Content::Link { symlink: target.to_owned() }));
    let links = Files::from([link(SKILL, "other"), link("skills/ledger/other", "SKILL.md")]);
    assert_each_command_fails(&Repo::with(&files([(SKILL, skill(false))]), &links), "a loop of links");
}

#[test]
fn file_of_a_gigabyte() {
    for (path, commands) in
        [(SKILL, &["diff", "scan", "audit"][..]), ("skills/ledger/scripts/run.sh", &["diff", "scan"])]
    {
        let repo = Repo::relaxed(&[]);
        repo.git(&["checkout", "--quiet", "--force", "-B", "main", "base"]);
        repo.write(path, "");
        std::fs::File::create(repo.path().join(path)).unwrap().set_len(1 << 30).unwrap();
        for command in commands {
            let outcome = capped(&repo, &[command]);
            assert!(outcome.code == 1 && outcome.stdout.contains(path), "{command}: {}", outcome.stderr);
        }
    }
}

#[test]
fn aliases_beyond_the_limit_hide_no_grant() {
    let padding: String =
        (0..6).map(|n| format!("a{}: &a{} [{}]\n", n + 1, n + 1, vec![format!("*a{n}"); 9].join(", "))).collect();
    let command = format!("---\na0: &a0 x\n{padding}tools: &tools Bash\nallowed-tools: *tools\n---\nGo.\n");
    let repo = Repo::with(&files([("a", "")]), &files([(".claude/commands/go.md", command)]));
    assert_each_command_fails(&repo, "aliases expand to more than 32 KiB");
}

#[test]
fn full_disk_leaves_the_earlier_report() {
    let repo = Repo::relaxed(&[]);
    repo.write("out/report.json", "earlier");
    for command in [["diff", "base..head"], ["scan", "head"]] {
        let arguments = [&command[..], &["--output", "json=out/report.json"]].concat();
        limited(&repo, "trap '' XFSZ; ulimit -f 0", &arguments).assert_refused(&["cannot write out/report.json"]);
        assert_eq!(std::fs::read_to_string(repo.path().join("out/report.json")).unwrap(), "earlier");
        assert_eq!(repo.path().join("out").read_dir().unwrap().count(), 1);
    }
    for command in COMMANDS {
        limited(&repo, "trap '' XFSZ; ulimit -f 0; exec >out/printed", &command)
            .assert_refused(&["cannot write the report"]);
    }
}

#[test]
fn links_that_multiply() {
    let link = |level: u8, name: u8| {
        (format!("skills/a/d{level}/{name}"), Some(Content::Link { symlink: format!("../d{}", level + 1) }))
    };
    let links = (0..14).flat_map(|level| (0..4).map(move |name| link(level, name))).collect();
    diff(Repo::with(&files([("skills/a/d14/file", "")]), &links).path(), &["base..head"])
        .assert_refused(&["more than 2000000 paths"]);
}

#[test]
fn frontmatter_beyond_the_limits_is_one_cause_and_stops_nothing() {
    let laughs: String =
        (0..12).map(|n| format!("a{}: &a{} [{}]\n", n + 1, n + 1, vec![format!("*a{n}"); 9].join(", "))).collect();
    let bombs = [
        format!("x: {}\n", "[".repeat(200_000)),
        format!("x:\n{}y\n", "- ".repeat(100_000)),
        format!("a0: &a0 x\n{laughs}"),
    ];
    for bomb in bombs {
        let other = "skills/other/SKILL.md";
        let broken = skill(false).replacen("---\n", &format!("---\n{bomb}"), 1);
        let repo = Repo::with(
            &files([(SKILL, skill(false)), (other, skill(false))]),
            &files([(SKILL, broken), (other, skill(true))]),
        );
        let causes = diff(repo.path(), &["base..head"]).causes();
        assert!(causes[0].starts_with(&format!("fail unreadable {SKILL}")), "{causes:?}");
        assert_eq!(causes[1..], [format!("fail network_relaxed {other}:5")]);
    }
}
