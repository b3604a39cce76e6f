//! Goes through a GitHub workflow's jobs, into local reusable workflows and composite actions.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::files::{ACTION_FILES, Kind, local};
use super::shell::{self, Escape, Options};
use super::step::{Context, Operation, WORKSPACE};
use super::variables::without_blanks;
use super::walk::Walk;
use crate::assets::Format;
use crate::git::path;
use crate::hosts::scope::Field;
use crate::syntax::text::listed;

pub fn walk<'a>(walk: &mut Walk<'a>, workflow: Field<'a>) {
    for job in members(workflow, "jobs") {
        let mut context = Context::new(Format::Workflow, workflow, job);
        context.enter(Some(workflow));
        self::job(walk, context, workflow, job);
    }
}

fn members<'a>(field: Field<'a>, key: &str) -> impl Iterator<Item = Field<'a>> + use<'a> {
    field.get(key).into_iter().flat_map(Field::entries)
}

fn job<'a>(walk: &mut Walk<'a>, mut context: Context<'a>, workflow: Field<'a>, job: Field<'a>) {
    context.permissions = job.get("permissions").or(workflow.get("permissions")).or(context.permissions);
    add_variables(&mut context, workflow, false);
    add_variables(&mut context, job, false);
    add_limits(&mut context, job, &["if", "continue-on-error"]);
    if let Some(environment) = job.get("environment") {
        context.limit(environment, Condition::Fact(environment.get("name").unwrap_or(environment).canonical()));
    }
    add_needs(walk, &mut context, workflow, job);
    let called = job.text_at("uses").and_then(local).and_then(|file| walk.open(Kind::Yaml, &file).first());
    if !walk.spend(1 + context.variables.0.len() + context.limits.len()) {
        return;
    }
    let Some(called) = called else {
        let default = |key| [job, workflow].into_iter().find_map(|it| it.get("defaults")?.get("run")?.get(key));
        // A job that calls another repository's workflow is its own one step.
        let steps = Vec::from_iter(job.get("steps").unwrap_or(job).items());
        return walk.job(|walk| self::steps(walk, &context, &steps, ["shell", "working-directory"].map(default)));
    };
    walk.called.push(&called.path);
    let mut inner = context.clone();
    // A workflow gets inputs from its caller, and no variables.
    inner.variables.0.clear();
    let declared = called.top().get("on").and_then(|on| on.get("workflow_call"));
    add_inputs(&mut inner, &context, declared, job);
    if walk.enter(&mut inner, Some(called.top())).is_some() {
        members(called.top(), "jobs").for_each(|job| self::job(walk, inner.clone(), called.top(), job));
    }
}

fn steps<'a>(walk: &mut Walk<'a>, around: &Context<'a>, steps: &[Field<'a>], defaults: [Option<Field<'a>>; 2]) {
    for (at, &step) in steps.iter().enumerate() {
        if !walk.spend(1 + around.variables.0.len() + around.limits.len() + walk.exported.0.len()) {
            return;
        }
        let mut context = around.clone();
        context.step = step;
        context.variables.0.extend(walk.exported.0.clone());
        add_variables(&mut context, step, true);
        let fails_later = step.get("continue-on-error").is_some()
            && step.text_at("id").is_some_and(|id| walk.spend(steps.len()) && fails_for(id, &steps[at + 1..]));
        add_limits(&mut context, step, if fails_later { &["if"] } else { &["if", "continue-on-error"] });
        if let Some(source) = step.get("uses") {
            action(walk, &context, source);
        }
        if let Some(script) = step.get("run") {
            let [shell, folder] = [step.get("shell").or(defaults[0]), step.get("working-directory").or(defaults[1])]
                .map(|field| field.map(|field| context.variables.in_expressions(&field.canonical())));
            context.folder = context.locate(&folder.unwrap_or_default());
            let (first, options) = (walk.steps.len(), options(shell.as_deref()));
            shell::run(walk, &mut context, &[script], options.unwrap_or_default());
            walk.let_escape(first, options.is_none().then_some(Escape::NeverRuns));
        }
    }
}

