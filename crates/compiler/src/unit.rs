//! What the walk knows of the function that it is in, and of those around it.

use std::ops::Range;

use ruby_prism::EnsureNode;
use rustc_hash::FxHashMap;
use vernacular_bytecode::{FunctionBuilder, FunctionId, FunctionKind, Label, NameId, Params, Position, Reg};

/// Where an expression's value goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dest {
    Discard,
    /// A temporary may be used as scratch on the way. A local is written last of all, since a `rescue`, a closure or
    /// the expression itself could see it.
    Into(Reg),
    /// It is the function's result, and no `ensure` or `rescue` is in the way.
    Return,
}

/// What only the function being compiled needs to know of itself.
pub(crate) struct Unit<'a> {
    pub id: FunctionId,
    pub kind: FunctionKind,
    pub code: FunctionBuilder,
    pub regions: Vec<Region<'a>>,
    /// It is a `->`, so `return` and `break` leave only it.
    pub is_lambda: bool,
    /// Where a block's body starts.
    pub redo: Option<Label>,
    /// Counts the assignments to its locals compiled so far.
    pub assignments: usize,
    /// A closure or a binding may exist by now, so any call could assign to its locals.
    pub is_captured: bool,
    /// The last place that relied on there being none.
    pub assumed_uncaptured: Option<Position>,
}

impl Unit<'_> {
    pub fn new(id: FunctionId, kind: FunctionKind, name: Option<NameId>, line: i32) -> Self {
        Unit {
            id,
            kind,
            code: FunctionBuilder::new(kind, name, line),
            regions: Vec::new(),
            is_lambda: false,
            redo: None,
            assignments: 0,
            is_captured: false,
            assumed_uncaptured: None,
        }
    }
}

impl Default for Unit<'_> {
    fn default() -> Self {
        Unit::new(FunctionId(0), FunctionKind::File, None, 0)
    }
}

/// What the functions within a function need to know of it.
#[derive(Default)]
pub(crate) struct Scope {
    pub variables: FxHashMap<NameId, Reg>,
    /// The register of `&block`.
    pub block: Option<Reg>,
    /// Its parameter is `it`.
    pub takes_it: bool,
    /// The body of a `for` or an `END`: a function, but not one of Prism's scopes.
    pub is_transparent: bool,
    pub id: FunctionId,
    pub kind: FunctionKind,
    pub params: Params,
    pub reads_specials: bool,
    /// The blocks, at any depth, that share its `$~` and `$_`.
    pub blocks: Vec<FunctionId>,
    pub flip_flop_states: Vec<Reg>,
    pub flip_flops_met: usize,
}

/// A construct that encloses the code being compiled, within its function.
pub(crate) enum Region<'a> {
    Loop(LoopExits),
    /// The clauses of a `rescue`, and where `retry` goes.
    Retry(Label),
    /// Code that a handler covers: the `covered` ranges, and all from `start` on.
    Guarded {
        covered: Vec<Range<Position>>,
        start: Position,
        cleanup: Cleanup<'a>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct LoopExits {
    pub next: Label,
    pub redo: Label,
    pub done: Label,
    /// Where `break` leaves its value.
    pub dest: Dest,
}

/// What every way out of a region must do.
pub(crate) enum Cleanup<'a> {
    Nothing,
    Ensure(EnsureNode<'a>),
    /// Puts this saved value back in `$!`.
    RestoreError(Reg),
}
