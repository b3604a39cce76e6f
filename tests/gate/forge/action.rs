//! Runs `action.yml`'s own shell steps, as a runner would.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::github::TOKEN;
use super::project::{Event, Project, Runner, without_real_forge};
use crate::repo::{files, isolated};
use crate::run::{Outcome, SKILL, finish, skill};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const RELEASED_COMMIT: &str = "1111111111111111111111111111111111111111";

/// Stands in for a copy of the binary, which would be slow to serve and hash.
fn launcher() -> String {
    format!("#!/bin/sh\nexec '{}' \"$@\"\n", assert_cmd::cargo::cargo_bin!("policygate").display())
}

fn publish(project: &Project, served: &str) {
    let sum = policygate::cause::hex(&Sha256::digest(launcher()));
    let assets = [
        ("policygate-Linux-X64", served.to_owned()),
        ("SHA256SUMS", format!("{sum}  policygate-Linux-X64\n")),
        ("COMMIT", format!("{RELEASED_COMMIT}\n")),
    ];
    project.forge.state().routes.release =
        assets.map(|(name, text)| (format!("{TAG}/{name}"), text.into_bytes())).into();
}

#[derive(Default)]
struct Action {
    /// What `${{ }}` can name.
    context: BTreeMap<String, String>,
    cache: BTreeMap<String, String>,
}

impl Action {
    fn at(reference: &str) -> Self {
        let context = [
            ("github.action_ref", reference),
            ("github.action_repository", "tools/policygate"),
            ("github.token", TOKEN),
        ];
        Self { context: context.map(|(name, value)| (name.to_owned(), value.to_owned())).into(), ..Self::default() }
    }

    fn value(&self, template: &Value) -> String {
        let text = template.as_str().unwrap();
        let name = text.strip_prefix("${{ ").and_then(|name| name.strip_suffix(" }}"));
        name.map_or(text.to_owned(), |name| self.context.get(name).cloned().unwrap_or_default())
    }

    fn holds(&self, condition: &str) -> bool {
        let mut tests = condition.split(" && ").map(|test| test.split_once(" != ").unwrap());
        tests.all(|(name, other)| self.context.get(name).map_or("", String::as_str) != other.trim_matches('\''))
    }

    /// Gives the outcome of the last shell step, and leaves the Action's outputs in the context.
    fn run(&mut self, runner: &Runner) -> Outcome {
        let action: Value =
            serde_yaml::from_str(&std::fs::read_to_string(format!("{PROJECT}/action.yml")).unwrap()).unwrap();
        self.context.retain(|name, _| !name.starts_with("steps."));
        for (name, input) in action["inputs"].as_object().unwrap() {
            let default = self.value(&input["default"]);
            self.context.entry(format!("inputs.{name}")).or_insert(default);
        }
        let mut last = None;
        for step in action["runs"]["steps"].as_array().unwrap() {
            match step["uses"].as_str() {
                _ if last.as_ref().is_some_and(|last: &Outcome| last.code != 0)
                    || !step["if"].as_str().is_none_or(|condition| self.holds(condition)) => {}
                Some(uses) => self.use_cache(uses, step),
                None => last = Some(self.shell(runner, step)),
            }
        }
        for (name, output) in action["outputs"].as_object().unwrap() {
            self.context.insert(format!("outputs.{name}"), self.value(&output["value"]));
        }
        last.unwrap()
    }

