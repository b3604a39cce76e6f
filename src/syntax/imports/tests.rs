use super::{Import, Language, Relation, find, find_as};

/// The line and the file of each import that one of `files` satisfies.
fn resolved(path: &str, text: &str, files: &[&str]) -> Vec<String> {
    let resolve = |import: Import| {
        let file = import.candidates.into_iter().find(|candidate| files.contains(&candidate.as_str()))?;
        Some(format!("{}:{file}", import.line))
    };
    find(path, text).into_iter().filter_map(resolve).collect()
}

/// Each text, as the script at `path`, with either line end, leads to `file`.
fn all_reach(path: &str, file: &str, texts: &[&str]) {
    for text in texts {
        let found = resolved(path, text, &[file]);
        assert!(!found.is_empty(), "{text}: {:?}", find(path, text));
        assert_eq!(resolved(path, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")), &[file]), found, "{text}");
    }
}

fn none_reach(path: &str, file: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(resolved(path, text, &[file]), [""; 0], "{text}");
    }
}

#[test]
fn javascript_modules_and_paths() {
    let texts = [
        "import x, { y as z } from './lib/x.js'",
        "import './lib/x'",
        "export * from \"../hooks/lib/x.js\"",
        "const { a } = require('./lib/x')",
        "await import(`./lib/x.js`)",
        "require(path.join(__dirname, 'lib', 'x'))",
        "const LIB = path.resolve(__dirname, '..', 'hooks/lib');\nconst x = require(path.join(LIB, 'x.js'))",
        "require(__dirname + '/lib/x')",
        "require(`${__dirname}/lib/x`)",
        "const here = dirname(fileURLToPath(import.meta.url));\nspawn('node', [join(here, 'lib/x.js')])",
        "new Worker(new URL('./lib/x.js', import.meta.url))",
        "require(path.join(findRoot(), 'a', 'hooks', 'lib', 'x.js'))",
        "const root = process.env.ROOT || process.cwd();\nrequire(path.join(root, 'a/hooks/lib/x'))",
        "execSync('node a/hooks/lib/x.js --fast')",
        "const quote = /['`]/; require('./lib/x')",
        "log(`${require('./lib/x').name}`)",
    ];
    all_reach("a/hooks/guard.js", "a/hooks/lib/x.js", &texts);
    all_reach("a/guard.ts", "a/lib/index.ts", &["import a from './lib'", "import a from './lib/index.js'"]);
    let texts =
        ["// require('./x')", "/* import './x' */", "\"require('./x')\"", "import 'x'", "import type { A } from './x'"];
    none_reach("guard.ts", "x.ts", &texts);
}

#[test]
fn python_modules_and_paths() {
    let texts = [
        "import os, lib.x as y",
        "from lib.x import check",
        "from lib import (\n  a,\n  x,\n)",
        "from .lib import x",
        "from ..hooks.lib.x import *",
        "try: import hooks.lib.x\nexcept ImportError: pass",
        "sys.path.insert(0, str(Path(__file__).resolve().parent / 'lib'))\nimport x",
        "HERE = os.path.dirname(os.path.abspath(__file__))\nsys.path.append(os.path.join(HERE, 'lib'))\nfrom x import y",
        "subprocess.run([sys.executable, Path(__file__).parents[1] / 'hooks' / 'lib/x.py'])",
        "subprocess.run(['python3', 'lib/x.py'])",
        "here = Path(__file__).parent\nopen(f'{here}/lib/x.py')",
        "importlib.import_module('lib.x')",
    ];
    all_reach("a/hooks/guard.py", "a/hooks/lib/x.py", &texts);
    all_reach("a/guard.py", "a/lib/__init__.py", &["import lib.x", "from .lib.x import y"]);
    none_reach("guard.py", "x.py", &["# import x", "'''\nimport x\n'''", "raise A from x", "import xs"]);
}

#[test]
fn shell_sources_and_commands() {
    let texts = [
        "source \"$(dirname \"$0\")/lib/x.sh\"",
        ". ${BASH_SOURCE%/*}/lib/x.sh",
        "DIR=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" >/dev/null && pwd)\"\nbash \"$DIR/lib/x.sh\"",
        "readonly ROOT=$(cd -- `dirname $0`/.. && pwd -P)\nif ! \"${ROOT}/hooks/lib/x.sh\"; then exit 2; fi",
        "HERE=$(dirname \"$(readlink -f \"$0\")\")\nLIB=$HERE/lib/x.sh\n. \"$LIB\"",
        "exec \"$CLAUDE_PROJECT_DIR\"/a/hooks/lib/x.sh",
        "sh -e \"${SCRIPT_DIR:-.}/lib/x.sh\"",
        "cd \"$(dirname \"$0\")/lib\"\n./x.sh",
        "out=$(cat | ./lib/x.sh)",
        "source \"$(git rev-parse --show-toplevel)/a/hooks/lib/x.sh\"",
        "grep -f \"$(dirname \"$0\")/lib/x.sh\"",
    ];
    all_reach("a/hooks/guard.sh", "a/hooks/lib/x.sh", &texts);
    all_reach("guard", "x.py", &["#!/usr/bin/env bash\nuv run x.py", "#!/bin/sh\n\"$PYTHON\" x.py"]);
    none_reach(
        "guard.sh",
        "x.sh",
        &["# . ./x.sh", "echo ./x.sh", "cat <<E\n./x.sh\nE", "/x.sh", ". ~/x.sh", ". $HOME/x.sh"],
    );
}

