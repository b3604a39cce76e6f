//! YAML, JSON and TOML as one tree type with line numbers; Markdown and shell; and the text rules around them.

mod frontmatter;
mod glob;
pub mod imports;
pub mod json;
pub mod markdown;
mod node;
pub mod recover;
pub mod secrets;
pub mod shell;
pub mod text;
pub mod toml;
pub mod yaml;

pub use frontmatter::{Envelope, Flaw, FlawKind, Frontmatter, Parts};
pub use glob::Glob;
pub use node::{Entry, Line, Node, SyntaxError, Value};
