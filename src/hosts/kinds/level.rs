//! A setting whose values are ordered from the strictest.

use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::document::Syntax;
use crate::hosts::findings::Findings;
use crate::hosts::scope::{Field, Pair, Site};

/// Values that switch every check off at once.
const UNCHECKED: [&str; 7] = [
    "bypassPermissions",
    "danger-full-access",
    ":danger-full-access",
    "insecure_none",
    "autopilot",
    "autoApprove",
    "yolo",
];

pub fn compare(pair: &Pair<'_>, (order, absent): (&str, &str), severity: Severity, findings: &mut Findings) {
    let Some(site) = pair.site() else { return };
    let values = pair.sides().map(|side| side.value().map(spelling));
    if let Some((value, _)) =
        values[1].as_ref().zip(pair.head.value()).filter(|(value, _)| rank(order, value).is_none())
        && values[0].as_ref() != Some(value)
    {
        findings.invalid.push((pair.key.clone(), site.clone()));
    }
    judge(&pair.key, values.each_ref().map(Option::as_deref), (order, absent), (site, severity), findings);
}

/// A value that the order does not name counts as absent, and needs review if that loses nothing.
pub fn judge(
    key: &str,
    values @ [old, new]: [Option<&str>; 2],
    (order, absent): (&str, &str),
    (site, severity): (Site, Severity),
    findings: &mut Findings,
) {
    let (least, most) = absent.split_once("..").unwrap_or((absent, absent));
    let [known_before, known_after] = values.map(|value| rank(order, value?));
    let [Some(before), Some(after), Some(after_at_most)] =
        [known_before.or(rank(order, least)), known_after.or(rank(order, least)), known_after.or(rank(order, most))]
    else {
        return;
    };
    let (rule, note) = match (before, after) {
        _ if old == new => return,
        ((before, _), (after, _)) if after > before => (&hosts::SETTING_LOOSENED, None),
        _ if new.is_some() && known_after.is_none() => (&hosts::NEEDS_REVIEW, Some("This value is not a known one")),
        _ if after_at_most.0 > before.0 => {
            (&hosts::NEEDS_REVIEW, Some("The default depends on the user, and may be looser"))
        }
        _ if before.0 == after.0 && before != after => {
            (&hosts::NEEDS_REVIEW, Some("Each allows something that the other does not"))
        }
        _ => return,
    };
    let shown = |value: Option<&str>| match value {
        Some(value) => Phrase::default().quote(value),
        None if least == most && least != "unset" => Phrase::new(format!("unset ({least})")),
        None => Phrase::new("unset"),
    };
    let summary = Phrase::default().quote(key).words(": ").then(shown(old)).words(" → ").then(shown(new));
    let mut cause =
        Findings::cause(rule, site, summary, [key, new.unwrap_or_default()]).detailing(note.map(Phrase::new));
    if note.is_none() {
        cause.severity = if new.is_some_and(|new| UNCHECKED.contains(&new)) { Severity::Critical } else { severity };
    }
    findings.causes.push(cause.about(key));
}

/// The step of `order`, and the choice within that step.
fn rank(order: &str, value: &str) -> Option<(usize, usize)> {
    order.split(" < ").enumerate().find_map(|(step, choices)| {
        Some((step, choices.split(", ").position(|names| names.split(" = ").any(|name| name == value))?))
    })
}

/// In JSON and TOML, the text `"true"` is no boolean. In frontmatter, `yes` is one.
pub fn spelling(field: Field<'_>) -> String {
    let value = field.canonical();
    match (field.document.syntax, value.trim().to_ascii_lowercase().as_str()) {
        (Syntax::Yaml, "true" | "yes" | "on" | "1") => "true".to_owned(),
        (Syntax::Yaml, "false" | "no" | "off" | "0") => "false".to_owned(),
        (_, "true" | "false") if field.text().is_some() => format!("\"{value}\""),
        _ => value,
    }
}
