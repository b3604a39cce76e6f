//! YAML, JSON and TOML as one tree type with line numbers, and the text rules around them.

mod frontmatter;
mod glob;
pub mod json;
mod node;
mod recover;
pub mod secrets;
pub mod text;
pub mod toml;
pub mod yaml;

pub use frontmatter::{Envelope, Flaw, FlawKind, Frontmatter};
pub use glob::Glob;
pub use node::{Entry, Line, Node, SyntaxError, Value};
