//! Scripts in `inventory` and in `diff`.

use serde_json::{Value, json};

use crate::inventory::{holding, inventory, lines, sample};
use crate::repo::{Repo, files};
use crate::run::{SKILL, diff, run, skill};

const SCRIPT: &str = "skills/ledger/scripts/total.py";

fn surfaces(body: &str, others: &[(&str, &str)]) -> Value {
    let text = skill(false) + body;
    let all = [(SKILL, &*text), (SCRIPT, "print(1)\n")].into_iter().chain(others.iter().copied());
    inventory(&holding(&files(all)), "base")["executableSurfaceInventory"].take()
}

#[test]
fn policy_does_not_flow_to_a_shared_tool() {
    let all = &inventory(&sample(), "base")["executableSurfaceInventory"];
    let columns = ["path", "securityPolicy/hasEffectivePolicy", "dependencyEvidence/staticInvocationReachability"];
    let tools = &lines(&all["surfaces"], &columns)[4..];
    assert_eq!(
        tools,
        ["tools/export.sh false direct", "tools/format.sh false transitive", "tools/sum.mjs false transitive"]
    );
    let from_reference = all["invocations"].as_array().unwrap().last().unwrap();
    assert_eq!(
        lines(&from_reference["governance"]["policyEvidence"], &["relation", "path"]),
        ["source-artifact skills/ledger/references/steps.md", "owning-skill skills/ledger/SKILL.md"]
    );
}

#[test]
fn usual_ways_to_run_a_script_are_invocations() {
    let commands = [
        ("python3 -u scripts/total.py", "python3"),
        ("$ uv run scripts/total.py --all", "uv"),
        ("cd work && DEBUG=1 python \"${CLAUDE_SKILL_DIR}/scripts/total.py\" | sort", "python"),
        ("./scripts/total.py", "direct"),
        ("$SKILL_DIR/scripts/total.py", "direct"),
        ("py scripts\\total.py", "py"),
        ("python skills/ledger/scripts/total.py \\", "python"),
    ];
    for (command, launcher) in commands {
        for body in [format!("\n```sh\n{command}\n```\n"), format!("\r\n\r\n- **Run:** `{command}`")] {
            let found =
                lines(&surfaces(&body, &[])["invocations"], &["line", "launcher", "normalizedTarget", "resolution"]);
            assert_eq!(found, [format!("10 {launcher} {SCRIPT} resolved")], "{body}");
        }
    }
}

#[test]
fn a_mention_is_a_reference_and_no_invocation() {
    let bodies = [
        "Never run `python scripts/total.py`.",
        "> Run `python scripts/total.py`.",
        "```\nscripts/total.py\n```",
        "```sh\n# python scripts/total.py\n```",
        "```sh\ncat scripts/total.py\n```",
        "The sums are in total.py.",
    ];
    for body in bodies {
        let found =
            lines(&surfaces(body, &[])["surfaces"], &["invocationCount", "referenceCount", "reachabilityDepth"]);
        assert_eq!(found, ["0 1 1"], "{body}");
    }
}

#[test]
fn dependencies_say_what_became_of_them() {
    let script = "import os\nimport total\nfrom .gone import a\nfrom ......far import b\nopen(Path(__file__).parent / 'x.csv')\n";
    let others = [
        ("skills/ledger/scripts/main.py", script),
        ("skills/ledger/scripts/run.cmd", "call %~dp0main.py\r\n"),
        ("tools/a.js", "require('../src/b'); require('../dist/c'); require('./d.json')"),
        ("tools/d.json", "{}"),
        ("src/b.js", ""),
        ("dist/c.js", ""),
    ];
    assert_eq!(
        lines(&surfaces("", &others)["dependencies"], &["analyzer", "line", "resolution"]),
        [
            "python 2 resolved",
            "python 3 missing",
            "python 4 unsafe",
            "batch 1 resolved",
            "js-ts 1 unsupported",
            "js-ts 1 excluded",
            "js-ts 1 not-inventory"
        ]
    );
}

fn with_mode(base: &str, head: &str) -> Repo {
    let config = |mode: &str| ("renma.config.json", json!({"executable_surface": {"ci_policy": mode}}).to_string());
    Repo::with(&files([(SKILL, skill(false)), config(base)]), &files([(SCRIPT, "print(1)\n".to_owned()), config(head)]))
}

#[test]
fn new_script_is_a_cause_under_the_stricter_mode() {
    for (base, head, level) in [("off", "warn", "warn"), ("fail", "fail", "fail"), ("fail", "off", "fail")] {
        let causes = diff(with_mode(base, head).path(), &["base..head"]).causes();
        assert!(causes.contains(&format!("{level} surface_added {SCRIPT}:1")), "{causes:?}");
    }
}

#[test]
fn new_script_is_only_listed_by_default() {
    let repo = Repo::with(&files([(SKILL, skill(false))]), &files([(SCRIPT, "print(1)\n")]));
    let outcome = diff(repo.path(), &["base..head"]);
    outcome.assert_passes();
    assert_eq!(lines(&outcome.json()["causes"], &["rule", "level"]), ["executable_surface_ci.surface_added note"]);
    for format in ["text", "markdown"] {
        let page = run(repo.path(), &["diff", "base..head", "--format", format]).stdout;
        assert!(page.contains("nothing is loosened") && page.contains(&format!("New script: `{SCRIPT}`")), "{page}");
    }
}

#[test]
fn id_of_a_new_script_takes_its_content_but_not_its_line_ends() {
    let id = |text: &str| {
        let repo = Repo::with(&files([("README.md", "")]), &files([("tools/a.sh", text)]));
        diff(repo.path(), &["base..head"]).json()["causes"][0]["id"].as_str().unwrap().to_owned()
    };
    assert_eq!(id("ls\n"), id("ls\r\n"));
    assert_ne!(id("ls\n"), id("pwd\n"));
}

#[test]
fn edited_moved_and_deleted_scripts_are_not_new() {
    let config = json!({"executable_surface": {"ci_policy": "fail"}, "max_file_size_bytes": 40}).to_string();
    let base = files([
        ("renma.config.json", &*config),
        ("tools/a.sh", "ls\n"),
        ("tools/b.py", "b = 1\n"),
        ("tools/c.js", "c()\n"),
    ]);
    let large = "# more than the limit\n".repeat(3);
    let mut head =
        files([("tools/a.sh", "ls -l\n"), ("tools/lib/b.py", "b = 1\n"), ("tools/big.sh", &large), ("src/d.js", "d")]);
    head.extend(["tools/b.py", "tools/c.js"].map(|path| (path.to_owned(), None)));
    let outcome = diff(Repo::with(&base, &head).path(), &["base..head"]);
    assert_eq!(outcome.causes(), ["fail surface_added tools/big.sh:1"]);
    let scripts = &outcome.json()["diff"]["executableSurface"];
    assert_eq!(
        [&scripts["addedSurfacePaths"], &scripts["removedSurfacePaths"]],
        [&json!(["tools/big.sh"]), &json!(["tools/c.js"])]
    );
    assert_eq!(
        lines(&scripts["changedSurfaces"], &["path", "movedFrom", "contentChanged"]),
        ["tools/a.sh - true", "tools/lib/b.py tools/b.py false"]
    );
}
