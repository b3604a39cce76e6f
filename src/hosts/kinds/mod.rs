//! One comparison for each kind of setting.

pub mod code;
pub mod destination;
pub mod environment;
pub mod hooks;
pub mod level;
pub mod lists;
pub mod review;
pub mod servers;
