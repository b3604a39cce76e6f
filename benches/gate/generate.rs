//! The files of the benchmark's repositories.

use crate::repo::{Files, files};

pub fn repository(skills: usize, unrelated: usize) -> Files {
    let source = ("src/main.c".to_owned(), "int main() { return 0; }\n".to_owned());
    let module =
        |at: usize| (format!("lib/{}/{}/{at}.js", at / 1000, at / 10 % 100), format!("export default {at};\n"));
    let skills = (0..skills).flat_map(skill_with_its_files);
    files(skills.chain((0..unrelated).map(module)).chain([config(false), settings(0..20), source]))
}

pub fn skill_with_its_files(number: usize) -> [(String, String); 3] {
    let (folder, mut random) = (format!("skills/task-{number}"), fastrand::Rng::with_seed(!(number as u64)));
    let reference = (format!("{folder}/references/guide.md"), format!("# Guide\n\n{}", prose(&mut random, 1500)));
    let script = (format!("{folder}/scripts/run.sh"), format!("#!/bin/sh\nset -eu\necho 'task {number}'\n"));
    [skill(number, false), reference, script]
}

pub fn skills_renamed(count: usize) -> Files {
    let old = files((0..count).flat_map(skill_with_its_files));
    let new = old.iter().map(|(path, content)| (path.replace("task-", "job-"), content.clone()));
    old.keys().map(|path| (path.clone(), None)).chain(new).collect()
}

/// Claude Code's settings, with rules of five kinds in all three lists.
pub fn settings(numbers: std::ops::Range<usize>) -> (String, String) {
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

pub fn config(network: bool) -> (String, String) {
    let profiles = serde_json::json!({"local": {"network_allowed": network, "secrets_allowed": false}});
    ("renma.config.jsonc".to_owned(), format!("{:#}\n", serde_json::json!({"security": {"profiles": profiles}})))
}

/// About 4 KB. Every fourth selects the profile.
pub fn skill(number: usize, secrets: bool) -> (String, String) {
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

pub fn prose(random: &mut fastrand::Rng, bytes: usize) -> String {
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
