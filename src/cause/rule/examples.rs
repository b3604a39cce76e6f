//! For each rule, a small change that breaks it. A test makes each change and checks that it does.
//!
//! In `examples.txt`, `# ID` starts an example and `@ PATH` a file. Other lines start with a blank, `-` or `+`, as in a
//! patch. `@ PATH (link)` holds a link's target, and `<U+200B>` stands for that character.

use super::Rule;

const EXAMPLES: &str = include_str!("examples.txt");

impl Rule {
    pub fn example(&self) -> Option<&'static str> {
        let example = EXAMPLES
            .split("\n# ")
            .find_map(|example| example.trim_start_matches("# ").strip_prefix(self.id)?.strip_prefix(['\r', '\n']));
        example.map(str::trim)
    }
}