#[test]
fn powershell_and_batch() {
    let texts = [
        ". $PSScriptRoot\\lib\\x.ps1",
        "& \"$PSScriptRoot/lib/x.ps1\" -Fast",
        "if ($a) { . (Join-Path $PSScriptRoot 'lib' 'x.ps1') }",
        "$here = Split-Path -Parent $MyInvocation.MyCommand.Path\nImport-Module \"$($here)\\lib\\x.ps1\"",
        "pwsh -ExecutionPolicy Bypass -File .\\lib\\x.ps1",
    ];
    all_reach("a/guard.ps1", "a/lib/x.ps1", &texts);
    none_reach(
        "guard.ps1",
        "x.ps1",
        &["# . ./x.ps1", "<#\n. ./x.ps1\n#>", "Write-Host ./x.ps1", "$a = @'\n./x.ps1\n'@"],
    );
    let texts =
        ["@call \"%~dp0lib\\x.bat\" 1", "set \"HERE=%~dp0\"\ncall %here%lib\\x.bat", "if exist a call lib\\x.bat"];
    all_reach("a/guard.cmd", "a/lib/x.bat", &texts);
    none_reach("guard.cmd", "x.bat", &["rem call x.bat", ":: call x.bat", "echo call x.bat"]);
}

#[test]
fn an_import_says_how_sure_it_is_and_where_it_leads() {
    let found = find("a/b.py", "import os\nfrom .c import *\nfrom ...d import *");
    let seen: Vec<_> =
        found.iter().map(|it| (it.line, it.specifier.as_str(), it.is_guess, it.candidates.len())).collect();
    assert_eq!(seen, [(1, "os", true, 4), (2, ".c", false, 2), (3, "...d", false, 0)]);
    let relations: Vec<_> = find("a.sh", ". ./b.sh\n./c.sh").iter().map(|import| import.relation).collect();
    assert_eq!(relations, [Relation::Source, Relation::Execution]);
}

#[test]
fn any_text_gives_paths_inside_the_repository() {
    let pieces = "require ( ) ' \" ` ${ } $( / \\ \n . .. ./x.sh é import from + , = a __dirname join $0 %~dp0 <# # dirname Join-Path";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "]).collect();
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..40).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for language in [Language::Batch, Language::JavaScript, Language::PowerShell, Language::Python, Language::Shell]
        {
            for candidate in find_as(language, "a/b", &text).iter().flat_map(|import| &import.candidates) {
                assert!(candidate.split('/').all(|name| !matches!(name, "" | "." | "..")), "{text:?}: {candidate}");
            }
        }
    }
}
