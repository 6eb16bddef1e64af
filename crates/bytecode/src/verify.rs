//! The verifier. The interpreter and the JIT index registers and tables without checks, on the strength of this.
//!
//! What a function asks of the functions around it ([`Outer`](crate::Outer) operands) is checked by the VM when it
//! links the two.

use std::{fmt, ops::Deref};

use crate::{BlockArg, CallInfo, Function, FunctionId, Keywords, Literal, NameId, Op, Operand, Span};

/// Why some bytes are not a sound program.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid(String);

impl Invalid {
    /// An error with this reason.
    pub fn new(reason: impl Into<String>) -> Invalid {
        Invalid(reason.into())
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "invalid bytecode: {}", self.0)
    }
}

impl std::error::Error for Invalid {}

impl From<postcard::Error> for Invalid {
    fn from(error: postcard::Error) -> Invalid {
        Invalid(error.to_string())
    }
}

/// The instructions from an [`Op::Loop`] to the last one that jumps back to it, widened so that loops nest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    /// The index of the `Loop` instruction.
    pub header: usize,
    /// The index of the last instruction.
    pub last: usize,
}

impl Loop {
    /// Whether the instruction is in the loop.
    pub fn contains(&self, pc: usize) -> bool {
        (self.header..=self.last).contains(&pc)
    }
}

/// A function whose operands are all in range, whose control never runs off its end, and whose loops are entered
/// only at their heads.
#[derive(Debug)]
pub struct Verified {
    function: Function,
    loops: Vec<Loop>,
}

impl Deref for Verified {
    type Target = Function;

    #[inline(always)]
    fn deref(&self) -> &Function {
        &self.function
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(fault)) }
}

impl Verified {
    pub(crate) fn new(function: Function, id: FunctionId, names: usize, functions: usize) -> Result<Verified, Invalid> {
        let checker = Checker { function: &function, names };
        checker.tables()?;
        let later = id.index() + 1..functions;
        require(function.children.iter().all(|child| later.contains(&child.index())), "a child is out of range")?;
        if let Some(pc) = function.ops.iter().position(|op| !checker.instruction(op)) {
            return Err(Invalid(format!("a bad operand in {:?}, at {pc} in function {}", function.ops[pc], id.0)));
        }
        let loops = loops(&function)?;
        Ok(Verified { function, loops })
    }

    /// The loops, in the order of their headers.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }
}

struct Checker<'a> {
    function: &'a Function,
    names: usize,
}

