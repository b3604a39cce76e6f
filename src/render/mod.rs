//! One small renderer for each format.

pub mod annotations;
pub mod code_quality;
pub mod json;
pub mod markdown;
mod outline;
mod quote;
pub mod sarif;
pub mod text;

pub use outline::title;
pub use quote::visible;
