//! JavaScript and TypeScript: `import`, `export ... from` and `require`.

use super::expression::Code;
use super::place::Place;
use super::tokens::Token::{self, Mark, Name, Text};
use super::{Found, Language, Relation};

const EXTENSIONS: [&str; 9] = ["js", "cjs", "mjs", "ts", "cts", "mts", "tsx", "jsx", "json"];
/// TypeScript names a module by the file that it compiles to.
const COMPILED_FROM: [(&str, &str); 4] = [(".js", ".ts"), (".js", ".tsx"), (".mjs", ".mts"), (".cjs", ".cts")];

pub(super) fn read(text: &str, found: &mut Found) {
    let mut code = Code::new(Language::JavaScript, text, found);
    let mut at = 0;
    while !code.from(at).is_empty() {
        at += match *code.from(at) {
            [Name("require"), Mark(b'.'), Name("resolve"), Mark(b'('), ..] => 4 + load(&code, at + 4, found),
            [Name(name), Mark(b'('), ..] if name == "import" || name.to_ascii_lowercase().ends_with("require") => {
                2 + load(&code, at + 2, found)
            }
            [Name(keyword @ ("import" | "export")), ref clause @ ..] if !is_member(&code, at) => {
                let relation = if keyword == "import" { Relation::Import } else { Relation::Reexport };
                match declared_module(relation, clause) {
                    Some(specifier) => {
                        module(code.offset(at), relation, specifier, Place::Text(specifier.into()), found)
                    }
                    None => drop(code.step(at, found)),
                }
                1
            }
            _ => code.step(at, found),
        };
    }
}

fn is_member(code: &Code, at: usize) -> bool {
    code.before(at) == Some(Mark(b'.')) || code.from(at).get(1) == Some(&Mark(b'.'))
}

/// The module after the bindings. Types are gone by the time that the code runs.
fn declared_module<'a>(relation: Relation, clause: &[Token<'a>]) -> Option<&'a str> {
    let is_binding = |token: &&Token| match token {
        Name(name) => !matches!(*name, "import" | "export"),
        other => matches!(other, Mark(b'{' | b'}' | b',' | b'*')),
    };
    match clause.split_at(clause.iter().take_while(is_binding).count()) {
        ([Name("type"), Name(_) | Mark(b'{' | b'*'), _, ..], _) => None,
        ([], [Text(specifier), ..]) if relation == Relation::Import => Some(specifier),
        ([.., Name("from")], [Text(specifier), ..]) => Some(specifier),
        _ => None,
    }
}

/// Takes in the argument of `require` or `import()`, and gives the tokens used.
fn load(code: &Code, at: usize, found: &mut Found) -> usize {
    let Some((place, length)) = code.path(at) else { return 0 };
    let specifier = code.source(at, length).trim_matches(['\'', '"', '`']);
    module(code.offset(at), Relation::Import, specifier, place, found);
    length
}

fn module(offset: usize, relation: Relation, specifier: &str, place: Place, found: &mut Found) {
    let place = match place {
        Place::Text(_) if place.is_explicitly_relative() => {
            found.folder().join(place.text().split(['?', '#']).next().unwrap_or_default())
        }
        Place::Text(_) => None,
        place => Some(place).filter(|place| *place != Place::SOMEWHERE),
    };
    let Some(place) = place else { return };
    let paths = place.candidates(found.script).unwrap_or_default();
    let candidates = paths.iter().flat_map(|path| spellings(path)).collect();
    found.push(offset, relation, specifier, candidates, matches!(place, Place::Below(_)));
}

fn spellings(path: &str) -> Vec<String> {
    let mut all = vec![path.to_owned()];
    if path.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension)) {
        all.extend(
            COMPILED_FROM.iter().filter_map(|(built, source)| Some([path.strip_suffix(built)?, source].concat())),
        );
    } else {
        let index = [path, if path.is_empty() { "index" } else { "/index" }].concat();
        let stems = [path, &index].into_iter().filter(|stem| !stem.is_empty());
        all.extend(stems.flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}"))));
    }
    all
}
