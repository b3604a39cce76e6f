//! The content gate: what an asset tells an agent to do.
