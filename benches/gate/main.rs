//! Times whole processes side by side: policygate, git, and any peer. `cargo bench -- --help` lists the options.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod generate;
#[path = "../../tests/gate/repo.rs"]
mod repo;
mod timing;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use generate::{config, prose, repository, settings, skill, skill_with_its_files, skills_renamed};
use repo::{Repo, files, git, isolated};
use timing::{Task, Timer};
use wait4::Wait4;

const PAGES: &[&str] = &["text", "markdown", "json"];
const REPORTS: &[&str] = &["text", "markdown", "json", "sarif", "codequality"];
const MOST_RENAMED: usize = 5000;
const LATEST_COMMITS: &str = "30";

#[derive(Parser)]
struct Options {
    /// How many Skills each repository has
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000")]
    sizes: Vec<usize>,
    /// How many other files each has
    #[arg(long, default_value_t = 0)]
    unrelated: usize,
    /// Leave every object loose
    #[arg(long)]
    loose: bool,
    /// The fewest rounds of which the median is taken
    #[arg(long, default_value_t = 9)]
    rounds: usize,
    /// A shell command, run once for each change with {base} and {head} filled in; may be repeated
    #[arg(long)]
    peer: Vec<String>,
    /// Time `log` and the latest commits of this repository instead; may be repeated
    #[arg(long, value_name = "REPOSITORY")]
    history: Vec<PathBuf>,
    /// Run this command and print its peak memory in MB
    #[arg(last = true, hide = true)]
    peak_of: Vec<String>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let options = Options::parse();
    if let [program, arguments @ ..] = &options.peak_of[..] {
        let usage = Command::new(program).args(arguments).stdout(Stdio::null()).spawn().unwrap().wait4().unwrap();
        return print!("{}", usage.rusage.maxrss >> 20);
    }
    println!("{}", timing::HEADER);
    options.history.iter().for_each(|repository| history(repository, &options));
    if options.history.is_empty() {
        options.sizes.iter().for_each(|&size| skills(size, &options));
        single_files(&options);
    }
}

fn task(name: &'static str, arguments: &str, formats: &'static [&str], yardstick: &str, exit_code: i32) -> Task {
    Task { name, arguments: arguments.to_owned(), formats, yardstick: yardstick.to_owned(), exit_code }
}

fn skills(size: usize, options: &Options) {
    const DIFF: &str = "diff --raw base";
    let repo = Repo::init(&[]);
    repo.commit("base", None, &repository(size, options.unrelated));
    // The name, the branch, its files, the exit code, and the yardstick without the branch.
    let changes = [
        ("One Skill relaxed", "skill", files([skill(size / 2 + 1, true)]), 1, DIFF),
        ("One host rule added", "rule", files([settings(0..21)]), 1, DIFF),
        ("One Skill added", "new", files(skill_with_its_files(size)), 0, DIFF),
        ("Unrelated file", "source", files([("src/main.c", "int main() { return 1; }\n")]), 0, "ls-tree -r"),
        ("Profile relaxed", "profile", files([config(true)]), 1, "grep -c network"),
        ("Half the Skills relaxed", "half", files((0..size / 2).map(|number| skill(number, true))), 1, DIFF),
        ("Skills renamed", "renamed", skills_renamed(MOST_RENAMED.min(size / 2)), 0, DIFF),
    ];
    changes.iter().for_each(|(_, branch, files, ..)| repo.commit(branch, Some("base"), files));
    // Packed as a clone would be.
    repo.git(&["repack", "-adfq"]);
    if options.loose {
        let unpack = "mv .git/objects/pack packed && git unpack-objects -q < packed/*.pack && rm -rf packed";
        assert!(isolated("bash", repo.path()).args(["-c", unpack]).status().unwrap().success());
    }
    let timer = Timer { repo: repo.path(), input: format!("{size} Skills"), least_rounds: options.rounds };
    for (name, branch, _, exit_code, yardstick) in changes {
        let peers = options.peer.iter().map(|peer| peer.replace("{base}", "base").replace("{head}", branch));
        let task = task(name, &format!("diff base..{branch}"), REPORTS, &format!("{yardstick} {branch}"), exit_code);
        timer.measure(&task, &Vec::from_iter(peers));
    }
    repo.git(&["checkout", "--quiet", "--force", "base"]);
    let (edited, text) = skill(1, true);
    std::fs::write(repo.path().join(edited), text).unwrap();
    std::fs::write(repo.path().join("untracked.txt"), "").unwrap();
    let (grep, diff) = ("grep -c network base", "diff --raw base skill");
    let explain = format!("explain skills/task-{}/scripts/run.sh", size / 2);
    for task in [
        task("Dirty working tree", "diff base", REPORTS, "status --short", 1),
        task("`scan`", "scan base", REPORTS, grep, 0),
        task("`audit`", "audit base", PAGES, grep, 1),
        task("`inventory`", "inventory base", &["text", "markdown", "json", "mermaid"], grep, 0),
        task("`explain`", &format!("{explain} base"), PAGES, diff, 0),
        task("`explain`, working tree", &explain, PAGES, diff, 0),
    ] {
        timer.measure(&task, &[]);
    }
}

fn single_files(options: &Options) {
    let repo = Repo::init(&[]);
    repo.commit("base", None, &files([settings(0..2000)]));
    repo.commit("few", Some("base"), &files([settings(20..2020)]));
    repo.commit("all", Some("base"), &files([settings(2000..4000)]));
    let fetched = skill(0, false).1 + &prose(&mut fastrand::Rng::with_seed(0), 51_200);
    std::fs::write(repo.path().join("SKILL.md"), &fetched[..51_200]).unwrap();
    let timer = Timer { repo: repo.path(), input: "One file".to_owned(), least_rounds: options.rounds };
    for task in [
        task("2,000 rules, 20 replaced", "diff base..few", REPORTS, "diff --raw base few", 1),
        task("2,000 rules, all replaced", "diff base..all", REPORTS, "diff --raw base all", 1),
        task("2,000 rules, `audit`", "audit base", PAGES, "grep -c Bash base", 1),
        task("2,000 rules, `inventory`", "inventory base", PAGES, "grep -c Bash base", 0),
        task("`vet`, 50 KB", "vet SKILL.md", PAGES, "hash-object -- SKILL.md", 0),
    ] {
        timer.measure(&task, &[]);
    }
}

fn history(repo: &Path, options: &Options) {
    let timer = Timer { repo, input: repo.display().to_string(), least_rounds: options.rounds };
    let latest = git(repo, &["rev-list", "--first-parent", "--min-parents=1", "-n", LATEST_COMMITS, "HEAD"]);
    timer.measure_commits(latest.lines());
    timer.measure(&task("`log`", "log", &["text", "json"], "log -p", 0), &[]);
}
