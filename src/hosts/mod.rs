//! The hosts gate: what an agent host would newly allow.
