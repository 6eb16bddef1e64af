//! Builders that front ends share. They intern names, hand out registers stack-wise, resolve labels and leave out
//! code that cannot run.
//!
//! ```
//! use vernacular_bytecode::{FunctionBuilder, FunctionKind, Header, Image, Op, ProgramBuilder};
//!
//! let mut program = ProgramBuilder::default();
//! let top = program.reserve();
//! let mut code = FunctionBuilder::new(FunctionKind::File, None, 1);
//! let answer = code.temporary();
//! code.emit(Op::LoadInt { dst: answer, value: 42 }, 1);
//! code.emit(Op::Return { src: answer }, 1);
//! *program.function_mut(top) = code.finish()?;
//!
//! let image = Image::open(program.finish(Header::default()).encode())?;
//! assert_eq!(image.function(top)?.ops.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::{fmt, ops::Range};

use rustc_hash::FxHashMap;

use crate::{
    CallId, CallInfo, ChildId, Function, FunctionId, FunctionKind, Handler, Header, Label, Literal, LiteralId, NameId,
    OnceId, Op, Params, Program, Reg, Span, Text, TextEncoding,
};

/// Collects a program's names and functions.
#[derive(Debug, Default)]
pub struct ProgramBuilder {
    /// One table for each [`TextEncoding`].
    ids: [FxHashMap<Vec<u8>, NameId>; 4],
    names: Vec<Text>,
    functions: Vec<Function>,
}

impl ProgramBuilder {
    /// Interns a name. One that is all ASCII is the same name in every encoding.
    pub fn name(&mut self, bytes: &[u8], encoding: TextEncoding) -> NameId {
        let encoding = if bytes.is_ascii() { TextEncoding::UsAscii } else { encoding };
        let ids = &mut self.ids[encoding as usize];
        if let Some(&id) = ids.get(bytes) {
            return id;
        }
        let id = NameId(self.names.len() as u32);
        ids.insert(bytes.to_vec(), id);
        self.names.push(Text { bytes: bytes.to_vec(), encoding });
        id
    }

    /// Takes the next function's place. Reserve a function before its children, and fill it in after them.
    pub fn reserve(&mut self) -> FunctionId {
        self.functions.push(Function::default());
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// A reserved function.
    pub fn function_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id.index()]
    }

    /// The finished program.
    pub fn finish(self, header: Header) -> Program {
        Program { header, names: self.names, functions: self.functions }
    }
}

/// A function needs more registers than an instruction can name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TooManyRegisters;

impl fmt::Display for TooManyRegisters {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "more than {} variables and intermediate values are in use at once", u16::MAX - 1)
    }
}

impl std::error::Error for TooManyRegisters {}

/// A place between the instructions emitted so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

/// How many registers were in use at some moment.
#[derive(Clone, Copy, Debug)]
pub struct Mark(usize);

#[derive(Debug, Default)]
struct LabelState {
    position: Option<Position>,
    used: bool,
    heads_loop: bool,
}

/// Builds one function. Declare all its locals before taking a temporary.
///
/// Until [`finish`](Self::finish), the [`Label`]s in instructions are those that [`label`](Self::label) hands out.
#[derive(Debug)]
pub struct FunctionBuilder {
    function: Function,
    /// `None` where one was retracted.
    ops: Vec<Option<(Op, i32)>>,
    labels: Vec<LabelState>,
    reachable: bool,
    in_use: usize,
    most_in_use: usize,
}

impl FunctionBuilder {
    /// An empty function.
    pub fn new(kind: FunctionKind, name: Option<NameId>, line: i32) -> FunctionBuilder {
        let function = Function { kind, name, line, ..Function::default() };
        FunctionBuilder { function, ops: Vec::new(), labels: Vec::new(), reachable: true, in_use: 1, most_in_use: 1 }
    }

    /// Says how arguments land in the first locals.
    pub fn set_params(&mut self, params: Params) {
        self.function.params = params;
    }

    /// Declares the next parameter or local; `None` hides it from programs.
    pub fn local(&mut self, name: Option<NameId>) -> Reg {
        debug_assert_eq!(self.in_use, self.function.locals.len() + 1, "locals come before temporaries");
        self.function.locals.push(name);
        self.temporary()
    }

    /// Takes the lowest free register.
    pub fn temporary(&mut self) -> Reg {
        self.temporaries(1).first
    }

    /// Takes the lowest free registers.
    pub fn temporaries(&mut self, count: usize) -> Span {
        // Too high a number wraps here, and `finish` refuses the function.
        let first = Reg(self.in_use as u16);
        self.in_use += count;
        self.most_in_use = self.most_in_use.max(self.in_use);
        Span { first, count: count as u16 }
    }

    /// Whether the register is neither `self` nor a local.
    pub fn is_temporary(&self, reg: Reg) -> bool {
        reg.index() > self.function.locals.len()
    }

    /// The registers from `first` to the last one taken.
    pub fn span_from(&self, first: Reg) -> Span {
        Span { first, count: (self.in_use as u16).wrapping_sub(first.0) }
    }

