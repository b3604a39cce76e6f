//! Builds real git repositories. The benchmark uses this too.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use tempfile::TempDir;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Executable { executable: String },
    Link { symlink: String },
    Submodule { submodule: String },
    Bytes { bytes: Vec<u8> },
}

/// Paths to write, and with `None` to delete.
pub type Files = BTreeMap<String, Option<Content>>;

pub fn files<P: Into<String>, T: Into<String>>(texts: impl IntoIterator<Item = (P, T)>) -> Files {
    texts.into_iter().map(|(path, text)| (path.into(), Some(Content::Text(text.into())))).collect()
}

/// A command that the developer's own git configuration cannot affect.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "NO_COLOR", "CLICOLOR_FORCE"] {
        command.env_remove(name);
    }
    command
}

pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut command = isolated("git", folder);
    let output =
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub struct Repo(TempDir);

impl Repo {
    pub fn init(options: &[&str]) -> Self {
        let repo = Self(TempDir::new().unwrap());
        repo.git(&[&["init", "--quiet", "--initial-branch=base", "--template="], options].concat());
        repo
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        git(self.path(), arguments)
    }

    /// Commits `files` on top of `parent` as `branch`, with no checkout. A path in quotes is taken as git quotes it.
    pub fn commit(&self, branch: &str, parent: Option<&str>, files: &Files) {
        let mut stream =
            format!("commit refs/heads/{branch}\ncommitter test <test@example.com> 1700000000 +0000\ndata 1\nx\n")
                .into_bytes();
        parent.iter().for_each(|parent| writeln!(stream, "from refs/heads/{parent}^0").unwrap());
        let (deleted, written): (Vec<_>, Vec<_>) = files.iter().partition(|(_, content)| content.is_none());
        for (path, content) in deleted.into_iter().chain(written) {
            let (mode, data) = match content {
                Some(Content::Text(text)) => ("100644", text.as_bytes()),
                Some(Content::Executable { executable }) => ("100755", executable.as_bytes()),
                Some(Content::Bytes { bytes }) => ("100644", &bytes[..]),
                Some(Content::Link { symlink }) => ("120000", symlink.as_bytes()),
                Some(Content::Submodule { submodule }) => {
                    writeln!(stream, "M 160000 {submodule} {path}").unwrap();
                    continue;
                }
                None => {
                    writeln!(stream, "D {path}").unwrap();
                    continue;
                }
            };
            writeln!(stream, "M {mode} inline {path}\ndata {}", data.len()).unwrap();
            stream.extend(data);
            stream.push(b'\n');
        }
        let mut import = isolated("git", self.path())
            .args(["fast-import", "--quiet", "--force"])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        import.stdin.take().unwrap().write_all(&stream).unwrap();
        assert!(import.wait().unwrap().success());
    }
}
