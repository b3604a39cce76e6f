//! Properties that hold for every change. Each failure names its seed; `SEEDS=1000` tries more.

use comrak::nodes::NodeValue;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::generate::{Meaning, overlay, pick};
use crate::repo::{Repo, files};
use crate::run::{command, diff, finish, run};

pub fn for_each_seed(property: impl Fn(u64, &mut Rng) + Sync) {
    let seeds = std::env::var("SEEDS").map_or(60, |count| count.parse().unwrap());
    (0..seeds).into_par_iter().for_each(|seed| property(seed, &mut Rng::with_seed(seed)));
}

/// A random repository with a few random edits. Unedited files keep their bytes.
fn random_change(seed: u64, random: &mut Rng) -> Repo {
    let mut meaning = Meaning::new(random);
    let base = meaning.spell(seed);
    (0..random.u8(1..4)).for_each(|_| meaning.edit(random));
    Repo::with(&base, &overlay(&base, meaning.spell(seed)))
}

#[test]
fn revision_against_itself_is_silent() {
    for_each_seed(|seed, random| {
        let report = diff(random_change(seed, random).path(), &["head..head", "--read-all"]).json();
        assert_eq!([&report["causes"], &report["assets"]], [&json!([]); 2], "seed {seed}");
    });
}

#[test]
fn reordering_and_respelling_are_silent() {
    for_each_seed(|seed, random| {
        let meaning = Meaning::new(random);
        let [base, head] = [seed, !seed].map(|spelling| meaning.spell(spelling));
        let report = diff(Repo::with(&base, &overlay(&base, head)).path(), &["base..head"]).json();
        assert_eq!([&report["causes"], &report["diff"]["security"]["policyChanges"]], [&json!([]); 2], "seed {seed}");
    });
}

#[test]
fn shortcut_gives_the_same_report_as_reading_everything() {
    for_each_seed(|seed, random| {
        let repo = random_change(seed, random);
        for range in ["base..head", "head..base"] {
            assert_eq!(
                diff(repo.path(), &[range]).json(),
                diff(repo.path(), &[range, "--read-all"]).json(),
                "seed {seed}, {range}"
            );
        }
    });
}

#[test]
fn every_match_is_reached_by_a_failing_cause() {
    for_each_seed(|seed, random| {
        let report = diff(random_change(seed, random).path(), &["base..head"]).json();
        let failing = || report["causes"].as_array().unwrap().iter().filter(|cause| cause["level"] == "fail");
        for found in report["securityPolicy"]["matches"].as_array().unwrap() {
            assert!(
                failing().any(|cause| cause["affected"].as_array().unwrap().contains(&found["asset"])),
                "seed {seed}: {found}"
            );
        }
    });
}

#[test]
fn same_bytes_at_any_thread_count() {
    let side = |seed: u64| {
        let copies = (0..30).map(|copy| (copy, Meaning::new(&mut Rng::with_seed(seed + copy)).spell(0)));
        copies
            .flat_map(|(copy, files)| files.into_iter().map(move |(path, content)| (format!("{copy}/{path}"), content)))
            .collect()
    };
    let base = side(0);
    let repo = Repo::with(&base, &overlay(&base, side(100)));
    let report = |threads| {
        finish(command(repo.path(), &["diff", "base..head", "--format", "json"]).env("RAYON_NUM_THREADS", threads))
    };
    assert!(report("1").causes().len() > 50);
    assert!(report("1").stdout == report("7").stdout);
}

#[test]
fn repository_text_never_becomes_markup() {
    const MARK: &str = "MARK";
    const PIECES: [&str; 28] = [
        "`",
        "``",
        "```",
        "|",
        "\\",
        "\\|",
        "\n",
        "\r",
        " ",
        "*",
        "_",
        "~~",
        "# ",
        "[a](b)",
        "![a](b)",
        "<img src=x>",
        "</details>",
        "<!--",
        "-->",
        "@all",
        "https://a.com",
        "&amp;",
        "$x$",
        "{{ 1 }}",
        "\u{1b}[2J",
        "\u{202e}",
        "\u{2028}",
        "\u{e0041}",
    ];
    for_each_seed(|seed, random| {
        let mut hostile = || {
            let mut pieces = || (0..random.u8(..5)).map(|_| pick(random, &PIECES)).collect::<String>();
            format!("{}{MARK}{}{MARK}{}", pieces(), pieces(), pieces())
        };
        let path = format!("skills/{}/SKILL.md", hostile().replace(['/', '\n'], ""));
        let (profile, values) = (hostile(), json!([hostile(), hostile()]).to_string());
        let skill = |data: &str| {
            format!(
                "---\nmetadata:\n  renma.security-profile: {}\n  renma.allowed-data: {}\n---\n",
                json!(profile),
                json!(data)
            )
        };
        let config = |allowed: bool| json!({"security": {"profiles": {profile.trim(): {"network_allowed": allowed}}}});
        let mut relaxed = config(true);
        relaxed["exclude"] = json!([hostile()]);
        relaxed["suppressions"] = json!([{"id": hostile(), "paths": [hostile()], "reason": hostile()}]);
        let base = files([(&*path, skill("[]")), ("renma.config.json", config(false).to_string())]);
        let broken = format!("---\n{0}: 1\n{0}: 2\n---\n", json!(hostile()));
        let repo = Repo::with(
            &base,
            &files([(&*path, skill(&values)), ("renma.config.json", relaxed.to_string()), ("b/SKILL.md", broken)]),
        );

        let [markdown, text, json] = ["markdown", "text", "json"]
            .map(|format| run(repo.path(), &["diff", "base..head", "--format", format]).stdout);
        for report in [&markdown, &text, &json] {
            assert!(
                report.contains(MARK) && !report.contains(['\r', '\u{1b}', '\u{202e}', '\u{2028}', '\u{e0041}']),
                "seed {seed}: {report:?}"
            );
        }
        let (arena, mut options) = (comrak::Arena::new(), comrak::Options::default());
        let extensions = &mut options.extension;
        (extensions.table, extensions.autolink, extensions.strikethrough) = (true, true, true);
        let mut marks_in_code = 0;
        for node in comrak::parse_document(&arena, &markdown, &options).descendants() {
            let is_ours = match &node.data.borrow().value {
                NodeValue::Code(comrak::nodes::NodeCode { literal, .. }) => {
                    marks_in_code += literal.matches(MARK).count();
                    true
                }
                NodeValue::CodeBlock(block) => {
                    marks_in_code += block.literal.matches(MARK).count();
                    true
                }
                NodeValue::HtmlInline(html) => html == "<br>",
                NodeValue::HtmlBlock(html) => {
                    html.literal.starts_with("<details><summary>") || html.literal.trim() == "</details>"
                }
                NodeValue::Heading(heading) => heading.level == 2,
                NodeValue::Link(_)
                | NodeValue::Image(_)
                | NodeValue::Emph(_)
                | NodeValue::Strikethrough(_)
                | NodeValue::List(_) => false,
                _ => true,
            };
            assert!(is_ours, "seed {seed}: {:?} in\n{markdown}", node.data.borrow().value);
        }
        assert_eq!(marks_in_code, markdown.matches(MARK).count(), "seed {seed}:\n{markdown}");
    });
}
