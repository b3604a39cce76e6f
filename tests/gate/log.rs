//! `log`.

use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::generate::{Meaning, overlay};
use crate::inventory::{holding, lines};
use crate::properties::for_each_seed;
use crate::repo::{Files, Repo, files};
use crate::run::{SKILL, command, diff, finish, run, skill};

fn log(repo: &Repo, arguments: &[&str]) -> Value {
    run(repo.path(), &[&["log", "--format", "json"], arguments].concat()).json()
}

fn subjects(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    lines(&log(repo, arguments)["commits"], &["subject"])
}

impl Repo {
    fn record(&self, subject: &str, texts: &[(&str, &str)]) {
        texts.iter().for_each(|(path, text)| self.write(path, text));
        self.git(&["add", "--all"]);
        self.git(&[
            "commit",
            "--quiet",
            "--author=Ada <ada@example.com>",
            "--date=2026-03-04T23:30:00-08:00",
            "-m",
            subject,
        ]);
    }

    /// `count` commits after the first, which allow and deny the network in turn.
    fn flipping(count: usize) -> Self {
        let repo = holding(&files([(SKILL, skill(false))]));
        (0..count).for_each(|turn| repo.commit("base", Some("base"), &files([(SKILL, skill(turn % 2 == 0))])));
        repo
    }
}

#[test]
fn agrees_with_diff_commit_by_commit() {
    for_each_seed(|seed, random| {
        let mut meaning = Meaning::new(random);
        let mut files = meaning.spell(seed);
        let repo = holding(&files);
        for _ in 0..4 {
            meaning.edit(random);
            let next: Files = meaning.spell(seed);
            repo.commit("base", Some("base"), &overlay(&files, next.clone()));
            files = next;
        }
        let listed = log(&repo, &["base~4..base"])["commits"].take();
        let mut listed = listed.as_array().unwrap().iter().peekable();
        for back in 0..4 {
            let report = diff(repo.path(), &[&format!("base~{}..base~{back}", back + 1)]).json();
            let entry = listed.next_if(|entry| entry["commit"] == report["to"]["commit"]);
            let tightened = lines(&report["assets"], &["change"]).contains(&"tightened".to_owned());
            let Some(entry) = entry else {
                assert!(report["status"] == "pass" && !tightened, "seed {seed}: {report}");
                continue;
            };
            assert_eq!([&entry["causes"], &entry["status"]], [&report["causes"], &report["status"]], "seed {seed}");
            assert!(entry["tightened"] == true || !tightened, "seed {seed}");
            assert!(entry["loosened"] == true || report["status"] == "pass", "seed {seed}");
        }
        assert_eq!(listed.next(), None, "seed {seed}");
    });
}

#[test]
fn says_who_and_when_and_passes_over_the_rest() {
    let repo = Repo::init(&[]);
    assert_eq!(log(&repo, &[])["examined"], 0);
    repo.record("start", &[(SKILL, &skill(false)), (".mailmap", "Eve <eve@example.com> <ada@example.com>\n")]);
    repo.record("open \u{1b}[2J", &[(SKILL, &skill(true))]);
    repo.record("other work", &[("src/main.c", ""), ("tools/a.sh", "ls\n")]);
    repo.record("close", &[(SKILL, &skill(false))]);
    let report = log(&repo, &[]);
    assert_eq!(
        lines(
            &report["commits"],
            &["author/name", "date", "loosened", "causes/0/location/line", "tightenings/0/changes"]
        ),
        ["Ada 2026-03-04T23:30:00-08:00 false - [Network: allowed → denied]", "Ada 2026-03-04T23:30:00-08:00 true 5 -"]
    );
    let outcome = run(repo.path(), &["log"]);
    assert_eq!(outcome.code, 0);
    for words in
        ["2026-03-04  Ada <ada@example.com>  open <U+001B>[2J", "SKILL.md:5", "Of 4 commits, 1 loosened, 1 tightened."]
    {
        assert!(outcome.stdout.contains(words), "{}", outcome.stdout);
    }
    assert_eq!(subjects(&repo, &["-n", "1"]), ["close"]);
}

#[test]
fn merge_is_one_entry_and_a_range_leaves_out_all_that_its_start_has() {
    let repo = Repo::init(&[]);
    repo.record("start", &[(SKILL, &skill(true))]);
    repo.git(&["branch", "side"]);
    repo.record("close", &[(SKILL, &skill(false))]);
    repo.git(&["switch", "--quiet", "side"]);
    repo.record("grant", &[("contexts/a.md", "---\nsecrets_allowed: true\n---\n")]);
    repo.git(&["switch", "--quiet", "base"]);
    repo.git(&["merge", "--quiet", "--no-ff", "-m", "merge", "side"]);
    assert_eq!(subjects(&repo, &[]), ["merge", "close", "start"]);
    assert_eq!(subjects(&repo, &["side..base"]), ["merge", "close"]);
    assert_eq!(subjects(&repo, &["base..side"]), [""; 0]);
}

