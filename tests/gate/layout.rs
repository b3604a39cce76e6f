//! Imports run one way.

use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The modules that `crate::a` and `crate::{a, b::c}` name.
fn imported(code: &str) -> Vec<&str> {
    let name = |path| str::split(str::trim(path), |c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let of = |rest| match str::strip_prefix(rest, '{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(name).collect(),
        None => vec![name(rest)],
    };
    code.split("crate::").skip(1).flat_map(of).collect()
}

#[test]
fn each_module_imports_only_from_those_listed_after_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let library = std::fs::read_to_string(src.join("lib.rs")).unwrap();
    let order: Vec<&str> = library.split("[`").skip(1).filter_map(|rest| rest.split('`').next()).collect();
    let mut folders: Vec<_> =
        src.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_dir()).collect();
    folders.sort();
    assert_eq!(folders.len(), order.len(), "src/lib.rs must list every module: {order:?}");
    for (at, module) in order.iter().enumerate() {
        for file in sources(&src.join(module)) {
            let code = std::fs::read_to_string(&file).unwrap();
            let upward: Vec<_> = imported(&code).into_iter().filter(|name| order[..at].contains(name)).collect();
            assert!(upward.is_empty(), "{} imports {upward:?}", file.display());
        }
    }
}
