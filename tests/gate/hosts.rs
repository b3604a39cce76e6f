//! The hosts gate.
