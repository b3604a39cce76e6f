//! One small renderer for each format.

pub mod annotations;
pub mod audit;
pub mod code_quality;
pub mod explain;
pub mod inventory;
pub mod json;
pub mod log;
pub mod markdown;
pub mod mermaid;
mod outline;
mod page;
mod quote;
pub mod rule;
pub mod sarif;
pub mod scan;
mod surfaces;
pub mod text;
pub mod vet;

pub use outline::title;
pub use page::Page;
pub use quote::visible;