#[test]
fn path_follows_profiles_and_renames() {
    let config = |secrets: bool| json!({"security": {"profiles": {"team": {"secrets_allowed": secrets}}}}).to_string();
    let selecting = |network| skill(network).replace("---\n#", "  renma.security-profile: team\n---\n#");
    let repo = Repo::init(&[]);
    repo.record("start", &[(SKILL, &selecting(false)), ("renma.config.json", &config(false))]);
    repo.record("open", &[(SKILL, &selecting(true))]);
    repo.git(&["mv", "skills/ledger", "skills/books"]);
    repo.record("rename", &[]);
    repo.record("elsewhere", &[("contexts/a.md", "---\nsecrets_allowed: true\n---\n")]);
    repo.record("profile", &[("renma.config.json", &config(true))]);
    assert_eq!(subjects(&repo, &["--", "skills/books"]), ["profile", "open"]);
    assert_eq!(subjects(&repo, &["--", "contexts", "renma.config.json"]), ["profile", "elsewhere"]);
    let from_inside = run(&repo.path().join("skills/books"), &["log", "--format", "json", "--", "SKILL.md"]).json();
    assert_eq!(lines(&from_inside["commits"], &["subject"]), ["profile", "open"]);
    run(repo.path(), &["log", "skills/books"]).assert_refused(&["log -- skills/books"]);
    assert!(run(repo.path(), &["log", "--", "skills/boks"]).stderr.contains("skills/boks"));
}

#[test]
fn what_a_mode_let_through_is_listed_and_a_broken_config_does_not_end_the_log() {
    let repo = Repo::init(&[]);
    let off = json!({"security": {"ci_policy": "off"}}).to_string();
    repo.commit("base", None, &files([(SKILL, skill(false)), ("renma.config.json", off)]));
    repo.commit("base", Some("base"), &files([(SKILL, skill(true))]));
    repo.commit("base", Some("base"), &files([("renma.config.json", "{")]));
    let report = log(&repo, &["base~2..base"]);
    assert_eq!(lines(&report["commits"], &["status", "loosened", "causes/0/level"]), ["- false -", "pass true note"]);
    assert!(report["commits"][0]["error"].as_str().unwrap().contains("renma.config.json:1"));
}

#[test]
fn first_destination_is_a_loosening_and_not_also_a_tightening() {
    let context =
        |list: &str| files([("contexts/a.md", format!("---\napproved_network_destinations: [{list}]\n---\n"))]);
    let report = log(&Repo::with(&context(""), &context("example.com")), &["base..head"]);
    assert_eq!(lines(&report["commits"], &["loosened", "tightened"]), ["true false"]);
}

#[test]
fn what_a_host_or_the_gate_loses_is_a_tightening() {
    const SETTINGS: &str = ".claude/settings.json";
    let hook = |command| json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    let profile = |secrets| json!({"security": {"profiles": {"spare": {"secrets_allowed": secrets}}}}).to_string();
    let agent = |tools| format!("---\nname: clerk\ndescription: Files things.\ntools: {tools}\n---\n");
    let changes = [
        (SETTINGS, "{}".to_owned(), json!({"permissions": {"deny": ["Bash(curl:*)"]}}).to_string(), "false true"),
        (SETTINGS, hook("date").to_string(), "{}".to_owned(), "false true"),
        (SETTINGS, hook("date").to_string(), hook("uptime").to_string(), "true false"),
        (".claude/agents/clerk.md", agent("Read, Bash"), agent("Read"), "false true"),
        ("policygate.toml", "[gates]\nhosts = \"off\"\n".to_owned(), String::new(), "false true"),
        ("renma.config.json", profile(true), profile(false), "false true"),
    ];
    for (path, before, after, expected) in changes {
        let report = log(&Repo::with(&files([(path, before)]), &files([(path, &after)])), &["base..head", "--", path]);
        assert_eq!(lines(&report["commits"], &["loosened", "tightened"]), [expected], "{after}");
    }
}

#[test]
fn says_where_a_shallow_history_ends() {
    let (origin, clone) = (Repo::flipping(4), Repo::init(&[]));
    clone.git(&["pull", "--quiet", "--depth=2", &format!("file://{}", origin.path().display()), "base"]);
    let boundary = origin.git(&["rev-parse", "base~1"]);
    let report = log(&clone, &[]);
    assert_eq!([&report["examined"], &report["shallowBoundary"]], [&json!(1), &json!(boundary)]);
    assert!(run(clone.path(), &["log"]).stdout.contains(&format!("ends at {}", &boundary[..12])));
    assert_eq!(
        [&log(&clone, &["HEAD~1.."])["shallowBoundary"], &log(&origin, &[])["shallowBoundary"]],
        [&Value::Null; 2]
    );
}

#[test]
fn long_log_is_the_same_at_any_thread_count_and_may_be_cut_short() {
    let repo = Repo::flipping(70);
    let on = |threads| finish(command(repo.path(), &["log", "--format", "json"]).env("RAYON_NUM_THREADS", threads));
    assert_eq!(on("1").stdout, on("4").stdout);
    assert_eq!(on("2").json()["commits"].as_array().unwrap().len(), 70);
    let mut child = command(repo.path(), &["log", "--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn missing_object_is_an_error() {
    let repo = Repo::init(&[]);
    repo.record("start", &[(SKILL, &skill(false))]);
    repo.record("open", &[(SKILL, &skill(true))]);
    let blob = repo.git(&["rev-parse", &format!("HEAD~1:{SKILL}")]);
    std::fs::remove_file(repo.path().join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    run(repo.path(), &["log"]).assert_refused(&["is missing", SKILL]);
}
