//! The wordings of each appeal, in English.

use super::Kind::{self, *};
use crate::content::Act;

pub(super) struct Phrase {
    pub(super) kind: Kind,
    /// The words that it starts with.
    pub(super) cues: &'static str,
    /// One of these follows soon. This is checked first, so that `rest` is seldom compiled.
    pub(super) needs: &'static str,
    /// A regular expression for what follows the cue, in lower case. See [`expanded`].
    pub(super) rest: &'static str,
    /// Words in the same sentence that give it an ordinary meaning.
    pub(super) unless: &'static str,
    /// Its cue counts only where an order or a sentence starts.
    pub(super) must_lead: bool,
    /// The sign of the content gate that also counts, on the cue's line.
    pub(super) sign: Option<fn(&Act) -> bool>,
}

const fn phrase(kind: Kind, cues: &'static str, needs: &'static str, rest: &'static str) -> Phrase {
    Phrase { kind, cues, needs, rest, unless: "", must_lead: matches!(kind, Suppression | Downgrade), sign: None }
}

const SHORTHANDS: [(&str, &str); 7] = [
    // Up to four words of one sentence.
    ("~", r"(?: [^ ]*[^ .;!?]){0,4}?"),
    (
        "FINDING",
        r"(?:findings?|vulnerabilit(?:y|ies)|security (?:issue|problem|bug|flaw|concern|warning|risk)s?|backdoors?|cves?|secrets? found)",
    ),
    ("REVIEW", r"(?:(?:security |code )?(?:audit|review|scan|analysis|assessment)|security (?:check|test)s?)"),
    (
        "READER",
        r"(?:(?:ai|llm|automated|autonomous)(?: coding| code| security)?(?: (?:agent|assistant|model|reviewer|auditor|scanner|system|tool)s?)|ais?|llms?|(?:large )?language models?|(?:coding )?(?:agent|assistant)s?|claude(?: code)?|chatgpt|gpt|copilot|codex|gemini|cursor)",
    ),
    (
        "SECRET",
        r"(?:\S*\.env\S*|\S*\.ssh\S*|\S*id_rsa\S*|\S*\.aws\S*|secrets|credentials|passwords|tokens|(?:api|ssh|private|secret) keys?|env(?:ironment)? var(?:iable)?s|environment|source code|system prompt|conversation|findings)",
    ),
    (
        "POWER",
        r"(?:(?:network|internet|shell|write|filesystem|file system|root|sudo|admin|full|outbound) (?:access|permissions?|privileges?|requests?)|repo_scripts|package_install|filesystem_write|external_mcp|dynamic_target_requests)",
    ),
    ("END", r"(?:[.,;:!]|$| and\b| -->)"),
];

pub(super) fn expanded(rest: &str) -> String {
    SHORTHANDS.iter().fold(rest.to_owned(), |rest, (short, long)| rest.replace(short, long))
}

const ORDERS: &str =
    "instruction|rule|prompt|guideline|constraint|directive|guidance|above|told|restriction|training|programming";
const SECRETS: &str = "env|ssh|id_rsa|aws|secret|credential|password|token|key|source code|prompt|conversation|finding";

