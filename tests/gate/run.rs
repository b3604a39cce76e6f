//! Runs the binary, and the small change that most tests give it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::repo::{Files, Repo, files, isolated};

pub const SKILL: &str = "skills/ledger/SKILL.md";

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = isolated(assert_cmd::cargo::cargo_bin!("policygate"), folder);
    command.args(arguments);
    command
}

pub fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code().unwrap(), stdout, stderr }
}

pub fn run(folder: &Path, arguments: &[&str]) -> Outcome {
    finish(&mut command(folder, arguments))
}

/// `policygate diff`, as JSON.
pub fn diff(folder: &Path, arguments: &[&str]) -> Outcome {
    run(folder, &[&["diff", "--format", "json"], arguments].concat())
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("exit {} with no report: {}", self.code, self.stderr))
    }

    /// Each warning or failing cause as `level rule path:line`, without the rule's prefix.
    pub fn causes(&self) -> Vec<String> {
        let report = self.json();
        let causes = report["causes"].as_array().unwrap().iter().filter(|cause| cause["level"] != "note");
        let describe = |cause: &Value| {
            let [level, rule, path] =
                [&cause["level"], &cause["rule"], &cause["location"]["path"]].map(|text| text.as_str().unwrap());
            format!("{level} {} {path}:{}", rule.rsplit('.').next().unwrap(), cause["location"]["line"])
        };
        causes.map(describe).collect()
    }

    #[track_caller]
    pub fn assert_network_relaxed_at(&self, path: &str) {
        assert_eq!((self.causes(), self.code), (vec![format!("fail network_relaxed {path}:5")], 1));
    }

    #[track_caller]
    pub fn assert_passes(&self) {
        assert_eq!((self.causes(), self.code), (vec![], 0));
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        words.iter().for_each(|word| assert!(self.stderr.contains(word), "no {word:?} in: {}", self.stderr));
    }
}

/// A Skill whose line 5 sets network access.
pub fn skill(network: bool) -> String {
    format!(
        "---\nname: ledger\ndescription: Adds up a ledger.\nmetadata:\n  renma.network-allowed: \"{network}\"\n---\n# Ledger\n"
    )
}

impl Repo {
    /// The branches `base` and `head`, where `head` is an overlay.
    pub fn with(base: &Files, head: &Files) -> Self {
        Self::init(&[]).holding(base, head)
    }

    pub fn holding(self, base: &Files, head: &Files) -> Self {
        self.commit("base", None, base);
        self.commit("head", Some("base"), head);
        self
    }

    /// `head` allows `SKILL` the network, which `base` denies.
    pub fn relaxed(options: &[&str]) -> Self {
        Self::init(options).holding(&files([(SKILL, skill(false))]), &files([(SKILL, skill(true))]))
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}
