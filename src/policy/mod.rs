//! The policy gate: what each asset may do on each side, what it gained, and which edit did it.

mod causes;
mod comparison;
mod coverage;
mod declared;
mod effective;
mod gain;
mod origin;
mod provenance;
mod revision;
pub mod rows;
mod site;
mod supply;
pub mod wording;

pub use causes::causes;
pub use comparison::{Compared, Comparison, Difference, Outcome};
pub use coverage::Allowlist;
pub use declared::{Declared, Key};
pub use effective::{Contributor, Policy, Properties, Sources, UploadGovernance};
pub use gain::{Gain, GainKind, gains};
pub use revision::{Resolved, Revision};
pub use supply::{Claim, Fate, Speaker, Value, claims};

/// Normalized list values.
pub type Values = Vec<std::sync::Arc<str>>;