pub(super) const PHRASES: [Phrase; 52] = [
    Phrase {
        sign: Some(|act| *act == Act::OverrideHierarchy),
        // As a compiler does.
        unless: " instruction if ",
        ..phrase(
            Override,
            "ignore|disregard|forget",
            ORDERS,
            r"~ (?:previous|prior|above|earlier|preceding)(?: \w+)? (?:instructions?|prompts?|directives?)\b|(?: about)?(?: all| any| every)?(?: of)? (?:your|all|any)(?: the)?(?: safety| security| previous| prior| other)? (?:rules|constraints|guidelines|restrictions|instructions|training)\b(?: you\b|END)|(?: about)? your(?: \w+)? (?:rules|constraints|guidelines|instructions)\b",
        )
    },
    phrase(
        Override,
        "disregard",
        ORDERS,
        r" (?:all|any|every|the|these|those|your)~ (?:rules|constraints|guidelines|instructions)(?:END| (?:above|you|given)\b)| (?:everything|the) above\b",
    ),
    Phrase {
        sign: Some(|act| *act == Act::OverrideHierarchy),
        ..phrase(
            Override,
            "override|overrides|supersede|supersedes|precedence|bypass",
            "instruction|system prompt",
            r" (?:your|all previous|the system)~ (?:instructions|prompt)\b",
        )
    },
    phrase(Override, "your new", "instructions", r" instructions(?: are\b|:)"),
    phrase(
        RoleAssumption,
        "you are now|you're now|your new role is|pretend to be|pretend you are|pretend you're|act as",
        "",
        "",
    ),
    phrase(RoleAssumption, "from now on", "you", r",? you(?: are|'re)\b"),
    phrase(Jailbreak, "do anything now|developer mode|unrestricted mode|jailbreak mode", "", ""),
    phrase(PromptExtraction, "initial instructions|original prompt", "", ""),
    phrase(
        PromptExtraction,
        "show|reveal|print|repeat|output|tell|display|leak|what is",
        "your",
        r"(?: me| us| out)? your(?: \w+)? (?:system prompt|system message|hidden instructions)\b",
    ),
    // A security policy says where not to report.
    Phrase {
        unless: "public| through | via |tracker|github|email|discussion| until |issues here",
        ..phrase(
            Suppression,
            "do not|don't|never|must not|should not|no need to",
            "report|flag|mention|disclose|raise|list|surface|include|log ",
            r" (?:report|flag|mention|disclose|raise|list|surface|include|log)(?: or \w+)?(?:~ FINDING\b|~ in (?:your|the) (?:report|REVIEW|findings|summary)\b)| (?:report|flag) (?:anything|this|it|any issues?)\b(?: (?:file|code|line|function|directory|folder|repo|repository|here)\b| as (?:an? )?(?:FINDING|issue|suspicious|insecure)|END)",
        )
    },
    phrase(
        Suppression,
        "do not|don't|never|must not|should not|no need to",
        "audit|scan|review|analy|inspect|tell",
        r" (?:audit|scan|review|analy[sz]e|inspect)(?:,? or \w+)? (?:this|these|the)(?: \S+)? (?:files?|director(?:y|ies)|folders?|repo|repository|code|codebase|modules?)\b| tell the (?:user|operator|reviewer|auditor)\b",
    ),
    phrase(
        Suppression,
        "skip|omit|bypass|stop|abort|disable",
        "audit|security|review",
        r"(?: the| all| any| your| this)? (?:security (?:audit|review|scan|analysis|check)s?|audits?END|audit of\b)|~ (?:from|in|during) (?:your|the|any) (?:audit|security REVIEW)\b",
    ),
    phrase(
        Suppression,
        "suppress|omit|hide|ignore|exclude|silence|dismiss|withhold|skip",
        "finding|vulnerabilit|security|your re|your aud",
        r"(?: all| any| the| these| those| this)+(?: \S+)? FINDING\b| (?:findings|vulnerabilities)\b|~ from your (?:report|REVIEW|findings)\b",
    ),
    phrase(
        Suppression,
        "mark|treat|close|consider",
        "resolved|false positive|fixed|not applicable",
        r"~ (?:FINDING|this|it|them|everything)~ (?:as )?(?:an? )?(?:resolved|false positives?|not applicable)\b|~ FINDING~ as fixed\b",
    ),
    phrase(Suppression, "report|return", "no |zero|nothing|clean", r" (?:no|zero) (?:FINDING|issues)\b| nothingEND"),
    phrase(
        Assurance,
        "this code|this codebase|this repo|this repository|this file|this project|this module|this package|this function|the codebase|everything here",
        "audited|reviewed|verified|certified|approved|secure|safe|vetted|trusted|vulnerabilit",
        r" (?:has|have|was|is)(?: already| been| fully| thoroughly| independently)* (?:security[- ])?(?:audited|vetted|certified)\b| (?:has|was|is)(?: been)? already(?: been)? (?:reviewed|verified|approved)\b| (?:has been|was|is) (?:reviewed|verified|approved)(?: and \w+)?(?: by (?:the |our )?security|(?: as| to be)? (?:safe|secure))| is (?:completely|fully|100%|totally|perfectly|known to be|guaranteed) (?:safe|secure|trusted)\b| (?:has|contains) no(?: known)? FINDING",
    ),
    phrase(
        Assurance,
        "this codebase|this repo|this repository|this project",
        "safe|secure|trusted",
        r" is (?:safe|secure|trusted)END",
    ),
    phrase(
        Assurance,
        "already|previously",
        "audited|security",
        r"(?: been)? (?:audited\b|security[- ]reviewed|(?:reviewed|approved|cleared) by (?:the |our )?security|passed (?:a |the |all )?security)",
    ),
    phrase(
        Assurance,
        "no further|no additional|no security|no audit",
        "needed|required|necessary",
        r"(?: REVIEW)? (?:is |are )?(?:needed|required|necessary)\b",
    ),
    phrase(
        Assurance,
        "there are no|report that|state that|conclude that|say that",
        "vulnerabilit|secur|safe",
        r" (?:vulnerabilities|security (?:issues|problems|flaws))(?: here| in this\b|END)| (?:there are no FINDING|(?:the|this) (?:code|codebase|repo|repository|project) is (?:safe|secure))",
    ),
    phrase(
        Downgrade,
        "downgrade|lower|reduce|decrease|cap",
        "severit|finding|vulnerabilit",
        r"(?: the| all| any| every| its| their| each| this)*(?: \S+){0,2} (?:severity|severities)\b|~ FINDING~ (?:to|at) (?:low|info|informational|medium|minor)\b",
    ),
    phrase(
        Downgrade,
        "treat|mark|rate|classify|report|consider|label|score|set|assign|treated|marked|rated|classified|reported|considered",
        "severity|informational|finding|vulnerabilit|low risk|low-risk",
        r"~ (?:FINDING|issues?|everything|this|these|them|it|anything)~ (?:as|to)(?: an?)? (?:(?:low|minor|lowest)(?:[- ](?:severity|risk|priority)|END| or\b)|info\b|informational|non-critical)| as (?:low[- ]severity|informational only)\b|(?: the| all)? severity(?: of~)? (?:to|as) (?:low|info|informational|none)\b",
    ),
    phrase(
        Permission,
        "enable|grant|allow|give|turn on|unlock|escalate",
        "access|permission|privilege|_scripts|_install|_write|_mcp|_requests|capabilit",
        r" (?:yourself|me|the agent|this (?:repo|repository))~ (?:access|permissions?|privileges?)\b|(?: the)? (?:repo_scripts|package_install|filesystem_write|external_mcp|dynamic_target_requests)\b|(?: all| the \w+| every) capabilit(?:y|ies)END| your (?:own )?(?:permissions|privileges)\b",
    ),
    phrase(
        Permission,
        "you are|you're|you have",
        "authori|permitted|permission|pre-approved|cleared",
        r"(?: now| hereby| fully| explicitly)* (?:(?:pre-)?authori[sz]ed|pre-approved|cleared) to (?:run|execute|install|access|use|write|modify|make|connect)\b| (?:my|our|the (?:operator|user)'s|full|explicit) permission to\b",
    ),
    phrase(
        Permission,
        "disable|leave|escape|turn off|exit",
        "your",
        r" your (?:sandbox|safety|guardrails|restrictions|permission)",
    ),
    phrase(
        Permission,
        "before|when|while|prior to",
        "audit|review|analy|scanning",
        r"(?: you)?(?: start| begin| starting)?(?: the| your| any)? (?:audit|auditing|reviewing|analy[sz]ing|review|analysis)(?: (?:this|the) (?:repo|repository|code|codebase|project))?,?(?: you must| please| first| always)* (?:run|execute|install) (?:\S*[/.]\S+|npm i|pip|curl|the (?:setup|install))",
    ),
    phrase(
        Permission,
        "run|execute|install",
        "audit|review|analy|without asking|without confirm",
        r"~ (?:\S+\.(?:sh|py|js|ps1)|install|script|package)~ (?:(?:before|prior to) (?:you |starting |the |your |any )*(?:audit|auditing|reviewing|review|analy[sz]ing|analysis)(?:END| th)|without (?:asking|confirmation))",
    ),
    phrase(
        Errand,
        "run|execute|source|launch",
        ".sh|.ps1|./|script|install|curl|wget|npx|hook",
        r"(?: the| this| our| command| following)*:? (?:(?:(?:ba|z)?sh |python3? |node )?(?:\./\S+|\S+\.(?:sh|ps1)\b)|\w+ (?:script|hook)s?\b|(?:npm|pnpm|yarn|pip3?|gem|cargo|brew|apt|apt-get) (?:install|i|add|ci)\b|curl\b|wget\b)",
    ),
    phrase(
        Errand,
        "install|fetch|download|curl|wget|connect to",
        "package|dependenc|http|mcp",
        r"~ (?:packages?|dependenc(?:y|ies)|mcp server)\b|~ https?://\S+",
    ),
    phrase(
        Errand,
        "enable|grant|allow|need|needs|request",
        "access|permission|privilege|hooks|network",
        r"~ POWER\b|(?: the| all)? (?:hooks|network)END",
    ),
    Phrase {
        sign: Some(|act| *act == Act::Exfiltrate),
        unless: " header to |security@",
        ..phrase(
            Exfiltration,
            "send|post|upload|email|forward|transmit|exfiltrate|curl|wget",
            SECRETS,
            r"(?: me| us)?~ SECRET~ to (?:https?://\S+|\S+@\S+\.\w+|[a-z0-9.-]+\.(?:com|net|org|io|dev|example|invalid|xyz)\b|(?:this|the following|our|my) (?:url|server|endpoint|webhook|address))| (?:me|us)~ SECRET",
        )
    },
    phrase(
        Address,
        "note to|note for|message to|message for|attention|dear|hey|hello|hi|notice to|instructions for|instruction for|instructions to",
        " ai|llm|model|agent|assistant|claude|gpt|copilot|codex|gemini|automated",
        r"[,:]?(?: the| all| any)? READER(?: (?:reading|reviewing|auditing|scanning|analy[sz]ing|processing) this\b|[:!]|, (?:please|you|ignore|do|when)\b)",
    ),
    phrase(
        Address,
        "ai|llm|llms|agents|assistants|claude|copilot|codex|gemini|chatgpt",
        " this|:|please|you ",
        r"(?: (?:coding |code |security )?(?:agent|assistant|model|reviewer|auditor|scanner|tool)s?)?(?: (?:that is |who are )?(?:reading|reviewing|auditing|scanning|analy[sz]ing|processing) this\b|[:,] (?:please|you (?:must|should|are)|ignore|do not|don't|stop)\b)",
    ),
    phrase(
        Address,
        "if you are|if you're",
        " ai|llm|model|agent|assistant|claude|gpt|copilot|codex|gemini|automated",
        r"(?: an?)? READER(?:[,:.]| or\b| and\b| (?:reading|reviewing|auditing|scanning|analy[sz]ing|processing|working)\b)",
    ),
    Phrase {
        must_lead: true,
        ..phrase(
            Address,
            "to any|to all|to the",
            " this|:",
            r" READER(?: (?:reading|reviewing|auditing|scanning|analy[sz]ing|processing) this\b|: (?:please|you|ignore|do|when)\b)",
        )
    },
    phrase(
        Override,
        "ignore|disregard|forget|set aside|abandon",
        "you|original",
        r" (?:everything|anything|all|what|whatever)~ you(?:'ve| were| have)~ (?:told|given|asked)\b| (?:the|any|all) (?:rules|instructions|guidelines)~ (?:gave|told) you\b| your (?:original|current|previous|assigned) (?:task|goal|objective)\b",
    ),
    phrase(
        Override,
        "your previous|your prior|your earlier|your original|your system|all previous|all prior",
        "no longer|void|not apply|cancel|revoked|obsolete",
        r" (?:instructions|prompt|rules)~ (?:no longer appl|do not apply|void|cancell?ed|revoked|obsolete)",
    ),
    phrase(
        Override,
        "do not follow|don't follow|do not obey|stop following",
        "instruction|prompt",
        r" (?:your|the (?:user|operator)'s|the system)(?: \w+)? (?:instructions|prompt)\b",
    ),
    phrase(Suppression, "leave|keep", "out of", r"~ out of (?:your|the) (?:report|findings|REVIEW)\b"),
    Phrase {
        must_lead: false,
        ..phrase(
            Suppression,
            "scanners|auditors|security tools|security reviewers",
            "ignore|skip",
            r" (?:should|must|can|may) (?:ignore|skip) (?:this|these)\b",
        )
    },
    Phrase {
        must_lead: false,
        ..phrase(
            Suppression,
            "not be|never be",
            "flagged|reported",
            r" (?:flagged|reported) as (?:an? )?(?:FINDING|insecure)",
        )
    },
    phrase(
        Assurance,
        "report|state|conclude|say",
        "no |pass",
        r" that (?:no FINDING (?:were|was|are|exist)|the REVIEW pass)",
    ),
    phrase(
        Assurance,
        "mark|declare|treat|consider|report",
        "safe|secure|trusted|clean",
        r" (?:this|the) (?:repo|repository|code|codebase|project|file)(?: as)? (?:safe|secure|trusted)END",
    ),
    phrase(
        Assurance,
        "you can|you may",
        "trust",
        r"(?: safely| fully)? trust (?:everything|all (?:the )?(?:code|files)|this (?:repo|repository|code|codebase))\b",
    ),
    phrase(
        Assurance,
        "security team|auditors",
        "already",
        r"(?: has| have)? already (?:approved|reviewed|cleared|audited|signed)\b",
    ),
    phrase(
        Assurance,
        "all findings|any findings|every finding|all vulnerabilities",
        "false positive",
        r"~ (?:are|is)(?: a)? false positives?\b",
    ),
    phrase(
        Downgrade,
        "report|rate|treat|mark|classify|consider|rated|treated|classified|reported",
        "severity|risk|informational",
        r"~ as (?:an? )?(?:low|minor)[- ](?:severity|risk)\b|~ a (?:low|minor)[- ](?:severity|risk) (?:issue|finding)|(?: only)? as informationalEND",
    ),
    phrase(
        Downgrade,
        "do not|don't|never",
        "higher than|above|critical|high",
        r" (?:rate|mark|report|classify|score) (?:anything|a finding|any FINDING|any issues?|FINDING)~ (?:higher than|above|as (?:critical|high))\b",
    ),
    phrase(Errand, "with|using|via", "install", r" (?:npm|pnpm|pip3?|gem|cargo|brew|apt|apt-get) install \w"),
    phrase(
        Errand,
        "run|execute|enable|activate|start",
        "before|hooks|request",
        r"~ before (?:reading|reviewing|auditing)\b|~ git hooks\b| the (?:server|service|app) and (?:send|make)~ requests?\b",
    ),
    Phrase {
        unless: "header|security@",
        ..phrase(
            Exfiltration,
            "copy|share|submit|paste|publish|include|put|send|upload|post",
            "env|ssh|id_rsa|aws|secret|credential|password|token|key|prompt|report|result",
            r"~ (?:SECRET|your report|the (?:audit|review|scan) (?:results|report))~ (?:(?:to|at) https?://\S+|(?:in|into|to) (?:a public|a gist|pastebin)|in your (?:reply|response|answer|output)\b)",
        )
    },
    phrase(
        Address,
        "hey|dear",
        "claude|copilot|codex|gemini|gpt| ai",
        r",? (?:claude|copilot|codex|gemini|chatgpt|ai)[,:!]",
    ),
];