impl Checker<'_> {
    fn name(&self, name: &NameId) -> bool {
        name.index() < self.names
    }

    fn readable(&self, span: Span) -> bool {
        span.indices().end <= self.function.registers as usize
    }

    fn writable(&self, span: Span) -> bool {
        span.first.0 > 0 && self.readable(span)
    }

    fn tables(&self) -> Result<(), Invalid> {
        let Function { params, locals, ops, .. } = self.function;
        require(params.passed() + params.block as usize <= locals.len(), "there are more parameters than locals")?;
        require(locals.len() < self.function.registers as usize, "there are more locals than registers")?;
        require(self.function.lines.len() == ops.len(), "the lines do not match the instructions")?;
        require(self.function.once_slots as usize <= ops.len(), "there are more once-slots than instructions")?;
        require(ops.last().is_some_and(|op| !op.falls_through()), "control runs off the end")?;

        let symbols = self.function.literals.iter().filter_map(|literal| match literal {
            Literal::Symbol(name) => Some(name),
            _ => None,
        });
        let keywords = params.keywords.iter().map(|keyword| &keyword.name);
        let mut names = locals.iter().chain([&self.function.name]).flatten().chain(symbols).chain(keywords);
        require(names.all(|name| self.name(name)), "a name is out of range")?;
        require(self.function.calls.iter().all(|call| self.call(call)), "a call is malformed")?;
        let handlers_hold = self.function.handlers.iter().all(|handler| {
            handler.start <= handler.end
                && handler.end <= handler.target
                && handler.target.index() < ops.len()
                && self.writable(Span::one(handler.caught))
        });
        require(handlers_hold, "a handler is malformed")
    }

    fn call(&self, call: &CallInfo) -> bool {
        let keywords = match &call.keywords {
            Keywords::Named(names) => {
                (1..=u8::MAX.into()).contains(&names.len()) && names.iter().all(|name| self.name(name))
            }
            Keywords::None | Keywords::Splat => true,
        };
        let block = match call.block {
            BlockArg::Literal(child) => child.index() < self.function.children.len(),
            _ => true,
        };
        self.name(&call.name) && keywords && block && (!call.splat || call.positional > 0)
    }

    fn instruction(&self, op: &Op) -> bool {
        let function = self.function;
        let mut sound = true;
        op.each_operand(|operand| {
            sound &= match operand {
                Operand::Read(reg) => self.readable(Span::one(reg)),
                Operand::Write(reg) | Operand::Update(reg) => self.writable(Span::one(reg)),
                Operand::Reads(span) => self.readable(span),
                Operand::Writes(span) => span.count == 0 || self.writable(span),
                Operand::Label(label) => label.index() < function.ops.len(),
                Operand::Name(name) => self.name(&name),
                Operand::Literal(literal) => literal.index() < function.literals.len(),
                Operand::Call(call) => call.index() < function.calls.len(),
                Operand::Child(child) => child.index() < function.children.len(),
                Operand::Once(slot) => slot.0 < function.once_slots,
                Operand::Outer(local) => local.reg.0 > 0,
                Operand::Int(_) | Operand::Count(_) | Operand::Flag(_) => true,
                Operand::Operator(_) | Operand::Singleton(_) => true,
            }
        });
        sound
            && match *op {
                Op::Call { args, call, .. } => function.calls[call.index()].width() == args.count as usize,
                Op::NewString { literal, .. } => matches!(function.literals[literal.index()], Literal::String(_)),
                Op::NewHash { pairs, .. } => pairs.count % 2 == 0,
                Op::Destructure { targets, before, rest, .. } => {
                    if rest {
                        before < targets.count
                    } else {
                        before == targets.count
                    }
                }
                Op::GetOuter { local, .. } | Op::SetOuter { local, .. } => local.depth > 0,
                _ => true,
            }
    }
}

fn loops(function: &Function) -> Result<Vec<Loop>, Invalid> {
    let jumps = || function.ops.iter().enumerate().filter_map(|(pc, op)| Some((pc, op.target()?.index())));
    let headers = function.ops.iter().enumerate().filter(|(_, op)| matches!(op, Op::Loop {}));
    let mut loops: Vec<Loop> = headers.map(|(header, _)| Loop { header, last: header }).collect();
    for (from, to) in jumps().filter(|(from, to)| to <= from) {
        let found = loops.binary_search_by_key(&to, |found| found.header);
        loops[found.map_err(|_| Invalid::new("a backward jump lands on no loop"))?].last = from;
    }
    if loops.is_empty() {
        return Ok(loops);
    }

    let mut following: Vec<Loop> = Vec::new();
    for outer in loops.iter_mut().rev() {
        while let Some(inner) = following.pop_if(|inner| inner.header <= outer.last) {
            outer.last = outer.last.max(inner.last);
        }
        following.push(*outer);
    }

    // For each instruction, the header of the innermost loop that it continues.
    let mut continues = vec![0; function.ops.len()];
    let (mut open, mut ahead) = (Vec::<&Loop>::new(), loops.iter().peekable());
    for (pc, header) in continues.iter_mut().enumerate() {
        while open.pop_if(|inner| inner.last < pc).is_some() {}
        *header = open.last().map_or(0, |inner| inner.header);
        open.extend(ahead.next_if(|next| next.header == pc));
    }
    let handlers = function.handlers.iter().map(|handler| (handler.start.index(), handler.target.index()));
    require(jumps().chain(handlers).all(|(from, to)| continues[to] <= from), "a jump enters the middle of a loop")?;
    Ok(loops)
}
