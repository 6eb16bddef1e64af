//! Turns a tree into bytecode. It uses the instructions that Ruby's compiler would, so the JIT treats both alike.

use vernacular_bytecode::{
    BlockArg, CallInfo, CallKind, FunctionBuilder, FunctionId, FunctionKind, Header, Keywords, Label, Literal, NameId,
    Op, Operator, Params, Program, ProgramBuilder, Reg, Singleton, Span, TextEncoding,
};
use vernacular_numeric::{Number, Sign};

use crate::tree::{Form, Local, Node, Scope};
use crate::{Error, Result};

pub fn program(file: &Scope) -> Result<Program> {
    let mut program = ProgramBuilder::default();
    function(&mut program, file, None, 1)?;
    Ok(program.finish(Header { encoding: "UTF-8".into(), ..Header::default() }))
}

fn function(program: &mut ProgramBuilder, scope: &Scope, name: Option<NameId>, line: i32) -> Result<FunctionId> {
    let (id, kind) = (program.reserve(), if name.is_some() { FunctionKind::Method } else { FunctionKind::File });
    let mut emitter = Emitter { program, code: FunctionBuilder::new(kind, name, line), line };
    emitter.code.set_params(Params { required: scope.parameters as u16, ..Params::default() });
    for local in &scope.locals {
        let name = emitter.name(local);
        emitter.code.local(Some(name));
    }
    let src = emitter.code.temporary();
    emitter.block(&scope.body, Some(src))?;
    emitter.emit(Op::Return { src });
    let code = emitter.code.finish().map_err(|error| Error::new(scope.range.clone(), error, "split the function"))?;
    *program.function_mut(id) = code;
    Ok(id)
}

fn register(Local(_, index): Local) -> Reg {
    Reg((index + 1) as u16)
}

struct Emitter<'a> {
    program: &'a mut ProgramBuilder,
    code: FunctionBuilder,
    line: i32,
}

