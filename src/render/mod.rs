//! One small renderer for each format.

pub mod json;
pub mod markdown;
mod outline;
mod quote;
pub mod text;

pub use quote::visible;
