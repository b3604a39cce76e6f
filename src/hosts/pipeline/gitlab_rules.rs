//! When a GitLab job runs and holds its pipeline, as a condition.

use super::condition::{Condition, MERGE_REQUEST};
use super::gitlab::Pipeline;
use super::variables::Variables;
use crate::hosts::scope::Field;
use crate::syntax::text::listed;

/// Each rule nests the condition one deeper. A longer list is compared as text.
const MAX_RULES: usize = 64;

/// The first rule that matches decides.
pub fn of_rules<'a>(pipeline: &mut Pipeline<'a, '_>, list: Field<'a>, variables: &Variables<'_>) -> Condition {
    let rules = pipeline.items(list);
    if rules.len() > MAX_RULES {
        return Condition::Fact(rules.iter().map(Field::canonical).collect());
    }
    rules.into_iter().rev().fold(Condition::constant(false), |later, rule| {
        let keys = pipeline.merged(&[rule]).into_values().filter_map(|mut values| values.pop());
        let (effects, tests): (Vec<_>, Vec<_>) = keys.partition(|key| listed("when allow_failure", key.key));
        let all = |keys: Vec<Field<'_>>| Condition::All(keys.into_iter().map(|key| of_key(key, variables)).collect());
        let matches = all(tests);
        let decides = Condition::All(vec![matches.clone(), all(effects)]);
        Condition::Any(vec![decides, Condition::All(vec![matches.negated(), later])])
    })
}

/// For a key of a job, of a rule, or of `only` and `except`.
pub fn of_key(field: Field<'_>, variables: &Variables<'_>) -> Condition {
    let any = |each: &dyn Fn(&str) -> Condition| {
        Condition::Any(field.get("paths").unwrap_or(field).items().map(|item| each(&item.canonical())).collect())
    };
    let parts = || {
        field.entries().filter(|part| !part.is_map() || part.key == "changes").map(|part| match part.key {
            "variables" => {
                Condition::Any(part.items().map(|it| Condition::parse(&it.canonical(), variables)).collect())
            }
            _ => of_key(part, variables),
        })
    };
    match field.key {
        "if" => Condition::parse(&field.canonical(), variables),
        "when" => Condition::constant(listed("always on_success delayed", &field.canonical())),
        "allow_failure" => Condition::constant(field.canonical() == "false"),
        "changes" | "exists" => any(&|path| Condition::Fact(format!("{} {path}", field.key))),
        "only" if field.is_map() => Condition::All(parts().collect()),
        "except" if field.is_map() => Condition::Any(parts().collect()).negated(),
        "only" | "refs" => any(&of_ref),
        "except" => any(&of_ref).negated(),
        _ => Condition::constant(true),
    }
}

fn of_ref(name: &str) -> Condition {
    Condition::Fact(match name {
        "merge_requests" => format!("$CI_PIPELINE_SOURCE=='{MERGE_REQUEST}'"),
        "schedules" => "$CI_PIPELINE_SOURCE=='schedule'".to_owned(),
        "tags" => "$CI_COMMIT_TAG".to_owned(),
        _ => format!("ref {name}"),
    })
}
