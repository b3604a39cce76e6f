//! The manual's tables of files and keys.

use std::fmt::Write;

use super::kinds::lists::List;
use super::table::{Kind, Row};
use super::{pipeline, tables};
use crate::assets::{Format, host_files};

/// Markdown, with a section for each table.
pub fn key_tables() -> String {
    let mut sections: Vec<(&str, Vec<&str>, Vec<String>)> = Vec::new();
    for (pattern, format) in host_files::patterns(false).chain(host_files::patterns(true)) {
        let Some(table) = tables::of(format) else { continue };
        let lines = lines(table.rows, "");
        match sections.iter_mut().find(|(host, _, known)| *host == table.host && *known == lines) {
            Some((_, files, _)) => files.push(pattern),
            None => {
                let files = (format == Format::Skill).then_some("SKILL.md").into_iter().chain([pattern]);
                sections.push((table.host, files.collect(), lines));
            }
        }
    }
    sections.push((
        "An agent's step in CI",
        vec![".github/workflows/*.yml", ".gitlab-ci.yml"],
        lines(pipeline::INPUTS, ""),
    ));
    sections.into_iter().fold(String::new(), |mut page, (host, files, lines)| {
        let _ = write!(
            page,
            "\n## {host}: `{}`\n\n| Key | When absent | Loosens when |\n|---|---|---|\n{}",
            files.join("`, `"),
            lines.concat()
        );
        page
    })
}

fn lines(rows: &'static [Row], above: &str) -> Vec<String> {
    let line = |row: &Row, below: &str, absent: &str, loosens: &str| {
        let (map, members) = row
            .key
            .split_at(row.key.find(".*").filter(|_| !matches!(row.kind, Kind::Custom { .. })).unwrap_or(row.key.len()));
        let whole = |(key, below): (&str, &str)| {
            format!("`{above}{}`", [&[key, members].concat(), below].join(".").trim_matches('.'))
        };
        let keys: Vec<String> =
            map.split('|').flat_map(|key| below.split('|').map(move |below| (key, below))).map(whole).collect();
        format!("| {} | {absent} | {loosens} |\n", keys.join(", "))
    };
    let of = |row: &'static Row| {
        let (absent, loosens) = match &row.kind {
            Kind::Level { order, absent } => {
                (format!("`{}`", absent.replace("..", "` to `")), format!("It rises in `{order}`"))
            }
            Kind::Lists(lists) => {
                let of_list = |&(key, list): &(&str, List)| match list {
                    List::Deny | List::Ask => line(row, key, "Empty", "It covers less"),
                    List::Allow => line(row, key, "Empty", "It covers more"),
                    List::Only => line(row, key, "No limit", "It covers more, or is removed"),
                    List::OnlyAndAllow => line(row, key, "No limit", "It covers more, or is removed; it also approves"),
                };
                return lists.lists.iter().map(of_list).collect();
            }
            Kind::Servers(rows) => {
                let server = format!("{above}{}.*.", row.key.split('|').next().unwrap_or_default());
                let own = line(row, "*", "None", "A server is added, or what starts it changes");
                return [own].into_iter().chain(lines(rows, &server)).collect();
            }
            Kind::Sandboxed { rows, .. } | Kind::Rows(rows) => return lines(rows, above),
            Kind::Inert | Kind::Closed | Kind::Custom { loosens: "", .. } => return Vec::new(),
            Kind::Custom { absent, loosens, .. } => ((*absent).into(), (*loosens).into()),
            Kind::Code => ("None".into(), "It is added or changed".into()),
            Kind::Destination => ("The usual destination".into(), "It is set or changed".into()),
            Kind::Hooks => ("None".into(), "A hook is added or changed, or a guard is weakened".into()),
            Kind::Environment => {
                ("None".into(), "A variable that redirects requests or loads code is set; others warn".into())
            }
            Kind::Review => ("None".into(), "Unknown, so a change warns".into()),
        };
        vec![line(row, "", &absent, &loosens)]
    };
    rows.iter().flat_map(of).collect()
}
