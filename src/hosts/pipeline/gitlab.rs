//! Goes through a GitLab pipeline's jobs, after `include`, `extends`, `<<`, `!reference` and `default`.

use std::collections::{BTreeMap, BTreeSet};

use super::files::Kind;
use super::gitlab_rules;
use super::shell::{self, Escape, Options};
use super::step::{Context, MAX_NESTING};
use super::walk::Walk;
use crate::assets::Format;
use crate::hosts::scope::Field;
use crate::syntax::imports::normalized;
use crate::syntax::text::listed;

const NO_JOBS: &str = "after_script before_script cache default image include services spec stages variables workflow";

/// A map with all that it inherits. Of the values of a key, the last wins.
type Merged<'a> = BTreeMap<&'a str, Vec<Field<'a>>>;

pub struct Pipeline<'a, 'w> {
    walk: &'w mut Walk<'a>,
    top: Merged<'a>,
    /// The `rules` under which a file is included, by its path.
    included: BTreeMap<&'a str, Vec<Field<'a>>>,
}

pub fn walk<'a>(walk: &mut Walk<'a>, root: Field<'a>) {
    let (mut pending, mut seen) = (vec![(root, false)], BTreeSet::from([&root.document.path]));
    while let Some((top, is_child)) = pending.pop() {
        let first = walk.steps.len();
        let mut pipeline = Pipeline { walk, top: Merged::new(), included: BTreeMap::new() };
        pipeline.include(top, Vec::new(), 0);
        let names = Vec::from_iter(pipeline.top.keys().copied());
        for name in names.into_iter().filter(|name| !name.starts_with('.') && !listed(NO_JOBS, name)) {
            let children = pipeline.job(root, name).into_iter();
            pending.extend(children.filter(|child| seen.insert(&child.document.path)).map(|child| (child, true)));
        }
        // The job that starts a child pipeline need not wait for it.
        walk.let_escape(first, is_child.then_some(Escape::StatusDropped));
    }
}

fn last<'a>(map: &Merged<'a>, key: &str) -> Option<Field<'a>> {
    map.get(key)?.last().copied().filter(|field| !field.is_null())
}

