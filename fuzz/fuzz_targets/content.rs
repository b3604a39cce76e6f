//! The content rules take any text, in any language, and point inside it.

#![no_main]

use policygate::content::{Language, Reading, check_text, signs_in};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let scripts = [Language::Shell, Language::Python, Language::JavaScript].map(Reading::Bundled);
    for reading in scripts.into_iter().chain([Reading::Skill]) {
        assert!(check_text(text, reading).iter().all(|finding| (1..=finding.lines.1).contains(&finding.lines.0)));
    }
    assert!(signs_in(text).iter().all(|sign| text.get(sign.span.clone()).is_some()));
});
