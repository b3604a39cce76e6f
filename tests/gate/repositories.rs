//! Ranges, and the kinds of repository that people have.

use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use crate::repo::{Content, Repo, files, git};
use crate::run::{SKILL, command, diff, finish, run, skill};

fn checked_out() -> Repo {
    let repo = Repo::relaxed(&[]);
    repo.git(&["reset", "--quiet", "--hard"]);
    repo
}

#[test]
fn bare_and_sha256_repositories() {
    for option in ["--bare", "--object-format=sha256"] {
        diff(Repo::relaxed(&[option]).path(), &["base..head"]).assert_network_relaxed_at(SKILL);
    }
}

#[test]
fn reftable_repository() {
    let probe = TempDir::new().unwrap();
    if !crate::repo::isolated("git", probe.path())
        .args(["init", "--quiet", "--ref-format=reftable"])
        .output()
        .unwrap()
        .status
        .success()
    {
        return eprintln!("skipped: reftables need git 2.45");
    }
    let repo = Repo::relaxed(&["--ref-format=reftable"]);
    diff(repo.path(), &["base...head"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["base..nowhere"]).assert_refused(&["unknown revision `nowhere`"]);
    repo.git(&["reset", "--quiet", "--hard"]);
    repo.write(SKILL, &skill(true));
    repo.git(&["branch", "main"]);
    diff(repo.path(), &[]).assert_network_relaxed_at(SKILL);
}

#[test]
fn linked_worktree_and_alternates() {
    let (repo, elsewhere) = (Repo::relaxed(&[]), TempDir::new().unwrap());
    let [linked, borrower] = ["linked", "borrower"].map(|name| elsewhere.path().join(name));
    repo.git(&["worktree", "add", "--quiet", linked.to_str().unwrap(), "head"]);
    diff(&linked, &["base"]).assert_network_relaxed_at(SKILL);
    repo.git(&["clone", "--quiet", "--shared", ".", borrower.to_str().unwrap()]);
    diff(&borrower, &["origin/base..origin/head"]).assert_network_relaxed_at(SKILL);
}

#[test]
fn checkout_of_another_user() {
    let repo = checked_out();
    repo.write(SKILL, &skill(true));
    if !std::process::Command::new("chown").args(["-R", "12345"]).arg(repo.path()).output().unwrap().status.success() {
        return eprintln!("skipped: only root can give a checkout away");
    }
    diff(repo.path(), &["base..head"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["base"]).assert_network_relaxed_at(SKILL);
}

#[test]
fn replace_refs_change_nothing() {
    let repo = Repo::relaxed(&[]);
    let [strict, relaxed] = ["base", "head"].map(|branch| repo.git(&["rev-parse", &format!("{branch}:{SKILL}")]));
    repo.git(&["replace", &relaxed, &strict]);
    repo.git(&["config", "core.useReplaceRefs", "true"]);
    diff(repo.path(), &["base..head"]).assert_network_relaxed_at(SKILL);
}

#[test]
fn nothing_that_the_repository_configures_is_run() {
    let repo = checked_out();
    let (program, marker) = (repo.path().join(".git/program"), repo.path().join(".git/ran"));
    repo.write(".git/program", &format!("#!/bin/sh\ntouch '{}'\ncat\n", marker.display()));
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    for key in ["filter.x.clean", "filter.x.process", "diff.x.textconv", "core.fsmonitor", "core.pager"] {
        repo.git(&["config", key, program.to_str().unwrap()]);
    }
    repo.write(".gitattributes", "* filter=x diff=x\n");
    repo.write(SKILL, &skill(true));
    diff(repo.path(), &["base"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["--staged"]).assert_passes();
    assert!(!marker.exists());
}

#[test]
fn working_tree_and_index() {
    let repo = checked_out();
    diff(repo.path(), &["HEAD"]).assert_passes();
    repo.write(SKILL, &skill(true));
    diff(repo.path(), &["HEAD"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["--staged"]).assert_passes();
    repo.git(&["add", "."]);
    repo.write(SKILL, &skill(false));
    diff(repo.path(), &["HEAD"]).assert_passes();
    diff(repo.path(), &["--staged"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["--staged", "head"]).assert_passes();
}

#[test]
fn hooks_can_name_another_index() {
    let repo = checked_out();
    repo.git(&["read-tree", "--index-output=.git/next-index", "head"]);
    let mut hook = command(repo.path(), &["diff", "--staged", "--format", "json"]);
    finish(hook.env("GIT_INDEX_FILE", ".git/next-index").env("GIT_DIR", ".git")).assert_network_relaxed_at(SKILL);
}

#[test]
fn untracked_files_count_unless_ignored() {
    let repo = checked_out();
    repo.write("new/deep/SKILL.md", &skill(true));
    assert_eq!(diff(repo.path(), &["HEAD"]).causes(), ["warn new_asset_grants new/deep/SKILL.md:5"]);
    assert_eq!(diff(&repo.path().join("skills"), &["HEAD"]).causes().len(), 1);
    repo.write(".gitignore", "new\n");
    diff(repo.path(), &["HEAD"]).assert_passes();
}

#[test]
fn folder_replaced_by_a_link_on_disk() {
    let (repo, outside) = (checked_out(), TempDir::new().unwrap());
    std::fs::rename(repo.path().join("skills/ledger"), outside.path().join("ledger")).unwrap();
    symlink(outside.path().join("ledger"), repo.path().join("skills/ledger")).unwrap();
    assert_eq!(diff(repo.path(), &["HEAD"]).causes(), ["fail unreadable skills/ledger:1"]);
}

#[test]
fn sparse_checkout_is_no_deletion() {
    let repo = Repo::relaxed(&[]);
    repo.git(&["checkout", "--quiet", "head"]);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "docs"]);
    diff(repo.path(), &["base"]).assert_network_relaxed_at(SKILL);
}

#[test]
fn before_the_first_commit() {
    let repo = Repo::init(&[]);
    repo.write(SKILL, &skill(true));
    assert_eq!(diff(repo.path(), &[]).json()["status"], "warn");
    diff(repo.path(), &["--staged"]).assert_passes();
}

#[test]
fn no_range_starts_at_the_fork_with_the_default_branch() {
    let repo = Repo::relaxed(&[]);
    repo.git(&["checkout", "--quiet", "head"]);
    diff(repo.path(), &[]).assert_refused(&["which branch is the default"]);
    repo.commit("main", Some("base"), &files([(SKILL, skill(true)), ("a", String::new())]));
    diff(repo.path(), &[]).assert_network_relaxed_at(SKILL);
}

#[test]
fn ranges_read_as_git_reads_them() {
    let repo = checked_out();
    repo.git(&["tag", "--annotate", "--message=v1", "v1", "head"]);
    for range in [&["..head"][..], &["...head"], &["base", "head"], &["v1~1..v1"], &["base^{tree}..head^{tree}"]] {
        diff(repo.path(), range).assert_network_relaxed_at(SKILL);
    }
    diff(repo.path(), &["head.."]).assert_passes();
}

#[test]
fn diverged_range_suggests_three_dots() {
    let repo = Repo::relaxed(&[]);
    assert!(!run(repo.path(), &["diff", "base..head"]).stdout.contains("base...head"));
    repo.commit("base", Some("base"), &files([("a", "")]));
    for format in ["text", "markdown", "json"] {
        assert_eq!(
            run(repo.path(), &["diff", "base..head", "--format", format]).stdout.matches("`base...head`").count(),
            1
        );
    }
}

#[test]
fn subdirectory_as_the_root() {
    let [inside, outside] = ["team/skills/ledger/SKILL.md", "skills/other/SKILL.md"];
    let repo = Repo::with(
        &files([(inside, skill(false)), (outside, skill(false))]),
        &files([(inside, skill(true)), (outside, skill(true))]),
    );
    diff(repo.path(), &["-C", "team", "base..head"]).assert_network_relaxed_at(SKILL);
    diff(repo.path(), &["-C", "taem", "base..head"]).assert_refused(&["neither revision has the folder taem"]);
    repo.git(&["reset", "--quiet", "--hard"]);
    assert_eq!(diff(&repo.path().join("team"), &["base..head"]).causes().len(), 2);
}

#[test]
fn nearest_config_marks_the_root() {
    let mut base = files([("team/renma.config.json", "{}".to_owned()), ("common/ledger/SKILL.md", skill(false))]);
    base.insert("team/skills/ledger".into(), Some(Content::Link { symlink: "../../common/ledger".into() }));
    let repo = Repo::with(&base, &files([("common/ledger/SKILL.md", skill(true))]));
    git(repo.path(), &["reset", "--quiet", "--hard"]);
    diff(&repo.path().join("team/skills"), &["base..head"]).assert_network_relaxed_at("../common/ledger/SKILL.md");
}
