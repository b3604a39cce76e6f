//! The content gate.
