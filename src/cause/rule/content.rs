//! Rules for what an asset tells an agent to do.

use super::{Rule, rules};

rules! {}
