//! `inventory`, its graph, and the counts that `diff` takes from it.

use serde_json::{Value, json};

use crate::generate::{Meaning, overlay};
use crate::properties::for_each_seed;
use crate::repo::{Content, Files, Repo, files};
use crate::run::{SKILL, diff, run, skill};

/// Profiles, Skills, contexts and scripts, on the branch `base`.
pub fn sample() -> Repo {
    holding(&serde_yaml::from_str(include_str!("../../fixtures/inventory/files.yaml")).unwrap())
}

pub fn holding(files: &Files) -> Repo {
    let repo = Repo::init(&[]);
    repo.commit("base", None, files);
    repo
}

pub fn inventory(repo: &Repo, revision: &str) -> Value {
    run(repo.path(), &["inventory", revision, "--format", "json"]).json()
}

/// The given members of each row, as one line.
pub fn lines(rows: &Value, pointers: &[&str]) -> Vec<String> {
    let cell = |row: &Value, pointer: &str| match row.pointer(&format!("/{pointer}")) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Null) | None => "-".to_owned(),
        Some(other) => other.to_string().replace('"', ""),
    };
    let line = |row| Vec::from_iter(pointers.iter().map(|pointer| cell(row, pointer))).join(" ");
    rows.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn counts_surfaces_and_fingerprints_are_renmas() {
    let renma: Value = serde_json::from_str(include_str!("../../fixtures/inventory/renma.json")).unwrap();
    let mut ours = inventory(&sample(), "base");
    ours["securityPolicyInventory"].as_object_mut().unwrap().remove("topDisallowedCommands");
    // We quote an import's whole line, and try more paths for it.
    for dependency in ours["executableSurfaceInventory"]["dependencies"].as_array_mut().unwrap() {
        dependency.as_object_mut().unwrap().retain(|key, _| key != "snippet" && key != "normalizedTargetCandidates");
    }
    for member in ["securityPolicyInventory", "executableSurfaceInventory"] {
        assert_eq!(ours[member], renma[member], "{member}");
    }
    let edges = lines(&ours["trustGraph"]["edges"], &["from", "type", "to", "properties"]);
    for edge in lines(&renma["policyEdges"], &["from", "type", "to", "properties"]) {
        assert!(edges.contains(&edge), "{edge}");
    }
    let nodes = lines(&ours["trustGraph"]["nodes"], &["id"]);
    let mut ends = ["from", "to"].into_iter().flat_map(|end| lines(&ours["trustGraph"]["edges"], &[end]));
    assert!(ends.all(|end| nodes.contains(&end)));
}

#[test]
fn floating_allowance_is_local_metadata_and_no_policy() {
    let text = "---\nallowed_floating_dependencies:\n  - pypi:requests\n---\n";
    let report = inventory(&holding(&files([("contexts/a.md", text), ("contexts/b.md", "# B\n")])), "base");
    let rows = lines(&report["assets"], &["hasLocalPolicyMetadata", "policySources", "allowedFloatingDependencies"]);
    assert_eq!(rows, ["true [] [{line:3,selector:pypi:requests}]", "false [] -"]);
    assert_eq!(report["assets"][0]["fingerprint"], report["assets"][1]["fingerprint"]);
    assert_eq!(report["securityPolicyInventory"]["assetsWithEffectivePolicy"], 0);
}

#[test]
fn reads_the_working_tree_by_default_and_head_when_bare() {
    let repo = Repo::relaxed(&[]);
    repo.git(&["checkout", "--quiet", "--force", "base"]);
    repo.write(SKILL, &format!("\u{feff}{}", skill(true).replace('\n', "\r\n")));
    let network = |repo: &Repo| {
        run(repo.path(), &["inventory", "--format", "json"]).json()["assets"][0]["networkAllowed"].clone()
    };
    assert_eq!([network(&repo), network(&Repo::relaxed(&["--bare"]))], [true, false]);
}

#[test]
fn reads_a_folder_that_is_in_no_repository() {
    let repo = Repo::init(&[]);
    std::fs::remove_dir_all(repo.path().join(".git")).unwrap();
    repo.write(SKILL, &skill(false));
    let report = run(repo.path(), &["inventory", "--format", "json"]).json();
    assert_eq!(lines(&report["assets"], &["path", "networkAllowed"]), [format!("{SKILL} false")]);
}

