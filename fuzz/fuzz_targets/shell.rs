//! The shell tokenizer takes any text, and every span that it gives is a slice of that text.

#![no_main]

use policygate::syntax::shell::{flatten, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for command in flatten(&parse(text)) {
        assert!(text.get(command.span.clone()).is_some());
        assert!(command.every_word().all(|word| text.get(word.span.clone()).is_some()));
    }
});
