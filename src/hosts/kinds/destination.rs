//! Addresses and ports that take the place of a host's own.

use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::Findings;
use crate::hosts::scope::Pair;

pub fn compare(pair: &Pair<'_>, findings: &mut Findings) {
    let [old, new] = pair.sides().map(|side| side.canonical().map(|it| it.trim_end_matches('/').to_owned()));
    if let Some((address, site)) = new.filter(|new| !new.is_empty() && old.as_ref() != Some(new)).zip(pair.site()) {
        let summary = Phrase::default().quote(&pair.key).words(" sends traffic to ").quote(&address);
        findings.add(&hosts::SETTING_LOOSENED, site, summary, [&pair.key, &address]);
    }
}
