//! Brings the content gate's findings into a review.

use anyhow::Result;

use crate::assets::View;
use crate::cause::Cause;
use crate::guard::Evidence;

/// Adds what the change introduced to the other gates' `causes`. The content gate has no rule yet.
pub(super) fn add(_causes: &mut Vec<Cause>, _views: [View<'_>; 2], _evidence: &Evidence<'_>) -> Result<()> {
    Ok(())
}
