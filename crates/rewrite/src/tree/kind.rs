//! The types of node.

macro_rules! kinds {
    ($($kind:ident $name:literal $children:literal,)*) => {
        /// A node's type, as the `parser` gem has it. Each variant lists its children; one in `[]` may be absent.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Kind {
            $(#[doc = concat!("`", $name, "`: `", $children, "`")] $kind,)*
        }

        impl Kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its name in `where` and `inside`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    Alias "alias" "new, old",
    And "and" "left, right",
    Arg "arg" "-",
    Args "args" "parameter...",
    Array "array" "element...",
    ArrayPattern "array_pattern" "element...",
    ArrayPatternWithTail "array_pattern_with_tail" "element...",
    BackRef "back_ref" "-",
    Begin "begin" "statement...",
    Block "block" "call, [args], [body]",
    BlockPass "block_pass" "[value]",
    Blockarg "blockarg" "-",
    Break "break" "argument...",
    Case "case" "[subject], [else], when...",
    CaseMatch "case_match" "subject, [else], in_pattern...",
    Casgn "casgn" "[scope], [value]",
    Cbase "cbase" "-",
    Class "class" "name, [superclass], [body]",
    Complex "complex" "-",
    Const "const" "[scope]",
    ConstPattern "const_pattern" "const, pattern",
    Csend "csend" "receiver, argument...",
    Cvar "cvar" "-",
    Cvasgn "cvasgn" "[value]",
    Def "def" "[args], [body]",
    Defined "defined?" "value",
    Defs "defs" "receiver, [args], [body]",
    Dstr "dstr" "part...",
    Dsym "dsym" "part...",
    Encoding "__ENCODING__" "-",
    Ensure "ensure" "[body], [ensure]",
    Erange "erange" "[from], [to]",
    False "false" "-",
    File "__FILE__" "-",
    FindPattern "find_pattern" "element...",
    Float "float" "-",
    For "for" "variable, list, [body]",
    ForwardArg "forward_arg" "-",
    ForwardedArgs "forwarded_args" "-",
    Gvar "gvar" "-",
    Gvasgn "gvasgn" "[value]",
    Hash "hash" "pair...",
    HashPattern "hash_pattern" "pair...",
    If "if" "condition, [first branch], [second branch]",
    IfGuard "if_guard" "condition",
    InPattern "in_pattern" "pattern, [guard], [body]",
    Index "index" "receiver, argument...",
    IndexAsgn "indexasgn" "receiver, [value], argument...",
    Int "int" "-",
    Irange "irange" "[from], [to]",
    Ivar "ivar" "-",
    Ivasgn "ivasgn" "[value]",
    Kwarg "kwarg" "-",
    Kwargs "kwargs" "pair...",
    Kwbegin "kwbegin" "[body]",
    Kwnilarg "kwnilarg" "-",
    Kwoptarg "kwoptarg" "default",
    Kwrestarg "kwrestarg" "-",
    Kwsplat "kwsplat" "[value]",
    Lambda "lambda" "-",
    Line "__LINE__" "-",
    Lvar "lvar" "-",
    Lvasgn "lvasgn" "[value]",
    Masgn "masgn" "mlhs, value",
    MatchAlt "match_alt" "left, right",
    MatchAs "match_as" "pattern, match_var",
    MatchNilPattern "match_nil_pattern" "-",
    MatchPattern "match_pattern" "value, pattern",
    MatchPatternP "match_pattern_p" "value, pattern",
    MatchRest "match_rest" "[match_var]",
    MatchVar "match_var" "-",
    Mlhs "mlhs" "target...",
    Module "module" "name, [body]",
    Next "next" "argument...",
    Nil "nil" "-",
    NthRef "nth_ref" "-",
    OpAsgn "op_asgn" "target, value",
    Optarg "optarg" "default",
    Or "or" "left, right",
    Pair "pair" "key, value",
    Pin "pin" "value",
    Postexe "postexe" "[body]",
    Preexe "preexe" "[body]",
    Procarg0 "procarg0" "parameter...",
    Rational "rational" "-",
    Redo "redo" "-",
    Regexp "regexp" "part...",
    Resbody "resbody" "[classes], [variable], [body]",
    Rescue "rescue" "[body], [else], resbody...",
    Restarg "restarg" "-",
    Retry "retry" "-",
    Return "return" "argument...",
    Sclass "sclass" "object, [body]",
    Self_ "self" "-",
    Send "send" "[receiver], argument...",
    Shadowarg "shadowarg" "-",
    Sigil "sigil" "-",
    Splat "splat" "[value]",
    Str "str" "-",
    Super "super" "argument...",
    Sym "sym" "-",
    True "true" "-",
    Undef "undef" "name...",
    UnlessGuard "unless_guard" "condition",
    Until "until" "condition, [body]",
    When "when" "[body], value...",
    While "while" "condition, [body]",
    Xstr "xstr" "part...",
    Yield "yield" "argument...",
    Zsuper "zsuper" "-",
}

impl Kind {
    /// The index from which its children are a list of any length.
    pub(crate) fn list_start(self) -> Option<usize> {
        use Kind::*;
        match self {
            Args | Array | ArrayPattern | ArrayPatternWithTail | Begin | Break | Dstr | Dsym | FindPattern | Hash
            | HashPattern | Kwargs | Mlhs | Next | Procarg0 | Regexp | Return | Super | Undef | Xstr | Yield => Some(0),
            Csend | Index | Send | When => Some(1),
            Case | CaseMatch | IndexAsgn | Rescue => Some(2),
            _ => None,
        }
    }

    /// Whether the child at an index is a body: any number of statements.
    pub(crate) fn has_body_at(self, index: usize) -> bool {
        use Kind::*;
        match self {
            Kwbegin | Postexe | Preexe | When => index == 0,
            Case | CaseMatch | Def | Module | Sclass | Until | While => index == 1,
            Block | Class | Defs | For | InPattern | Resbody => index == 2,
            Ensure | Rescue => index < 2,
            If => index > 0,
            _ => false,
        }
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self, Self::Send | Self::Csend)
    }

    /// Whether it assigns to the variable that it names.
    pub(crate) fn is_variable_assignment(self) -> bool {
        matches!(self, Self::Lvasgn | Self::Ivasgn | Self::Gvasgn | Self::Cvasgn | Self::Casgn)
    }
}

/// Spellings of one kind of node that a pattern tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    /// `a if b`, `a while b`, `a rescue b`.
    Modifier,
    Ternary,
    /// `(a)`, as against a body.
    Parenthesized,
    /// `#{a}`.
    Interpolation,
    /// `%w[a]`.
    Words,
    /// `def f = a`.
    Endless,
}
