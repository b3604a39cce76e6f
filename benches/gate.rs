//! Times whole processes side by side: policygate, git, and any peer.
//!
//!     cargo bench -- [--sizes 100,1000] [--peer 'renma ci-report . --from {base} --to {head}'] [--history REPOSITORY]

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[path = "../tests/gate/repo.rs"]
mod repo;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use repo::{Files, Repo, files, isolated};
use wait4::Wait4;

const FORMATS: [&str; 3] = ["text", "markdown", "json"];
const MIN_ROUNDS: usize = 9;
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(2);

#[derive(Parser)]
struct Options {
    /// How many Skills each repository has
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000")]
    sizes: Vec<usize>,
    /// A shell command, run once for each change with {base} and {head} filled in; may be repeated
    #[arg(long)]
    peer: Vec<String>,
    /// A repository over whose whole history `log` is timed; may be repeated
    #[arg(long, value_name = "REPOSITORY")]
    history: Vec<PathBuf>,
    /// Run this command and print its peak memory in MB
    #[arg(last = true, hide = true)]
    peak_of: Vec<String>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Change {
    name: &'static str,
    branch: &'static str,
    files: Files,
    exit_code: i32,
    /// The git command that it is held against.
    yardstick: &'static [&'static str],
}

/// One command in each of its formats, and the git command that it is held against.
struct Task {
    name: &'static str,
    arguments: Vec<String>,
    formats: &'static [&'static str],
    yardstick: Vec<&'static str>,
    exit_code: i32,
    /// The branch that a peer compares with `base`.
    head: &'static str,
}