    fn shell(&mut self, runner: &Runner, step: &Value) -> Outcome {
        std::fs::write(runner.temporary.path().join("output"), "").unwrap();
        let mut bash = isolated("bash", runner.checkout.path());
        without_real_forge(&mut bash).args([
            "--noprofile",
            "--norc",
            "-eo",
            "pipefail",
            "-c",
            step["run"].as_str().unwrap(),
        ]);
        bash.envs(runner.variables.clone()).envs([
            ("GITHUB_ACTION_PATH", PROJECT),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        bash.env("PATH", format!("{}:{}", runner.temporary.path().display(), std::env::var("PATH").unwrap()));
        let outcome =
            finish(bash.envs(step["env"].as_object().unwrap().iter().map(|(name, value)| (name, self.value(value)))));
        let outputs = runner.read("output");
        let outputs = outputs.lines().filter_map(|line| line.split_once('='));
        self.context.extend(
            outputs.map(|(name, value)| {
                (format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.to_owned())
            }),
        );
        outcome
    }

    fn use_cache(&mut self, uses: &str, step: &Value) {
        let (path, key) = (self.value(&step["with"]["path"]), self.value(&step["with"]["key"]));
        if uses.starts_with("actions/cache/save@") {
            self.cache.insert(key, std::fs::read_to_string(path).unwrap());
        } else if let Some(cached) = self.cache.get(&key) {
            write_program(path, cached);
            self.context.insert("steps.restore.outputs.cache-hit".to_owned(), "true".to_owned());
        }
    }
}

fn write_program(path: impl AsRef<std::path::Path>, text: &str) {
    std::fs::write(&path, text).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn open_fail_accept_green_push_red_again() {
    let (project, mut action) = (Project::relaxed(), Action::at(TAG));
    publish(&project, &launcher());
    let mut run = |event: &Event| {
        let code = action.run(&project.runner(event, "main")).code;
        (
            code,
            project.check("feature"),
            ["status", "failing", "accepted"].map(|name| action.context[&format!("outputs.{name}")].clone()).join(" "),
        )
    };
    assert_eq!(run(&project.pull_event(1)), (1, "failure".into(), "fail 1 0".into()));
    assert!(project.own_comments()[0].contains("Network: denied → allowed"));

    assert_eq!(run(&project.say("maintainer", &project.accept_line())), (0, "success".into(), "pass 0 1".into()));
    assert!(project.own_comments()[0].contains("Accepted by `maintainer`"));

    project.push(
        "feature",
        &files([(SKILL, skill(true).replace("---\n#", "  renma.allowed-data: '[\"mail\"]'\n---\n#"))]),
    );
    assert_eq!(run(&project.pull_event(1)), (1, "failure".into(), "fail 1 1".into()));
    let comments = project.own_comments();
    assert!(
        comments.len() == 1 && comments[0].contains("1 relaxation needs acceptance, 1 change accepted"),
        "{comments:?}"
    );
}

#[test]
fn pinned_commit_finds_its_release_and_inputs_reach_the_gate() {
    let project = Project::new(&files([("team/a", "")]), &files([(format!("team/{SKILL}"), skill(true))]));
    publish(&project, &launcher());
    let mut action = Action::at(RELEASED_COMMIT);
    action.context.extend(
        [("path", "team"), ("fail-on-status", "warn"), ("comment", "false")]
            .map(|(name, value)| (format!("inputs.{name}"), value.to_owned())),
    );
    let outcome = action.run(&project.runner(&project.pull_event(1), "main"));
    assert!(outcome.assert_exit(1).stdout.contains(&format!("::warning file=team/{SKILL},line=5")));
    assert_eq!((project.own_comments().len(), &project.forge.state().routes.statuses.len()), (0, &1));
    assert_eq!(project.forge.state().routes.statuses[0].1["context"], "policygate team/");
}

#[test]
fn download_that_fails_its_checksum_is_never_run() {
    let project = Project::relaxed();
    publish(&project, &format!("{}# altered\n", launcher()));
    let outcome = Action::at(TAG).run(&project.runner(&project.pull_event(1), "main"));
    assert!(outcome.assert_exit(1).stdout.contains("does not match"));
    assert_eq!(project.check("feature"), "none");
}

#[test]
fn ref_without_a_release_is_built_once() {
    let (project, mut action) = (Project::relaxed(), Action::at("main"));
    publish(&project, &launcher());
    let builds = [(); 2].map(|()| {
        let runner = project.runner(&project.pull_event(1), "main");
        // A release build takes minutes, so this cargo only records where it ran and leaves the launcher.
        let cargo = "#!/bin/sh\n[ \"$1\" = build ] || { echo cargo 1.999.0; exit; }\npwd > \"$RUNNER_TEMP/built\"\n\
            mkdir -p \"$5/release\" && cp \"$RUNNER_TEMP/launcher\" \"$5/release/policygate\"\n";
        write_program(runner.temporary.path().join("cargo"), cargo);
        write_program(runner.temporary.path().join("launcher"), &launcher());
        assert_eq!(action.run(&runner).marked_files(), [SKILL]);
        runner.read("built")
    });
    assert_eq!(builds, [format!("{PROJECT}\n"), String::new()]);
    assert_eq!(project.forge.count("GET", "policygate-Linux-X64"), 0);
}
