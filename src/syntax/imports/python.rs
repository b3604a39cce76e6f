//! Python: relative imports, and the modules that lie beside a script, above it or on a path that it adds.

use super::expression::Code;
use super::place::{Place, normalized};
use super::tokens::Token::{self, Mark, Name, Text};
use super::{Found, Language, Relation};

/// These bound the candidates of one import.
const MAX_SEARCH_PATHS: usize = 8;
const MAX_PACKAGE_DEPTH: usize = 12;
const MAX_MODULE_NAME: usize = 256;

pub(super) fn read(text: &str, found: &mut Found) {
    let mut code = Code::new(Language::Python, text, found);
    let mut modules = Modules { added: Vec::new() };
    let mut at = 0;
    while !code.from(at).is_empty() {
        let starts_statement = matches!(code.before(at), None | Some(Mark(b';' | b':')));
        at += match *code.from(at) {
            [Name(keyword @ ("from" | "import")), ref rest @ ..] if starts_statement => {
                let is_part = |token: &&Token| !matches!(token, Mark(b';' | b':'));
                let statement = &rest[..rest.iter().take_while(is_part).count()];
                modules.statement(keyword, statement, code.offset(at), found);
                1 + statement.len()
            }
            [Name("sys"), Mark(b'.'), Name("path"), Mark(b'.'), Name(method), Mark(b'('), ..] => {
                let argument = at + if method == "insert" { 8 } else { 6 };
                let place = code.path(argument).map(|(place, _)| place);
                modules.added.extend(place.filter(|_| modules.added.len() < MAX_SEARCH_PATHS));
                6
            }
            [Name("import_module" | "__import__"), Mark(b'('), Text(name), Mark(b')' | b','), ..] => {
                modules.import(name, true, code.offset(at), found);
                3
            }
            _ => code.step(at, found),
        };
    }
}

struct Modules {
    /// What the script has put on `sys.path`.
    added: Vec<Place>,
}

impl Modules {
    fn statement(&self, keyword: &str, tokens: &[Token], offset: usize, found: &mut Found) {
        if keyword == "import" {
            return listed(tokens).for_each(|name| self.import(&name, true, offset, found));
        }
        let Some(split) = tokens.iter().position(|token| *token == Name("import")) else { return };
        let module = dotted(&tokens[..split]);
        if module.is_empty() || module.len() > MAX_MODULE_NAME {
            return;
        }
        self.import(&module, true, offset, found);
        // Each name may be a module of that package.
        let separator = if module.ends_with('.') { "" } else { "." };
        for name in listed(&tokens[split + 1..]) {
            self.import(&format!("{module}{separator}{name}"), false, offset, found);
        }
    }

    /// Importing `a.b` also runs the package `a`. Without `is_module`, the last name may be a function's.
    fn import(&self, module: &str, is_module: bool, offset: usize, found: &mut Found) {
        let name = module.trim_start_matches('.');
        let level = module.len() - name.len();
        let roots = match level {
            0 => self.added.iter().cloned().chain([Place::SOMEWHERE]).collect(),
            _ => vec![(0..level).fold(found.file(), |place, _| place.parent())],
        };
        let packages = name.match_indices('.').take(if is_module { MAX_PACKAGE_DEPTH } else { 0 });
        for end in packages.map(|(at, _)| at).chain([name.len()]) {
            let is_whole = end == name.len();
            let path = name[..end].replace('.', "/");
            let places = roots.iter().filter_map(|root| root.clone().join(&path)?.candidates(found.script));
            let files = |stem: String| {
                let module = (is_whole && end > 0).then(|| format!("{stem}.py"));
                normalized(&stem, "__init__.py").into_iter().chain(module)
            };
            let candidates = places.flatten().flat_map(files).collect();
            let is_sure = level > 0 && is_module && is_whole && end > 0;
            found.push(offset, Relation::Import, &module[..level + end], candidates, !is_sure);
        }
    }
}

/// The names of `a.b as c, d`, with or without brackets.
fn listed(tokens: &[Token]) -> impl Iterator<Item = String> {
    let items = tokens.split(|token| *token == Mark(b','));
    items.filter_map(|item| item.split(|token| *token == Name("as")).next()).map(dotted).filter(|name| !name.is_empty())
}

fn dotted(tokens: &[Token]) -> String {
    let parts = tokens.iter().map(|token| match token {
        Name(name) => name,
        Mark(b'.') => ".",
        _ => "",
    });
    parts.collect()
}
