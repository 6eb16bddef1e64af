//! The compiler's state, and the small steps from which every construct is built.

use std::fmt::Display;

use ruby_prism::{ConstantId, Location, ProgramNode};
use rustc_hash::{FxHashMap, FxHashSet};
use vernacular_bytecode::{
    FunctionId, Header, Label, Literal, NameId, Op, Program, ProgramBuilder, Reg, Singleton, Span, TextEncoding,
    Warning,
};

use crate::{
    ErrorClass, Options, SyntaxError,
    lines::Lines,
    unit::{Dest, Scope, Unit},
};

/// Rare facts that are needed before the walk comes upon them. A walk that learns one is done again, which spares all
/// other programs a pass of analysis.
#[derive(Default)]
pub(crate) struct Hindsight {
    /// Functions in which a loop leads from a closure back to code that was compiled as if there were none.
    pub captured: FxHashSet<FunctionId>,
    /// How many hidden locals a function needs for its flip-flops.
    pub flip_flops: FxHashMap<FunctionId, usize>,
    pub grew: bool,
}

pub(crate) struct Compiler<'a> {
    pub options: &'a Options,
    pub program: ProgramBuilder,
    /// The function being compiled.
    pub unit: Unit<'a>,
    /// Its variables, last, and those of the functions around it.
    pub scopes: Vec<Scope>,
    pub hindsight: Hindsight,
    /// The offset in the source to which instructions are credited.
    pub at: u32,
    /// How many expressions enclose this one.
    pub depth: usize,
    /// How many more bytes of `ensure` clauses may be compiled.
    pub copy_allowance: usize,
    /// Counts the `return`s compiled directly in `class <<` bodies.
    pub early_returns: usize,
    lines: Lines<'a>,
    header: Header,
    error: Option<SyntaxError>,
}

pub(crate) fn compile_tree(
    tree: &ProgramNode,
    header: Header,
    line_starts: &[u32],
    options: &Options,
) -> Result<Program, SyntaxError> {
    let mut hindsight = Hindsight::default();
    loop {
        let mut compiler = Compiler {
            options,
            program: ProgramBuilder::default(),
            unit: Unit::default(),
            scopes: Vec::new(),
            hindsight: Hindsight { grew: false, ..hindsight },
            at: 0,
            depth: 0,
            copy_allowance: (1 << 20) + 64 * tree.location().end() as usize,
            lines: Lines::new(line_starts, options),
            early_returns: 0,
            header: header.clone(),
            error: None,
        };
        compiler.top_level(tree);
        match compiler {
            Compiler { error: Some(error), .. } => return Err(error),
            Compiler { hindsight: Hindsight { grew: false, .. }, program, header, .. } => {
                return Ok(program.finish(header));
            }
            _ => hindsight = compiler.hindsight,
        }
    }
}