impl Emitter<'_> {
    fn emit(&mut self, op: Op) {
        self.code.emit(op, self.line);
    }

    fn name(&mut self, text: &str) -> NameId {
        self.program.name(text.as_bytes(), TextEncoding::UsAscii)
    }

    fn literal(&mut self, literal: Literal, dst: Reg) {
        let literal = self.code.literal(literal);
        self.emit(Op::LoadLiteral { dst, literal });
    }

    fn nil(&mut self, wanted: Option<Reg>) {
        wanted.into_iter().for_each(|dst| self.emit(Op::Load { dst, value: Singleton::Nil }));
    }

    fn block(&mut self, statements: &[Node], wanted: Option<Reg>) -> Result<()> {
        let Some((last, others)) = statements.split_last() else {
            self.nil(wanted);
            return Ok(());
        };
        others.iter().try_for_each(|statement| self.compile(statement, None))?;
        self.compile(last, wanted)
    }

    /// A register with the node's value. A local is read where it is.
    fn operand(&mut self, node: &Node) -> Result<Reg> {
        if let Form::Local(local) = node.form { Ok(register(local)) } else { self.push(node) }
    }

    /// The next free register, with the node's value.
    fn push(&mut self, node: &Node) -> Result<Reg> {
        let dst = self.code.temporary();
        self.compile(node, Some(dst)).map(|()| dst)
    }

    /// Only the last instruction on each path writes `wanted`, so it may be a local that the node reads.
    fn compile(&mut self, node: &Node, wanted: Option<Reg>) -> Result<()> {
        let (mark, outer_line) = (self.code.mark(), std::mem::replace(&mut self.line, node.line));
        self.form(&node.form, wanted)?;
        self.code.release(mark);
        self.line = outer_line;
        Ok(())
    }

    fn form(&mut self, form: &Form, wanted: Option<Reg>) -> Result<()> {
        let dst = wanted.unwrap_or_else(|| self.code.temporary());
        match form {
            Form::Nil => self.nil(wanted),
            &Form::Bool(truth) => {
                self.emit(Op::Load { dst, value: if truth { Singleton::True } else { Singleton::False } })
            }
            Form::Number(number) => self.number(number, dst),
            &Form::Local(local) => self.emit(Op::Move { dst, src: register(local) }),
            Form::Constant(path) => {
                let scope = self.code.temporary();
                for (index, part) in path.iter().enumerate() {
                    let (dst, name) = (if index + 1 == path.len() { dst } else { scope }, self.name(part));
                    self.emit(if index == 0 {
                        Op::GetConst { dst, name }
                    } else {
                        Op::GetConstIn { dst, scope, name }
                    });
                }
            }
            Form::Assign(local, value) => {
                let src = register(*local);
                self.compile(value, Some(src))?;
                wanted.into_iter().for_each(|dst| self.emit(Op::Move { dst, src }));
            }
            Form::Negate(operand) => self.send(Some(operand), "-@", &[], dst)?,
            Form::Binary(name, operands) => self.binary(name, operands, dst)?,
            Form::Call { receiver, name, arguments } => self.send(receiver.as_deref(), name, arguments, dst)?,
            Form::If { condition, then, otherwise } => {
                let (alternative, target) = (self.code.label(), self.code.label());
                self.jump_unless(condition, alternative)?;
                self.block(then, wanted)?;
                self.emit(Op::Jump { target });
                self.code.bind(alternative);
                self.block(otherwise, wanted)?;
                self.code.bind(target);
            }
            Form::While { condition, body } => {
                let (target, done) = (self.code.label(), self.code.label());
                self.code.bind_loop(target, self.line);
                self.jump_unless(condition, done)?;
                self.block(body, None)?;
                self.emit(Op::Jump { target });
                self.code.bind(done);
                self.nil(wanted);
            }
            Form::Impl { module, name, scope } => {
                let (object, name) = (self.open_module(module), self.name(name));
                let body = self.code.child(function(self.program, scope, Some(name), self.line)?);
                self.emit(Op::DefineSingletonMethod { object, name, body });
                wanted.into_iter().for_each(|dst| self.literal(Literal::Symbol(name), dst));
            }
        }
        Ok(())
    }

    fn number(&mut self, number: &Number, dst: Reg) {
        match number.as_integer().as_deref().map(|integer| (i32::try_from(integer), integer.to_u32_digits())) {
            Some((Ok(value), _)) => self.emit(Op::LoadInt { dst, value }),
            Some((_, (sign, digits))) => self.literal(Literal::Integer { negative: sign == Sign::Minus, digits }, dst),
            None => self.literal(Literal::Float(number.to_f64()), dst),
        }
    }

    fn jump_unless(&mut self, condition: &Node, target: Label) -> Result<()> {
        let mark = self.code.mark();
        match condition.form {
            Form::Bool(true) | Form::Number(_) => {}
            Form::Bool(false) | Form::Nil => self.emit(Op::Jump { target }),
            _ => self.operand(condition).map(|cond| self.emit(Op::JumpUnless { cond, target }))?,
        }
        self.code.release(mark);
        Ok(())
    }

    fn binary(&mut self, name: &str, operands: &[Node; 2], dst: Reg) -> Result<()> {
        let [left, right] = operands;
        let Some(&operator) = Operator::ALL.iter().find(|operator| operator.text() == name) else {
            return self.send(Some(left), name, &operands[1..], dst);
        };
        let lhs = if right.assigns { self.push(left) } else { self.operand(left) }?;
        self.operand(right).map(|rhs| self.emit(Op::Binary { operator, dst, lhs, rhs }))
    }

    fn send(&mut self, receiver: Option<&Node>, name: &str, arguments: &[Node], dst: Reg) -> Result<()> {
        let first = self.code.temporary();
        match receiver {
            Some(receiver) => self.compile(receiver, Some(first))?,
            None => self.emit(Op::Move { dst: first, src: Reg::SELF }),
        }
        arguments.iter().try_for_each(|argument| self.push(argument).map(drop))?;
        let kind = if receiver.is_some() { CallKind::Public } else { CallKind::Private };
        self.call(kind, name, self.code.span_from(first), dst);
        Ok(())
    }

    fn call(&mut self, kind: CallKind, name: &str, args: Span, dst: Reg) {
        let (name, positional) = (self.name(name), args.count.wrapping_sub(1));
        let call = CallInfo { kind, name, positional, splat: false, keywords: Keywords::None, block: BlockArg::None };
        let call = self.code.call(call);
        self.emit(Op::Call { dst, args, call });
    }

    /// The module or class at a path. Each part that is missing becomes a new module.
    fn open_module(&mut self, path: &[&str]) -> Reg {
        let (scope, args) = (self.code.temporary(), self.code.temporaries(3));
        let [first, second, third] = [0, 1, 2].map(|index| Reg(args.first.0.wrapping_add(index)));
        self.emit(Op::Load { dst: scope, value: Singleton::Object });
        for part in path {
            let (name, target) = (self.name(part), self.code.label());
            self.emit(Op::Move { dst: first, src: scope });
            self.literal(Literal::Symbol(name), second);
            self.emit(Op::Load { dst: third, value: Singleton::False });
            self.call(CallKind::Public, "const_defined?", args, first);
            self.emit(Op::JumpIf { cond: first, target });
            self.literal(Literal::Symbol(name), first);
            self.emit(Op::Move { dst: second, src: scope });
            self.emit(Op::Load { dst: third, value: Singleton::True });
            self.call(CallKind::Primitive, "open_module", args, first);
            self.code.bind(target);
            self.emit(Op::GetConstIn { dst: scope, scope, name });
        }
        scope
    }
}
