//! The types of Claude Code's other settings. A value of the wrong type can get the whole file skipped.

use crate::hosts::findings::Findings;
use crate::hosts::scope::{Field, Pair};
use crate::syntax::Value;
use crate::syntax::text::listed;

const SWITCHES: &str = "agentPushNotifEnabled alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled \
    autoScrollEnabled awaySummaryEnabled axScreenReader disableAgentView disableAllHooks disableBundledSkills \
    emojiCompletionEnabled enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn \
    fileCheckpointingEnabled includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines \
    prefersReducedMotion promptSuggestionEnabled respectGitignore respondToBashCommands showClearContextOnPlanAccept \
    showThinkingSummaries showTurnDuration skipWebFetchPreflight spinnerTipsEnabled switchModelsOnFlag \
    syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename verbose voiceEnabled \
    wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled";
const COUNTS: &str = "cleanupPeriodDays skillListingMaxDescChars";
const FRACTIONS: &str = "feedbackSurveyRate skillListingBudgetFraction";
const TEXTS: &str = "advisorModel agent apiKeyHelper autoMemoryDirectory autoUpdatesChannel awsAuthRefresh \
    awsCredentialExport defaultShell forceLoginMethod gcpAuthRefresh language minimumVersion model otelHeadersHelper \
    outputStyle plansDirectory prUrlTemplate";
const LISTS_OF_TEXT: &str = "availableModels claudeMdExcludes companyAnnouncements enabledMcpjsonServers";
const MAPS: &str = "enabledPlugins extraKnownMarketplaces fileSuggestion modelOverrides skillOverrides \
    spinnerTipsOverride spinnerVerbs statusLine subagentStatusLine voice worktree";

pub(super) fn check(top: &Pair<'_>, findings: &mut Findings) {
    top.entries().iter().filter(|(_, pair)| !pair.is_same()).for_each(|(_, pair)| findings.expect(pair, is_valid));
}

/// A key that is not known here may have any value.
fn is_valid(field: &Field<'_>) -> bool {
    let is = |keys| listed(keys, field.key);
    match field.node.value {
        Value::Bool(_) if is(SWITCHES) => true,
        Value::Number(number) if is(COUNTS) => number >= 1.0 && number.fract() == 0.0,
        Value::Number(number) if is(FRACTIONS) => (0.0..=1.0).contains(&number),
        Value::Text(_) if is(TEXTS) => true,
        Value::List(_) if is(LISTS_OF_TEXT) => field.items().all(|item| item.text().is_some()),
        Value::Map(_) if is(MAPS) => true,
        _ => ![SWITCHES, COUNTS, FRACTIONS, TEXTS, LISTS_OF_TEXT, MAPS].into_iter().any(is),
    }
}