impl Compiler<'_> {
    /// Records the first error. The walk then unwinds without visiting further expressions.
    pub fn fail(&mut self, reason: impl Display) {
        let line = self.line();
        let message = format!("{}:{line}: {reason}", self.options.path);
        self.error.get_or_insert(SyntaxError { class: ErrorClass::Syntax, line, message });
    }

    pub fn warn(&mut self, message: &str) {
        let warning = Warning { line: self.line(), message: message.to_owned(), verbose: false };
        self.header.warnings.push(warning);
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn line(&mut self) -> i32 {
        self.lines.at(self.at)
    }

    /// Credits the instructions that follow to this place.
    pub fn locate(&mut self, location: Option<Location>) {
        self.at = location.map_or(self.at, |location| location.start());
    }

    pub fn name(&mut self, bytes: impl AsRef<[u8]>) -> NameId {
        self.program.name(bytes.as_ref(), TextEncoding::Source)
    }

    pub fn identifier(&mut self, id: ConstantId) -> NameId {
        self.name(id.as_slice())
    }

    pub fn emit(&mut self, op: Op) {
        let line = self.line();
        self.unit.code.emit(op, line);
    }

    pub fn temporary(&mut self) -> Reg {
        self.unit.code.temporary()
    }

    /// Frees the temporaries that `body` takes.
    pub fn with_temporaries<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.unit.code.mark();
        let result = body(self);
        self.unit.code.release(mark);
        result
    }

    pub fn label(&mut self) -> Label {
        self.unit.code.label()
    }

    pub fn bind(&mut self, label: Label) {
        self.unit.code.bind(label);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit(Op::Jump { target });
    }

    /// Jumps if the truth of `cond` is `truth`.
    pub fn jump_when(&mut self, cond: Reg, truth: bool, target: Label) {
        self.emit(if truth { Op::JumpIf { cond, target } } else { Op::JumpUnless { cond, target } });
    }

    pub fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Op::Move { dst, src });
        }
    }

    /// A register for work on the way to `dest`.
    pub fn scratch(&mut self, dest: Dest) -> Reg {
        match dest {
            Dest::Into(reg) if self.unit.code.is_temporary(reg) => reg,
            _ => self.temporary(),
        }
    }

    /// A scratch register that the next temporaries directly follow. Reusing the destination lets a chain of any
    /// length run in a few registers.
    pub fn first_of_span(&mut self, dest: Dest) -> Reg {
        match dest {
            Dest::Into(reg) if self.unit.code.span_from(reg).count == 1 => self.scratch(dest),
            _ => self.temporary(),
        }
    }

    /// The registers as a span, copied if they are not already consecutive.
    pub fn gather(&mut self, regs: &[Reg]) -> Span {
        if let [first, ..] = *regs
            && regs.windows(2).all(|pair| pair[0].index() + 1 == pair[1].index())
        {
            return Span { first, count: regs.len() as u16 };
        }
        let span = self.unit.code.temporaries(regs.len());
        registers(span).zip(regs).for_each(|(dst, &src)| self.copy(dst, src));
        span
    }

    /// Sends a value that is already in a register to `dest`.
    pub fn deliver(&mut self, src: Reg, dest: Dest) {
        match dest {
            Dest::Discard => {}
            Dest::Into(dst) => self.copy(dst, src),
            Dest::Return => self.emit(Op::Return { src }),
        }
    }

    /// Emits an instruction whose result goes to `dest`.
    pub fn produce(&mut self, dest: Dest, op: impl FnOnce(Reg) -> Op) {
        let mark = self.unit.code.mark();
        let dst = if let Dest::Into(reg) = dest { reg } else { self.temporary() };
        self.emit(op(dst));
        self.deliver(dst, dest);
        self.unit.code.release(mark);
    }

    /// Like [`produce`](Self::produce), for an instruction that has no effect but its result.
    pub fn produce_pure(&mut self, dest: Dest, op: impl FnOnce(Reg) -> Op) {
        if dest != Dest::Discard {
            self.produce(dest, op);
        }
    }

    /// For constructs that have more to do once their value is known: `body` gets a temporary or `Discard`.
    pub fn staged(&mut self, dest: Dest, body: impl FnOnce(&mut Self, Dest)) {
        if dest == Dest::Discard {
            return body(self, dest);
        }
        let stage = self.scratch(dest);
        body(self, Dest::Into(stage));
        self.deliver(stage, dest);
    }

    /// A new temporary, filled by `fill`.
    pub fn fresh(&mut self, fill: impl FnOnce(&mut Self, Dest)) -> Reg {
        let reg = self.temporary();
        self.with_temporaries(|this| fill(this, Dest::Into(reg)));
        reg
    }

    pub fn singleton(&mut self, value: Singleton, dest: Dest) {
        self.produce_pure(dest, |dst| Op::Load { dst, value });
    }

    pub fn nil(&mut self, dest: Dest) {
        self.singleton(Singleton::Nil, dest);
    }

    pub fn boolean(&mut self, value: bool, dest: Dest) {
        self.singleton(if value { Singleton::True } else { Singleton::False }, dest);
    }

    pub fn int(&mut self, value: i32, dest: Dest) {
        self.produce_pure(dest, |dst| Op::LoadInt { dst, value });
    }

    pub fn literal(&mut self, literal: Literal, dest: Dest) {
        if dest != Dest::Discard {
            let literal = self.unit.code.literal(literal);
            self.produce(dest, |dst| Op::LoadLiteral { dst, literal });
        }
    }

    pub fn fresh_int(&mut self, value: usize) -> Reg {
        self.fresh(|this, dest| this.int(value as i32, dest))
    }

    pub fn fresh_symbol(&mut self, name: NameId) -> Reg {
        self.fresh(|this, dest| this.literal(Literal::Symbol(name), dest))
    }
}

pub(crate) fn registers(span: Span) -> impl Iterator<Item = Reg> {
    span.indices().map(|index| Reg(index as u16))
}