    /// Notes which registers are in use.
    pub fn mark(&self) -> Mark {
        Mark(self.in_use)
    }

    /// Frees the registers taken since the mark.
    pub fn release(&mut self, mark: Mark) {
        self.in_use = mark.0;
    }

    /// Adds a literal.
    pub fn literal(&mut self, literal: Literal) -> LiteralId {
        LiteralId(append(&mut self.function.literals, literal))
    }

    /// Adds a call site.
    pub fn call(&mut self, call: CallInfo) -> CallId {
        CallId(append(&mut self.function.calls, call))
    }

    /// Adds a child.
    pub fn child(&mut self, function: FunctionId) -> ChildId {
        ChildId(append(&mut self.function.children, function))
    }

    /// Adds a slot for an [`Op::LoadOnce`] that is emitted next.
    pub fn once_slot(&mut self) -> OnceId {
        let slot = OnceId(self.function.once_slots);
        self.function.once_slots += self.reachable as u32;
        slot
    }

    /// Appends an instruction, unless nothing can reach it.
    pub fn emit(&mut self, mut op: Op, line: i32) {
        if self.reachable {
            if let Some(target) = target_mut(&mut op) {
                self.labels[target.index()].used = true;
            }
            self.reachable = op.falls_through();
            self.ops.push(Some((op, line)));
        }
    }

    /// Whether an instruction emitted now could run.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// Where the next instruction goes.
    pub fn position(&self) -> Position {
        Position(self.ops.len() as u32)
    }

    /// The instructions from a position on.
    pub fn since(&self, position: Position) -> impl Iterator<Item = &Op> {
        self.ops[position.0 as usize..].iter().flatten().map(|(op, _)| op)
    }

    /// Takes back the instruction at a position.
    pub fn retract(&mut self, position: Position) {
        self.ops[position.0 as usize] = None;
    }

    /// A new label, to be bound once.
    pub fn label(&mut self) -> Label {
        Label(append(&mut self.labels, LabelState::default()))
    }

    /// Whether anything goes to the label so far.
    pub fn is_used(&self, label: Label) -> bool {
        self.labels[label.index()].used
    }

    /// Puts a label here, after all the jumps to it.
    pub fn bind(&mut self, label: Label) {
        if let Some(last) = self.ops.last_mut() {
            last.take_if(|(op, _)| *op == Op::Jump { target: label });
        }
        self.labels[label.index()].position = Some(self.position());
        self.reachable |= self.is_used(label);
    }

    /// Puts a label here that later instructions may jump back to. If none does, it costs no [`Op::Loop`].
    pub fn bind_loop(&mut self, label: Label, line: i32) {
        self.bind(label);
        self.labels[label.index()].heads_loop = self.reachable;
        self.emit(Op::Loop {}, line);
    }

    /// Adds a [`Handler`] whose target is yet to be bound. Add inner ones first.
    pub fn handler(&mut self, covered: Range<Position>, target: Label, caught: Reg, ensures: bool) {
        if !covered.is_empty() {
            self.labels[target.index()].used = true;
            let (start, end) = (Label(covered.start.0), Label(covered.end.0));
            self.function.handlers.push(Handler { start, end, target, caught, ensures });
        }
    }

    /// The finished function.
    ///
    /// # Panics
    /// If a label that is used was never bound.
    pub fn finish(self) -> Result<Function, TooManyRegisters> {
        let FunctionBuilder { mut function, mut ops, labels, most_in_use, .. } = self;
        function.registers = most_in_use.try_into().map_err(|_| TooManyRegisters)?;
        for idle_head in labels.iter().filter(|label| label.heads_loop && !label.used).flat_map(|label| label.position)
        {
            ops[idle_head.0 as usize] = None;
        }

        let mut kept_before = Vec::with_capacity(ops.len() + 1);
        kept_before.push(Label(0));
        kept_before.extend(ops.iter().scan(0, |kept, op| {
            *kept += op.is_some() as u32;
            Some(Label(*kept))
        }));
        let resolve = |label: &mut Label| {
            *label = kept_before[labels[label.index()].position.expect("a used label is bound").0 as usize];
        };

        (function.ops, function.lines) = ops.into_iter().flatten().unzip();
        function.ops.iter_mut().filter_map(target_mut).for_each(resolve);
        function.handlers.retain_mut(|handler| {
            (handler.start, handler.end) = (kept_before[handler.start.index()], kept_before[handler.end.index()]);
            resolve(&mut handler.target);
            handler.start < handler.end
        });
        Ok(function)
    }
}

fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

fn target_mut(op: &mut Op) -> Option<&mut Label> {
    match op {
        Op::Jump { target }
        | Op::JumpIf { target, .. }
        | Op::JumpUnless { target, .. }
        | Op::JumpIfNil { target, .. }
        | Op::JumpIfGiven { target, .. }
        | Op::LoadOnce { done: target, .. } => Some(target),
        _ => {
            debug_assert_eq!(op.target(), None);
            None
        }
    }
}