impl Task {
    fn new(name: &'static str, arguments: &[&str], formats: &'static [&str], yardstick: &[&'static str]) -> Self {
        let arguments = arguments.iter().map(|argument| argument.to_string()).collect();
        Self { name, arguments, formats, yardstick: yardstick.to_vec(), exit_code: 0, head: "base" }
    }
}

impl Change {
    fn task(&self) -> Task {
        let task = Task::new(self.name, &["diff", &format!("base..{}", self.branch)], &FORMATS, self.yardstick);
        Task { exit_code: self.exit_code, head: self.branch, ..task }
    }
}

struct Run {
    time: Duration,
    exit_code: Option<i32>,
}

fn main() {
    let options = Options::parse();
    if let [program, arguments @ ..] = &options.peak_of[..] {
        let usage = Command::new(program).args(arguments).stdout(Stdio::null()).spawn().unwrap().wait4().unwrap();
        return print!("{}", usage.rusage.maxrss >> 20);
    }
    println!(
        "| Skills | Task | Format | policygate | Peak memory | Against | Its time | Ratio |\n|--:|---|---|--:|--:|---|--:|--:|"
    );
    for &size in &options.sizes {
        let repo = Repo::init(&[]);
        repo.commit("base", None, &repository(size));
        let changes = changes(size);
        changes.iter().for_each(|change| repo.commit(change.branch, Some("base"), &change.files));
        // Packed as a clone would be.
        repo.git(&["repack", "-adfq"]);
        changes.iter().for_each(|change| measure(repo.path(), &size.to_string(), &change.task(), &options.peer));
        let script = format!("skills/task-{}/scripts/run.sh", size / 2);
        let (diff, grep) = (["diff", "--raw", "base", "skill"], ["grep", "-c", "network", "base"]);
        let tasks = [
            Task::new("`scan`", &["scan", "base"], &FORMATS, &grep),
            Task { exit_code: 1, ..Task::new("`audit`", &["audit", "base"], &FORMATS, &grep) },
            Task::new("`inventory`", &["inventory", "base"], &["text", "markdown", "json", "mermaid"], &grep),
            Task::new("`explain`", &["explain", &script, "base"], &FORMATS, &diff),
            Task::new("`explain`, working tree", &["explain", &script], &FORMATS, &diff),
        ];
        repo.git(&["checkout", "--quiet", "--force", "base"]);
        tasks.iter().for_each(|task| measure(repo.path(), &size.to_string(), task, &[]));
    }
    let repo = Repo::init(&[]);
    repo.commit("base", None, &files([settings(0..2000)]));
    repo.commit("few", Some("base"), &files([settings(20..2020)]));
    repo.commit("all", Some("base"), &files([settings(2000..4000)]));
    let (few, all, grep) =
        (["diff", "--raw", "base", "few"], ["diff", "--raw", "base", "all"], ["grep", "-c", "Bash", "base"]);
    for task in [
        Task { exit_code: 1, ..Task::new("2,000 rules, 20 replaced", &["diff", "base..few"], &FORMATS, &few) },
        Task { exit_code: 1, ..Task::new("2,000 rules, all replaced", &["diff", "base..all"], &FORMATS, &all) },
        Task { exit_code: 1, ..Task::new("2,000 rules, `audit`", &["audit", "base"], &FORMATS, &grep) },
        Task::new("2,000 rules, `inventory`", &["inventory", "base"], &FORMATS, &grep),
    ] {
        measure(repo.path(), "0", &task, &[]);
    }
    let fetched = skill(0, false).1 + &prose(&mut fastrand::Rng::with_seed(0), 51_200);
    std::fs::write(repo.path().join("SKILL.md"), &fetched[..51_200]).unwrap();
    let task = Task::new("`vet`, 50 KB", &["vet", "SKILL.md"], &FORMATS, &["hash-object", "--", "SKILL.md"]);
    measure(repo.path(), "1", &task, &[]);
    for repository in &options.history {
        let task = Task::new("`log`", &["log"], &["text", "json"], &["log", "-p"]);
        measure(repository, &repository.display().to_string(), &task, &[]);
    }
}

fn measure(repo: &Path, size: &str, task: &Task, peers: &[String]) {
    let mut commands = vec![[&["git"], &task.yardstick[..]].concat()];
    let ours =
        Vec::from_iter([env!("CARGO_BIN_EXE_policygate")].into_iter().chain(task.arguments.iter().map(String::as_str)));
    commands.extend(task.formats.iter().map(|format| [&ours[..], &["--format", format]].concat()));
    // Rounds interleave the commands, so that a noisy moment slows them all.
    let mut runs: Vec<Vec<Run>> = commands.iter().map(|_| Vec::new()).collect();
    let start = Instant::now();
    while runs[0].len() < MIN_ROUNDS || start.elapsed() < TIME_FOR_ROUNDS {
        commands.iter().zip(&mut runs).for_each(|(command, runs)| runs.push(run(repo, command)));
    }
    let medians: Vec<Run> = runs.into_iter().map(median).collect();
    let row = |ours: usize, against: &str, theirs: &Run| {
        assert_eq!(medians[ours].exit_code, Some(task.exit_code), "wrong verdict on {}", task.name);
        let [a, b] = [&medians[ours], theirs].map(|run| run.time.as_secs_f64() * 1000.0);
        let (name, format, peak) = (task.name, task.formats[ours - 1], peak_megabytes(repo, &commands[ours]));
        println!("| {size} | {name} | {format} | {a:.1} ms | {peak} MB | `{against}` | {b:.1} ms | {:.4} |", a / b);
    };
    (1..commands.len()).for_each(|ours| row(ours, &commands[0][..3].join(" "), &medians[0]));
    for peer in peers {
        let theirs = run(repo, &["sh", "-c", &peer.replace("{base}", "base").replace("{head}", task.head)]);
        row(2, &format!("{peer} (exit {})", theirs.exit_code.unwrap_or(-1)), &theirs);
    }
}

fn run(repo: &Path, command: &[&str]) -> Run {
    let start = Instant::now();
    let status = isolated(command[0], repo).args(&command[1..]).stdout(Stdio::null()).status().unwrap();
    Run { time: start.elapsed(), exit_code: status.code() }
}

/// A child's peak starts at its parent's, so a fresh copy of this program, which holds no repository, starts it.
fn peak_megabytes(repo: &Path, command: &[&str]) -> String {
    let output = isolated(std::env::current_exe().unwrap(), repo).arg("--").args(command).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn median(mut runs: Vec<Run>) -> Run {
    runs.sort_by_key(|run| run.time);
    runs.swap_remove(runs.len() / 2)
}

fn changes(size: usize) -> [Change; 4] {
    let relaxed = size / 2 + 1;
    let (path, text) = skill(relaxed, true);
    [
        Change {
            name: "One Skill relaxed",
            branch: "skill",
            files: files([(path, text)]),
            exit_code: 1,
            yardstick: &["diff", "--raw", "base", "skill"],
        },
        Change {
            name: "One host rule added",
            branch: "rule",
            files: files([settings(0..21)]),
            exit_code: 1,
            yardstick: &["diff", "--raw", "base", "rule"],
        },
        Change {
            name: "Unrelated file",
            branch: "source",
            files: files([("src/main.c", "int main() { return 1; }\n")]),
            exit_code: 0,
            yardstick: &["ls-tree", "-r", "source"],
        },
        Change {
            name: "Profile relaxed",
            branch: "profile",
            files: files([config(true)]),
            exit_code: 1,
            yardstick: &["grep", "-c", "network", "profile"],
        },
    ]
}

fn repository(size: usize) -> Files {
    let skills = (0..size).flat_map(|number| {
        let mut random = fastrand::Rng::with_seed(!(number as u64));
        let reference =
            (format!("skills/task-{number}/references/guide.md"), format!("# Guide\n\n{}", prose(&mut random, 1500)));
        let script =
            (format!("skills/task-{number}/scripts/run.sh"), format!("#!/bin/sh\nset -eu\necho 'task {number}'\n"));
        [skill(number, false), reference, script]
    });
    let source = ("src/main.c".to_owned(), "int main() { return 0; }\n".to_owned());
    files(skills.chain([config(false), settings(0..20), source]))
}

/// Claude Code's settings, with rules of five kinds in all three lists.
fn settings(numbers: std::ops::Range<usize>) -> (String, String) {
    let rule = |number: usize| match number % 5 {
        0 => format!("Bash(make task-{number} *)"),
        1 => format!("Bash(tool-{number} --check)"),
        2 => format!("Read(/data/set-{number}/**)"),
        3 => format!("WebFetch(domain:host-{number}.example.com)"),
        _ => format!("mcp__server-{number}__search"),
    };
    let list = |kinds: &[usize]| Vec::from_iter(numbers.clone().filter(|n| kinds.contains(&(n % 4))).map(rule));
    let permissions = serde_json::json!({"allow": list(&[0, 1]), "ask": list(&[2]), "deny": list(&[3])});
    (".claude/settings.json".to_owned(), format!("{:#}\n", serde_json::json!({"permissions": permissions})))
}

fn config(network: bool) -> (String, String) {
    let profiles = serde_json::json!({"local": {"network_allowed": network, "secrets_allowed": false}});
    ("renma.config.jsonc".to_owned(), format!("{:#}\n", serde_json::json!({"security": {"profiles": profiles}})))
}

/// About 4 KB. Every fourth selects the profile.
fn skill(number: usize, secrets: bool) -> (String, String) {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let network =
        if number.is_multiple_of(4) { "renma.security-profile: local" } else { "renma.network-allowed: \"false\"" };
    let text = format!(
        "---\nname: task-{number}\ndescription: Does task {number}. Use when that task comes up.\nmetadata:\n  \
         renma.id: skill.task-{number}\n  {network}\n  renma.secrets-allowed: \"{secrets}\"\n  \
         renma.allowed-data: '[\"repo-local-files\"]'\n---\n# Task {number}\n\n\
         Read [the guide](references/guide.md), then run `scripts/run.sh`.\n\n{}",
        prose(&mut random, 3700)
    );
    (format!("skills/task-{number}/SKILL.md"), text)
}

fn prose(random: &mut fastrand::Rng, bytes: usize) -> String {
    const WORDS: &str = "\
        the a each every check review list compare note record open close summary entry table column row total \
        result input output step before after then and or with without for from into over under first last next \
        small large new old draft final report section heading example value name date owner reason order group \
        sort merge split count mark keep move write read explain confirm";
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    let mut text = String::new();
    while text.len() < bytes {
        let sentence: Vec<&str> = (0..random.usize(6..16)).map(|_| words[random.usize(..words.len())]).collect();
        text += &format!("{}.{}", sentence.join(" "), if random.u8(..4) == 0 { "\n\n" } else { "\n" });
    }
    text
}
