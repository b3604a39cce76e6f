//! A rule with its example, and the list of all rules.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::page::{Page, Table, quoted};
use super::text::{BOLD, CYAN, GREEN, RED};
use crate::cause::{Phrase, Rule};

pub fn list() -> Page {
    let row = |rule: &Rule| {
        let meaning = rule.explanation.split_inclusive(". ").next().unwrap_or_default().trim_end();
        [quoted(rule.id), Phrase::new(rule.level.as_str()), Phrase::new(meaning)]
    };
    Page {
        title: Phrase::new(format!("policygate: {} rules", Rule::all().count())),
        about: Phrase::default(),
        tables: vec![Table::new("Rules", &["Rule", "Level", "Meaning"], Rule::all().map(row))],
        notes: vec![quoted("policygate explain RULE").words(" gives an example and the remedy.")],
    }
}

pub fn json(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "gate": rule.gate,
        "level": rule.level,
        "severity": rule.severity,
        "mode": rule.switch.map(|switch| switch.key()),
        "waivable": rule.adjustable,
        "explanation": rule.explanation,
        "example": rule.example(),
        "remedy": rule.remedy,
    })
}

pub fn write_text(rule: &Rule, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}\n\n{}", rule.id, rule.explanation)?;
    if let Some(example) = rule.example() {
        writeln!(out, "\n{BOLD}Example{BOLD:#}")?;
        for line in example.lines() {
            match (line.strip_prefix("@ "), line.chars().next()) {
                (Some(file), _) => writeln!(out, "  {CYAN}{file}{CYAN:#}")?,
                (_, Some('-')) => writeln!(out, "  {RED}- {}{RED:#}", &line[1..])?,
                (_, Some('+')) => writeln!(out, "  {GREEN}+ {}{GREEN:#}", &line[1..])?,
                _ => writeln!(out, "   {line}")?,
            }
        }
    }
    writeln!(out, "\n{BOLD}Remedy{BOLD:#}\n  {}\n\n{}", rule.remedy, standing(rule))
}

pub fn write_markdown(rule: &Rule, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "## `{}`\n\n{}", rule.id, rule.explanation)?;
    rule.example().iter().try_for_each(|example| writeln!(out, "\n### Example\n\n````diff\n{example}\n````"))?;
    writeln!(out, "\n### Remedy\n\n{}\n\n{}", rule.remedy, standing(rule))
}

fn standing(rule: &Rule) -> String {
    let mode = rule.switch.map(|switch| format!(", capped by `{}`", switch.key())).unwrap_or_default();
    let relief = if rule.adjustable { "It can be accepted or waived." } else { "It can be accepted, but not waived." };
    format!("Its level is {}{mode}. {relief}", rule.level.as_str())
}
