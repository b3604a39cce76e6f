//! Workflow commands that make GitHub mark the edited lines.

use super::{outline, quote};
use crate::cause::Level;
use crate::review::Report;

/// GitHub shows this many of each level for a step.
const MAX_PER_LEVEL: usize = 10;
/// Under GitHub's 4,096, even where each character takes two UTF-16 units.
const MAX_MESSAGE_CHARS: usize = 2000;

pub fn of(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    let mut left_out = 0;
    for (level, command) in [(Level::Fail, "error"), (Level::Warn, "warning")] {
        let mut causes = report.open_at(level);
        for cause in causes.by_ref().take(MAX_PER_LEVEL) {
            let (path, line) = outline::marked_line(cause, &report.root);
            let file = escaped(&path).replace(':', "%3A").replace(',', "%2C");
            lines.push(format!(
                "::{command} file={file},line={line},title={}::{}",
                cause.rule.id,
                escaped(&outline::sentence(cause))
            ));
        }
        left_out += causes.count();
    }
    lines.extend(
        (left_out > 0)
            .then(|| message("notice", &format!("{left_out} more causes have no annotation; see the job summary"))),
    );
    lines
}

/// A command about no file.
pub fn message(command: &str, text: &str) -> String {
    format!("::{command} title=policygate::{}", escaped(text))
}

/// Line ends are spelt out by then, so only the escape character itself is left.
fn escaped(text: &str) -> String {
    quote::visible(text).chars().take(MAX_MESSAGE_CHARS).collect::<String>().replace('%', "%25")
}