fn action<'a>(walk: &mut Walk<'a>, context: &Context<'a>, source: Field<'a>) {
    let (mut uses, first) = (source.canonical(), walk.steps.len());
    if let Some(folder) = local(&uses) {
        let files = ACTION_FILES.map(|name| walk.open(Kind::Yaml, &path::join(&folder, name)));
        let mut inner = context.clone();
        let action = files.into_iter().flatten().next().map(|file| file.top());
        if action.is_some_and(|action| action.text_at("name") == Some("policygate")) {
            // A copy of our own Action, which starts the binary by a path that only the run knows.
            uses += " (policygate)";
        } else if let Some(action) = action
            && walk.enter(&mut inner, Some(action)).is_some()
        {
            add_inputs(&mut inner, context, Some(action), context.step);
            for name in ["github.action_path", "GITHUB_ACTION_PATH"] {
                inner.variables.set(name, &format!("{WORKSPACE}/{folder}"), source, false);
            }
            let listed = action.get("runs").and_then(|runs| runs.get("steps"));
            steps(walk, &inner, &Vec::from_iter(listed.into_iter().flat_map(Field::items)), [None; 2]);
        }
    }
    // A local action in which nothing was found may still be a copy of a tool, which its name tells.
    if walk.steps.len() == first {
        let value = |input: Field<'a>| (input, context.variables.in_expressions(&input.canonical()));
        let inputs = Vec::from_iter(members(context.step, "with").map(value));
        walk.spend(inputs.iter().map(|(_, value)| 1 + value.len() / 16).sum());
        walk.perform(
            Operation { source, step: context.step, words: vec![(uses, source.line)], inputs: Some(inputs) },
            context,
        );
    }
}

/// `None` if the program is no shell.
fn options(shell: Option<&str>) -> Option<Options> {
    // As in `nix develop --command bash {0}`.
    let inner = shell.map(|shell| shell.split_once(" --command ").map_or(shell, |(_, inner)| inner));
    let mut words = inner.unwrap_or("sh").split_whitespace().filter(|word| path::name(word) != "env");
    let program = path::name(words.next()?);
    match shell {
        _ if listed("pwsh powershell cmd", program) || program.starts_with("${{") => {
            Some(Options::default().with(["-e"]))
        }
        None | Some("sh") => Some(Options::default().with(["-e"])),
        Some("bash") => Some(Options::default().with(["-eo", "pipefail"])),
        _ => shell::is_shell(program).then(|| Options::default().with(words)),
    }
}

/// Whether one of the steps fails the job whenever the step `id` has failed.
fn fails_for(id: &str, later: &[Field<'_>]) -> bool {
    let tests = ["=='failure'", "!='success'"].map(|test| format!("steps.{id}.outcome{test}"));
    later.iter().any(|step| {
        let condition = without_blanks(step.text_at("if").unwrap_or_default()).replace("always()&&", "");
        let script = step.text_at("run").unwrap_or_default();
        tests.iter().any(|test| test == condition.trim_matches(['$', '{', '}']))
            && step.get("continue-on-error").is_none()
            && script.matches("exit").count() == 1
            && !script.contains("||")
            && !script.contains("&&")
            && script
                .rsplit(['\n', ';'])
                .find(|last| !last.trim().is_empty())
                .is_some_and(|last| last.trim() == "exit 1")
    })
}

fn add_variables<'a>(context: &mut Context<'a>, owner: Field<'a>, is_own: bool) {
    for variable in members(owner, "env") {
        let value = context.variables.in_expressions(&variable.canonical());
        context.variables.set(variable.key, &value, variable, is_own);
    }
}

/// `declared` has the inputs with their defaults, and `call` their values.
fn add_inputs<'a>(inner: &mut Context<'a>, outer: &Context<'a>, declared: Option<Field<'a>>, call: Field<'a>) {
    inner.variables.0.retain(|name, _| !name.starts_with("inputs."));
    let declared = declared.into_iter().flat_map(|it| members(it, "inputs"));
    let defaults = declared.map(|input| (input.key, input.get("default"), input));
    for (name, value, field) in defaults.chain(members(call, "with").map(|input| (input.key, Some(input), input))) {
        let text = outer.variables.in_expressions(&value.map(|value| value.canonical()).unwrap_or_default());
        inner.variables.set(&format!("inputs.{name}"), &text, value.unwrap_or(field), false);
    }
}

fn add_limits<'a>(context: &mut Context<'a>, owner: Field<'a>, keys: &[&str]) {
    for field in keys.iter().filter_map(|key| owner.get(key)) {
        let condition = Condition::parse(&field.canonical(), &context.variables);
        context.limit(field, if field.key == "if" { condition } else { condition.negated() });
    }
}

/// A job is skipped with any job that it needs, unless its own condition says otherwise.
fn add_needs<'a>(walk: &mut Walk<'a>, context: &mut Context<'a>, workflow: Field<'a>, job: Field<'a>) {
    let (mut pending, mut seen) = (vec![job], BTreeSet::new());
    let count = members(workflow, "jobs").count();
    while let Some(job) = pending.pop() {
        let runs_anyway = job.text_at("if").is_some_and(|it| it.contains("always()") || it.contains("!cancelled()"));
        for need in job.get("needs").filter(|_| !runs_anyway).into_iter().flat_map(Field::items) {
            let name = need.text().filter(|name| seen.insert(*name) && walk.spend(1 + count / 64));
            if let Some(needed) = name.and_then(|name| workflow.get("jobs")?.get(name)) {
                context.limit(need, Condition::Fact(needed.key.to_owned()));
                add_limits(context, needed, &["if"]);
                pending.push(needed);
            }
        }
    }
}
