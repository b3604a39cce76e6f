//! The frontmatter reader takes any bytes, and the body starts on the line that it says.

#![no_main]

use policygate::syntax::{Envelope, Frontmatter, Parts, yaml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for envelope in [Envelope::Skill, Envelope::Exact] {
        assert!(Frontmatter::read(bytes, envelope).entries.iter().all(|entry| entry.line >= 1));
        let parts = Parts::of(&text, envelope);
        let lines_before = text[..text.len() - parts.body.len()].matches('\n').count();
        assert!(parts.body.is_empty() || parts.body_line as usize == lines_before + 1);
        assert!(yaml::comments(parts.yaml.unwrap_or_default(), 2).iter().all(|(line, _)| *line >= 2));
    }
});