impl<'a> Pipeline<'a, '_> {
    fn include(&mut self, top: Field<'a>, rules: Vec<Field<'a>>, depth: usize) {
        if depth > MAX_NESTING || self.included.contains_key(&*top.document.path) {
            return;
        }
        self.included.insert(&top.document.path, rules.clone());
        for (item, file) in self.local_files(top) {
            self.include(file, rules.iter().copied().chain(item.get("rules")).collect(), depth + 1);
        }
        top.entries().for_each(|entry| self.top.entry(entry.key).or_default().push(entry));
    }

    /// Each item of the `include` of `owner`, with the files of this repository that it names.
    fn local_files(&self, owner: Field<'a>) -> Vec<(Field<'a>, Field<'a>)> {
        let files = |item: Field<'a>| {
            let path = normalized("", item.get("local").unwrap_or(item).text().filter(|path| !path.contains("://"))?)?;
            Some(self.walk.open(Kind::Yaml, &path).iter().map(move |file| (item, file.top())))
        };
        owner.get("include").into_iter().flat_map(Field::items).filter_map(files).flatten().collect()
    }

    /// The maps laid over each other, each after those that it takes in.
    pub fn merged(&mut self, maps: &[Field<'a>]) -> Merged<'a> {
        let mut merged = Merged::new();
        maps.iter().for_each(|map| self.merge(*map, &mut merged, &mut Vec::new()));
        merged
    }

    /// `open` are the maps that led here.
    fn merge(&mut self, map: Field<'a>, merged: &mut Merged<'a>, open: &mut Vec<Field<'a>>) {
        let is_a_loop = open.iter().any(|above| std::ptr::eq(above.node, map.node));
        if is_a_loop || open.len() > MAX_NESTING || !self.walk.spend(4 + map.entries().count()) {
            return;
        }
        let anchors = Vec::from_iter(map.get("<<").into_iter().flat_map(Field::items));
        let names = map.get("extends").into_iter().flat_map(Field::items).filter_map(|name| name.text());
        let mut parents = Vec::from_iter(names.filter_map(|name| self.top.get(name)).flatten().copied());
        parents.extend(anchors.into_iter().rev().chain(self.referred_to(map, open).into_iter().flatten()));
        open.push(map);
        parents.into_iter().for_each(|parent| self.merge(parent, merged, open));
        open.pop();
        map.entries().filter(|entry| entry.key != "<<").for_each(|it| merged.entry(it.key).or_default().push(it));
    }

    /// The values that `!reference [name, key]` stands for. The parser drops tags, so it is known by its shape.
    fn referred_to(&mut self, list: Field<'a>, open: &mut Vec<Field<'a>>) -> Option<Vec<Field<'a>>> {
        let mut path = list.is_list().then(|| list.items())?;
        let mut values = self.top.get(path.next()?.text()?)?.clone();
        let mut is_a_path = false;
        for key in path {
            let mut merged = Merged::new();
            open.push(list);
            values.into_iter().for_each(|map| self.merge(map, &mut merged, open));
            open.pop();
            (values, is_a_path) = (merged.remove(key.text()?)?, true);
        }
        (is_a_path || list.items().all(|name| name.canonical().starts_with('.'))).then_some(values)
    }

    /// The items of a list, with references followed and inner lists spliced in.
    pub fn items(&mut self, list: Field<'a>) -> Vec<Field<'a>> {
        let (mut items, mut pending) = (Vec::new(), vec![(list, 0)]);
        while let Some((field, depth)) = pending.pop().filter(|_| self.walk.spend(1)) {
            match self.referred_to(field, &mut Vec::new()) {
                _ if depth > MAX_NESTING => {}
                Some(values) => pending.extend(values.last().map(|value| (*value, depth + 1))),
                None if field.is_list() => {
                    pending.extend(Vec::from_iter(field.items()).into_iter().rev().map(|item| (item, depth + 1)));
                }
                None => items.push(field),
            }
        }
        items
    }

    fn merged_at(&mut self, key: &str) -> Merged<'a> {
        self.merged(&self.top.get(key).cloned().unwrap_or_default())
    }

    /// Returns the child pipelines that it starts.
    fn job(&mut self, root: Field<'a>, name: &str) -> Vec<Field<'a>> {
        let Some(field) = last(&self.top, name) else { return Vec::new() };
        let [job, defaults, workflow] = [name, "default", "workflow"].map(|key| self.merged_at(key));
        let inherits = |kind: &str, name: &str| {
            let choice = last(&job, "inherit").and_then(|inherit| inherit.get(kind));
            choice.is_none_or(|choice| choice.is_true() || choice.items().any(|item| item.text() == Some(name)))
        };
        let mut context = Context::new(Format::GitLabPipeline, root, field);
        let mut variables = self.merged_at("variables");
        variables.retain(|name, _| inherits("variables", name));
        let [own_rules, shared_rules] = [&job, &workflow].map(|owner| last(owner, "rules"));
        variables.extend(self.set_by(shared_rules));
        variables.extend(self.merged(job.get("variables").map_or(&[], Vec::as_slice)));
        variables.extend(self.set_by(own_rules));
        self.add_variables(&variables, &mut context);
        let included = self.top.get(name).and_then(|all| self.included.get(&*all.first()?.document.path)).cloned();
        for rules in included.into_iter().flatten().chain(shared_rules).chain(own_rules) {
            let condition = gitlab_rules::of_rules(self, rules, &context.variables);
            context.limit(rules, condition);
        }
        for field in ["only", "except", "when", "allow_failure"].into_iter().filter_map(|key| last(&job, key)) {
            context.limit(field, gitlab_rules::of_key(field, &context.variables));
        }
        let [before, main, after] = ["before_script", "script", "after_script"].map(|key| {
            let default = || last(&defaults, key).or(last(&self.top, key)).filter(|_| inherits("default", key));
            let script = last(&job, key).or_else(|| default().filter(|_| key != "script"));
            script.map(|script| self.items(script)).unwrap_or_default()
        });
        self.walk.job(|walk| {
            let options = Options::default().with(["-eo", "pipefail"]);
            shell::run(walk, &mut context.clone(), &[before, main].concat(), options);
            let first = walk.steps.len();
            shell::run(walk, &mut context, &after, options);
            walk.let_escape(first, [Escape::StatusDropped]);
        });
        last(&job, "trigger").into_iter().flat_map(|trigger| self.local_files(trigger)).map(|(_, file)| file).collect()
    }

    /// The variables that any of the rules may set.
    fn set_by(&mut self, rules: Option<Field<'a>>) -> Merged<'a> {
        let rules = rules.map(|rules| self.items(rules)).unwrap_or_default();
        self.merged(&Vec::from_iter(rules.into_iter().filter_map(|rule| rule.get("variables"))))
    }

    fn add_variables(&mut self, variables: &Merged<'a>, context: &mut Context<'a>) {
        for field in variables.keys().filter_map(|name| last(variables, name)) {
            let value = self.items(field.get("value").unwrap_or(field)).pop().filter(|value| !value.is_map());
            context.variables.set(field.key, &value.map(|it| it.canonical()).unwrap_or_default(), field, false);
        }
        // They may name each other in any order.
        for (name, variable) in context.variables.0.clone() {
            let value = context.variables.in_shell(&context.variables.in_shell(&variable.value));
            if self.walk.spend(value.len() / 16) {
                context.variables.set(&name, &value, variable.field, false);
            }
        }
    }
}
