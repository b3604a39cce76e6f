//! Times commands in turns, and prints a row for each of ours.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::repo::isolated;

pub const HEADER: &str = "| Input | Task | Format | policygate | Peak memory | Against | Its time | Ratio |\n|---|---|---|--:|--:|---|--:|--:|";
const BINARY: &str = env!("CARGO_BIN_EXE_policygate");
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(2);

/// One command in each of its formats, and the git command that it is held against.
pub struct Task {
    pub name: &'static str,
    pub arguments: String,
    pub formats: &'static [&'static str],
    pub yardstick: String,
    pub exit_code: i32,
}

pub struct Timer<'a> {
    pub repo: &'a Path,
    pub input: String,
    pub least_rounds: usize,
}

#[derive(Clone, Copy)]
struct Run {
    time: Duration,
    exit_code: Option<i32>,
}

impl Timer<'_> {
    /// Each of `peers` is a shell command, and runs once.
    pub fn measure(&self, task: &Task, peers: &[String]) {
        let ours = task.formats.iter().map(|format| words(BINARY, &format!("{} --format {format}", task.arguments)));
        let commands = Vec::from_iter([words("git", &task.yardstick)].into_iter().chain(ours));
        let medians = self.medians(&commands, TIME_FOR_ROUNDS);
        let row = |ours: usize, against: &str, theirs: Run| {
            assert_eq!(medians[ours].exit_code, Some(task.exit_code), "wrong verdict on {}", task.name);
            let [a, b] = [medians[ours], theirs].map(|run| run.time.as_secs_f64() * 1000.0);
            let (input, name, format) = (&self.input, task.name, task.formats[ours - 1]);
            let peak = self.peak_megabytes(&commands[ours]);
            println!(
                "| {input} | {name} | {format} | {a:.1} ms | {peak} MB | `{against}` | {b:.1} ms | {:.4} |",
                a / b
            );
        };
        (1..commands.len()).for_each(|ours| row(ours, &format!("git {}", task.yardstick), medians[0]));
        for peer in peers {
            let theirs = self.run(&["sh", "-c", peer].map(str::to_owned));
            row(1, &format!("{peer} (exit {})", theirs.exit_code.unwrap_or(-1)), theirs);
        }
    }

    /// `diff` on each commit against its first parent, as text.
    pub fn measure_commits<'c>(&self, commits: impl Iterator<Item = &'c str>) {
        let times = |commit: &str| {
            let range = format!("{commit}~..{commit}");
            let commands = [words(BINARY, &format!("diff {range}")), words("git", &format!("diff --raw {range}"))];
            let medians = self.medians(&commands, Duration::ZERO);
            assert!(matches!(medians[0].exit_code, Some(0 | 1)), "cannot check {commit}");
            [0, 1].map(|at| medians[at].time.as_secs_f64() * 1000.0)
        };
        let mut all = Vec::from_iter(commits.map(times));
        all.sort_by(|[a, b], [c, d]| (a / b).total_cmp(&(c / d)));
        for (name, [a, b]) in [("Median", all[all.len() / 2]), ("Worst", all[all.len() - 1])] {
            println!(
                "| {} | {name} commit | text | {a:.1} ms | | `git diff --raw` | {b:.1} ms | {:.4} |",
                self.input,
                a / b
            );
        }
    }

    /// Rounds interleave the commands, so that a noisy moment slows them all.
    fn medians(&self, commands: &[Vec<String>], least_time: Duration) -> Vec<Run> {
        let (mut runs, start) = (vec![Vec::new(); commands.len()], Instant::now());
        while runs[0].len() < self.least_rounds || start.elapsed() < least_time {
            commands.iter().zip(&mut runs).for_each(|(command, runs)| runs.push(self.run(command)));
        }
        runs.iter_mut().for_each(|runs| runs.sort_by_key(|run| run.time));
        runs.iter().map(|runs| runs[runs.len() / 2]).collect()
    }

    fn run(&self, command: &[String]) -> Run {
        let start = Instant::now();
        let status = isolated(&command[0], self.repo).args(&command[1..]).stdout(Stdio::null()).status().unwrap();
        Run { time: start.elapsed(), exit_code: status.code() }
    }

    /// A child's peak starts at its parent's, so a fresh copy of this program, which holds no repository, starts it.
    fn peak_megabytes(&self, command: &[String]) -> String {
        let output = isolated(std::env::current_exe().unwrap(), self.repo).arg("--").args(command).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

fn words(program: &str, arguments: &str) -> Vec<String> {
    [program].into_iter().chain(arguments.split(' ')).map(str::to_owned).collect()
}
