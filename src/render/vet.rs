//! The result of `vet`, for a person.

use super::page::{Page, Table, quoted};
use crate::cause::Phrase;
use crate::vet::{Flag, Response, Trust, Verdict, Vetting};

const MAX_FLAGS: usize = 50;

pub fn page(vetting: &Vetting, name: Option<&str>) -> Page {
    let flags = || vetting.red_flags.iter().chain(&vetting.notes);
    let count = match vetting.red_flags.len() {
        0 => String::new(),
        count => format!(", {}", super::outline::counted(count, "red flag")),
    };
    let row = |flag: &Flag| {
        let grade = if flag.action == Verdict::Fail { word(flag.severity) } else { word(flag.action) };
        [
            Phrase::new(flag.line.to_string()),
            Phrase::new(grade),
            quoted(&flag.step),
            quoted(&flag.pattern),
            quoted(&flag.excerpt),
        ]
    };
    let source = match vetting.trust {
        Trust::Trusted => "The source is trusted",
        Trust::Untrusted => "The source is not on the trusted list",
        Trust::Unknown => "The source is unknown",
    };
    let advice = match vetting.response {
        Response::Incorporate if count.is_empty() => "It may be used.".to_owned(),
        Response::Incorporate => "It may be used, with these warnings in mind.".to_owned(),
        Response::Escalate => format!("Do not use it. {source}: escalate to a person."),
        Response::Quarantine => format!("Do not use it. {source}: quarantine it."),
        Response::Block => format!("Do not use it. {source}: block it."),
    };
    let more =
        flags().count().checked_sub(MAX_FLAGS + 1).map(|more| format!("… and {} more; --json has them all.", more + 1));
    Page {
        title: Phrase::new(format!("policygate vet: {}{count}", word(vetting.verdict))),
        about: name.or(vetting.source_url.as_deref()).map(quoted).unwrap_or_default(),
        tables: vec![Table::new(
            "Red flags",
            &["Line", "Severity", "Step", "Pattern", "Excerpt"],
            flags().take(MAX_FLAGS).map(row),
        )],
        notes: more.into_iter().chain([advice]).map(Phrase::new).collect(),
    }
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_uppercase()
}