#[test]
fn lists_what_each_host_is_granted_as_explain_does() {
    let server = json!({"mcpServers": {"books": {"command": "books", "env": {"API_TOKEN": "opensesame12"}}}});
    let repo = holding(&files([
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(npm test:*)"], "deny": ["WebFetch"]}}"#),
        (".codex/config.toml", "sandbox_mode = \"danger-full-access\"\n"),
        (".mcp.json", &server.to_string()),
        (SKILL, &(skill(false) + "Today is !`date`.\n")),
        ("skills/plain/SKILL.md", &skill(false)),
        ("kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#),
        ("kit/commands/ship.md", "---\nallowed-tools: Bash\n---\n"),
    ]));
    repo.git(&["checkout", "--quiet", "--force", "base"]);
    let grants = inventory(&repo, "base")["hostGrants"].take();
    assert_eq!(
        lines(&grants, &["path", "rule"]),
        [
            ".claude/settings.json hosts.permission_widened",
            ".codex/config.toml hosts.setting_loosened",
            ".mcp.json hosts.server_added",
            "kit/commands/ship.md hosts.permission_widened",
            "skills/ledger/SKILL.md hosts.code_added"
        ]
    );
    let page = run(repo.path(), &["inventory"]).stdout;
    assert!(page.contains("Claude Code") && page.contains("npm test"), "{page}");
    assert!(!format!("{page}{grants}").contains("opensesame12"));
    for grant in grants.as_array().unwrap() {
        for revision in [&[][..], &["base"]] {
            let arguments = [&["explain", "--format", "json", grant["path"].as_str().unwrap()], revision].concat();
            assert_eq!(run(repo.path(), &arguments).json()["hostGrants"], json!([grant]));
        }
    }
}

#[test]
fn linked_file_counts_once_and_what_is_unread_is_named() {
    let mut all = files([(SKILL, skill(false))]);
    all.insert(".claude/skills".into(), Some(Content::Link { symlink: "../skills".into() }));
    all.insert("contexts/far.md".into(), Some(Content::Link { symlink: "/opt/far.md".into() }));
    let report = inventory(&holding(&all), "base");
    assert_eq!(
        [lines(&report["assets"], &["path"]), lines(&report["unread"], &["path"])],
        [[SKILL], ["contexts/far.md"]]
    );
}

#[test]
fn assets_that_share_an_id_are_separate_nodes() {
    let repo = holding(&files(["contexts/a.md", "contexts/b.md"].map(|path| (path, "---\nid: twin\n---\n"))));
    assert_eq!(
        lines(&inventory(&repo, "base")["trustGraph"]["nodes"], &["id"]),
        ["asset:contexts/a.md", "asset:contexts/b.md"]
    );
}

#[test]
fn bad_input_is_refused() {
    let repo = holding(&files([("renma.config.json", "{\"securty\": {}}")]));
    run(repo.path(), &["inventory", "base"]).assert_refused(&["invalid config", "renma.config.json:1"]);
    run(repo.path(), &["inventory", "nowhere"]).assert_refused(&["unknown revision"]);
    run(repo.path(), &["inventory", "base..base"]).assert_refused(&["one revision"]);
    run(repo.path(), &["-C", "absent", "inventory", "base"]).assert_refused(&["no folder absent"]);
}

#[test]
fn text_and_markdown_give_each_asset_a_row() {
    let repo = sample();
    let rows = inventory(&repo, "base")["assets"].clone();
    for format in ["text", "markdown"] {
        let page = run(repo.path(), &["inventory", "base", "--format", format]).stdout;
        for row in rows.as_array().unwrap().iter().filter(|row| row["hasEffectivePolicy"] == true) {
            let (path, fingerprint) = (row["path"].as_str().unwrap(), &row["fingerprint"].as_str().unwrap()[7..19]);
            assert!(page.lines().any(|line| line.contains(path) && line.contains(fingerprint)), "{path}: {page}");
        }
        assert!(page.contains("Upload allowed; approval required") && page.contains("npm:prettier@latest"), "{page}");
    }
}

#[test]
fn repository_text_stays_text() {
    let name = "a\"]\n%%{x} <b>|\u{1b}[1m https://me:hunter2@example.com";
    let config = json!({"security": {"profiles": {name: {"approvedDomains": [name]}}}}).to_string();
    let context = format!("---\nsecurity_profile: {}\n---\n", json!(name));
    let repo = holding(&files([("renma.config.json", config), ("contexts/a.md", context)]));
    for command in [&["inventory"][..], &["explain", "contexts/a.md"]] {
        for format in ["text", "markdown", "json"] {
            let page = run(repo.path(), &[command, &["base", "--format", format]].concat()).stdout;
            assert!(page.contains("***") && !page.contains(['\u{1b}']) && !page.contains("hunter2"), "{page}");
            assert!(!page.contains("\n%%"), "{page}");
        }
    }
    let chart = run(repo.path(), &["inventory", "base", "--format", "mermaid"]).stdout;
    let label = chart.split_once("<b>Profile ").unwrap().1.split_once("</b>").unwrap().0;
    assert!(label.starts_with("a#34;#93;"), "{label}");
    assert!(label.chars().all(|c| c.is_ascii_alphanumeric() || "#;".contains(c)), "{label}");
}

#[test]
fn chart_of_a_thousand_skills_is_small_and_loses_none() {
    let profiles =
        serde_json::Map::from_iter((0..40).map(|n| (format!("team-{n}"), json!({"security_profile": "team-0"}))));
    let skills = (0..1000).map(|n| {
        let policy = format!(
            "  renma.security-profile: team-{}\n  renma.secrets-allowed: \"{}\"\n  renma.allowed-data: '[\"set-{n}\"]'\n---\n#",
            n % 40,
            n % 7 == 0
        );
        (format!("skills/s{n}/SKILL.md"), skill(n % 3 == 0).replace("---\n#", &policy))
    });
    let config = ("renma.config.json".to_owned(), json!({"security": {"profiles": profiles}}).to_string());
    let chart =
        run(holding(&files(skills.chain([config]))).path(), &["inventory", "base", "--format", "mermaid"]).stdout;
    let groups = chart.lines().filter(|line| line.starts_with("  g")).filter_map(|line| line.split_once("<b>"));
    assert_eq!(
        groups.map(|(_, label)| label.split(' ').next().unwrap().parse::<usize>().unwrap()).sum::<usize>(),
        1000
    );
    assert!(chart.matches("[\"").count() <= 50, "{chart}");
}

#[test]
fn deltas_are_the_difference_of_two_inventories() {
    fn check(delta: &Value, [base, head]: [&Value; 2], seed: u64) {
        match delta.as_object() {
            Some(members) => members.iter().for_each(|(key, delta)| check(delta, [&base[key], &head[key]], seed)),
            None => assert_eq!(*delta, head.as_i64().unwrap() - base.as_i64().unwrap(), "seed {seed}"),
        }
    }
    for_each_seed(|seed, random| {
        let mut meaning = Meaning::new(random);
        let base = meaning.spell(seed);
        (0..3).for_each(|_| meaning.edit(random));
        let repo = Repo::with(&base, &overlay(&base, meaning.spell(seed)));
        let [base, head] =
            ["base", "head"].map(|revision| inventory(&repo, revision)["securityPolicyInventory"].clone());
        check(&diff(repo.path(), &["base..head"]).json()["diff"]["security"]["policyInventory"], [&base, &head], seed);
    });
}

#[test]
fn excluding_a_file_that_a_link_still_shows_changes_no_count() {
    let mut base = files([("vendor/ledger/SKILL.md", skill(false))]);
    base.insert("skills/ledger".into(), Some(Content::Link { symlink: "../vendor/ledger".into() }));
    let repo = Repo::with(&base, &files([("renma.config.json", r#"{"exclude": ["vendor"]}"#)]));
    assert_eq!(lines(&inventory(&repo, "head")["assets"], &["path"]), [SKILL]);
    assert_eq!(
        diff(repo.path(), &["base..head"]).json()["diff"]["security"]["policyInventory"]["totalPolicyAssets"],
        0
    );
}

#[test]
fn content_only_change_is_neutral_and_has_hashes() {
    let repo = Repo::with(&files([("contexts/a.md", "")]), &files([("contexts/a.md", "abc")]));
    let outcome = diff(repo.path(), &["base..head"]);
    outcome.assert_passes();
    assert_eq!(
        lines(&outcome.json()["assets"], &["change", "contentChanged", "fromContentHash", "toContentHash"]),
        ["edited true sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855 \
          sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]
    );
}

#[test]
fn completions_know_the_commands() {
    let folder = tempfile::TempDir::new().unwrap();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(folder.path(), &["completions", shell]).stdout;
        assert!(["inventory", "explain", "fail-on-status"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
