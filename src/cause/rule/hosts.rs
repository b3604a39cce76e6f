//! Rules for what an agent host would newly allow.

use super::{Rule, rules};

rules! {}
