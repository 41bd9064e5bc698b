//! The stable name of each kind of problem. `npcc explain` has a page for every one.

use super::Severity;

macro_rules! codes {
    ($($severity:ident { $($variant:ident = $name:literal,)* })*) => {
        /// A kind of problem. Its name is a promise to scripts and silencing comments, so it never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$variant => Severity::$severity,)*)*
                }
            }
        }
    };
}

codes! {
    Error {
        // Any file.
        Encoding = "encoding",
        Syntax = "syntax",
        TooLarge = "too-large",
        UnknownKey = "unknown-key",
        DuplicateKey = "duplicate-key",
        MissingKey = "missing-key",
        WrongValue = "wrong-value",
        OutOfRange = "out-of-range",
        UnknownName = "unknown-name",
        DuplicateName = "duplicate-name",
        // Evaluating a module.
        Import = "import",
        Exception = "exception",
        EndlessModule = "endless-module",
        NoNpcType = "no-npc-type",
        JsOperator = "js-operator",
        ForeignExpression = "foreign-expression",
        NotFinite = "not-finite",
        InvalidGraph = "invalid-graph",
        MissingLeaf = "missing-leaf",
        RepeatedCall = "repeated-call",
        // Scenes and levels.
        InvalidScene = "invalid-scene",
        InvalidLevel = "invalid-level",
        // Behaviours.
        InvalidIr = "invalid-ir",
        UnknownFact = "unknown-fact",
        UnknownProp = "unknown-prop",
        UnknownRead = "unknown-read",
        UnknownMethod = "unknown-method",
        UnknownAction = "unknown-action",
        UnknownState = "unknown-state",
        NotAMember = "not-a-member",
        Undeclared = "undeclared",
        ReservedProp = "reserved-prop",
        InvalidDeclaration = "invalid-declaration",
        TypeMismatch = "type-mismatch",
        PointEquality = "point-equality",
        RouteAsValue = "route-as-value",
        StraySymbol = "stray-symbol",
        TooDeep = "too-deep",
        MissingArgument = "missing-argument",
        ExtraArgument = "extra-argument",
        NotAFact = "not-a-fact",
        MisplacedMerge = "misplaced-merge",
        TooManyWrites = "too-many-writes",
        IncompleteRule = "incomplete-rule",
        WrongSlot = "wrong-slot",
        InvalidBoss = "invalid-boss",
        GroupScope = "group-scope",
        QueryCycle = "query-cycle",
        FindScope = "find-scope",
        SenseScope = "sense-scope",
        CrossingScope = "crossing-scope",
        NotForThings = "not-for-things",
        TraitConflict = "trait-conflict",
        InvalidTask = "invalid-task",
        UnreachableGoal = "unreachable-goal",
    }
    Warning {
        IgnoredData = "ignored-data",
        FarFromOrigin = "far-from-origin",
        NeverWins = "never-wins",
        SenseOff = "sense-off",
        SpeedCapped = "speed-capped",
        UnguardedRead = "unguarded-read",
        Unused = "unused",
        NoEffect = "no-effect",
        PriorityBelowHold = "priority-below-hold",
        ComputedWait = "computed-wait",
        DriveWithoutGoal = "drive-without-goal",
        NoRays = "no-rays",
        TooManyCandidates = "too-many-candidates",
        NeverAsked = "never-asked",
        RateTooSmall = "rate-too-small",
        RetestedMoment = "retested-moment",
        UnreachableState = "unreachable-state",
        NeverRuns = "never-runs",
        NeverEnds = "never-ends",
        UnmatchedKind = "unmatched-kind",
    }
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name())
    }
}
