//! The machine code for each node.

use std::mem::offset_of;

use cranelift_codegen::ir::{
    self, InstBuilder, MemFlagsData,
    condcodes::{FloatCC, IntCC},
    types,
};
use vernacular_vm::{
    Value,
    heap::{Flags, Header, Run},
    value::{FLONUM_BIAS, FLONUM_ROTATION, SYMBOL_TAG},
};

use super::{Lowering, MEMORY, machine_type};
use crate::{
    ir::{Area, Comparison, Exit, FloatOp, Id, IntOp, Op, Type},
    runtime,
};

impl Lowering<'_, '_> {
    pub(super) fn node(&mut self, id: Id) -> Option<ir::Value> {
        let node = &self.graph[id];
        let args = self.all(&node.args);
        Some(match node.op {
            Op::Const(_) | Op::Address(..) | Op::Param(_) | Op::Phi => self.value(id),
            Op::Int(op) => self.int(op, args[0], args[1]),
            Op::Checked(op) => {
                let (result, overflowed) = self.checked(op, args[0], args[1], self.graph.constant(node.args[1]));
                self.overflows.insert(id, overflowed);
                result
            }
            Op::Overflowed => self.overflows[&node.args[0]],
            Op::Compare(comparison) => {
                let code = match comparison {
                    Comparison::Equal => IntCC::Equal,
                    Comparison::Less => IntCC::SignedLessThan,
                    Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
                    Comparison::Below => IntCC::UnsignedLessThan,
                };
                self.out.ins().icmp(code, args[0], args[1])
            }
            Op::FloatCompare(comparison) => {
                let code = match comparison {
                    Comparison::Equal => FloatCC::Equal,
                    Comparison::Less | Comparison::Below => FloatCC::LessThan,
                    Comparison::LessOrEqual => FloatCC::LessThanOrEqual,
                };
                self.out.ins().fcmp(code, args[0], args[1])
            }
            Op::Float(op) => self.float(op, &args),
            Op::Math(_, function) => {
                let callee = self.word(function as u64);
                self.call(callee, &args, types::F64)
            }
            Op::IntToFloat => self.out.ins().fcvt_from_sint(types::F64, args[0]),
            Op::FloatToInt => self.out.ins().fcvt_to_sint_sat(types::I64, args[0]),
            Op::BoxFloat => self.box_float(args[0]),
            Op::UnboxFlonum => {
                let rotation = self.word(FLONUM_ROTATION.into());
                let biased = self.out.ins().rotr(args[0], rotation);
                let bits = self.with(IntOp::Sub, biased, FLONUM_BIAS);
                self.out.ins().bitcast(types::F64, MemFlagsData::new(), bits)
            }
            Op::HasType(ty) => self.has_type(args[0], ty),
            Op::Not => self.is(args[0], 0),
            Op::Select => self.out.ins().select(args[0], args[1], args[2]),
            Op::Load(field) => match field.bytes {
                1 => self.out.ins().uload8(types::I64, MEMORY, args[0], field.offset as i32),
                4 => self.out.ins().uload32(MEMORY, args[0], field.offset as i32),
                _ => self.out.ins().load(machine_type(node.rep), MEMORY, args[0], field.offset as i32),
            },
            Op::Allocate(size, run) => self.allocate(size, run),
            Op::Call(..) => self.call(args[0], &args[1..], types::I64),
            Op::Store(field) | Op::Initialize(field) => {
                match field.bytes {
                    1 => self.out.ins().istore8(MEMORY, args[1], args[0], field.offset as i32),
                    4 => self.out.ins().istore32(MEMORY, args[1], args[0], field.offset as i32),
                    _ => self.out.ins().store(MEMORY, args[1], args[0], field.offset as i32),
                };
                return None;
            }
            Op::Barrier => {
                self.barrier(args[0], args[1], self.graph[node.args[1]].ty);
                return None;
            }
            Op::Grow => {
                let has_room = self.is(args[1], 0);
                self.fast_or_call(has_room, |_| args[0], runtime::grow as *const (), |_| args[0]);
                return None;
            }
            Op::Guard(exit) => {
                let (next, (leave, number)) = (self.out.create_block(), self.exit(exit));
                self.branch(node.args[0], (next, &[]), (leave, &[number]));
                self.out.switch_to_block(next);
                return None;
            }
            Op::Poll { exit, stack } => {
                self.poll(exit, stack, args[0]);
                return None;
            }
        })
    }

    fn int(&mut self, op: IntOp, left: ir::Value, right: ir::Value) -> ir::Value {
        let out = self.out.ins();
        match op {
            IntOp::Add => out.iadd(left, right),
            IntOp::Sub => out.isub(left, right),
            IntOp::Mul => out.imul(left, right),
            IntOp::Div => out.sdiv(left, right),
            IntOp::And => out.band(left, right),
            IntOp::Or => out.bor(left, right),
            IntOp::Xor => out.bxor(left, right),
            IntOp::Shl => out.ishl(left, right),
            IntOp::Sar => out.sshr(left, right),
        }
    }

    fn with(&mut self, op: IntOp, left: ir::Value, right: u64) -> ir::Value {
        let right = self.word(right);
        self.int(op, left, right)
    }

    fn is(&mut self, value: ir::Value, bits: u64) -> ir::Value {
        let ty = self.out.func.dfg.value_type(value);
        let bits = self.out.ins().iconst(ty, bits as i64);
        self.out.ins().icmp(IntCC::Equal, value, bits)
    }

    fn checked(
        &mut self,
        op: IntOp,
        left: ir::Value,
        right: ir::Value,
        constant: Option<u64>,
    ) -> (ir::Value, ir::Value) {
        match (op, constant) {
            // Cranelift does not branch on the overflow flag directly, so a comparison is shorter.
            (IntOp::Add | IntOp::Sub, Some(step)) => {
                let result = self.int(op, left, right);
                let rises = (op == IntOp::Add) == (step as i64 >= 0);
                (
                    result,
                    self.out.ins().icmp(
                        if rises { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan },
                        result,
                        left,
                    ),
                )
            }
            (IntOp::Add, _) => self.out.ins().sadd_overflow(left, right),
            (IntOp::Sub, _) => self.out.ins().ssub_overflow(left, right),
            _ => self.out.ins().smul_overflow(left, right),
        }
    }

    fn float(&mut self, op: FloatOp, args: &[ir::Value]) -> ir::Value {
        let out = self.out.ins();
        match op {
            FloatOp::Add => out.fadd(args[0], args[1]),
            FloatOp::Sub => out.fsub(args[0], args[1]),
            FloatOp::Mul => out.fmul(args[0], args[1]),
            FloatOp::Div => out.fdiv(args[0], args[1]),
            FloatOp::Neg => out.fneg(args[0]),
            FloatOp::Abs => out.fabs(args[0]),
            FloatOp::Sqrt => out.sqrt(args[0]),
            FloatOp::Floor => out.floor(args[0]),
            FloatOp::Ceil => out.ceil(args[0]),
        }
    }

    fn has_type(&mut self, value: ir::Value, ty: Type) -> ir::Value {
        let (mask, tag) = match ty {
            Type::FIXNUM => {
                let (low, zero) = (self.with(IntOp::And, value, 1), self.word(0));
                return self.out.ins().icmp(IntCC::NotEqual, low, zero);
            }
            Type::FLONUM => (3, 2),
            Type::SYMBOL => (0xff, SYMBOL_TAG),
            Type::HEAP => (7, 0),
            Type::FALSY => (!(Value::NIL.bits() ^ Value::FALSE.bits()), Value::NIL.bits()),
            _ => return self.is(value, ty.only_value().expect("other types are not tested for").bits()),
        };
        let untagged = self.with(IntOp::Sub, value, tag);
        let masked = self.with(IntOp::And, untagged, mask);
        self.is(masked, 0)
    }

    /// `fast` if the condition holds, or else what a function of the VM and one word returns.
    fn fast_or_call(
        &mut self,
        cond: ir::Value,
        fast: impl FnOnce(&mut Self) -> ir::Value,
        function: *const (),
        argument: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let (quick, slow, done) = (self.out.create_block(), self.cold_block(), self.out.create_block());
        let result = self.out.append_block_param(done, types::I64);
        self.out.ins().brif(cond, quick, &[], slow, &[]);
        self.out.switch_to_block(quick);
        let value = fast(self);
        self.out.ins().jump(done, &[value.into()]);
        self.out.switch_to_block(slow);
        let argument = argument(self);
        let value = self.call_preserving(function, argument);
        self.out.ins().jump(done, &[value.into()]);
        self.out.switch_to_block(done);
        result
    }

    fn box_float(&mut self, float: ir::Value) -> ir::Value {
        let bits = self.out.ins().bitcast(types::I64, MemFlagsData::new(), float);
        let (biased, rotation) = (self.with(IntOp::Add, bits, FLONUM_BIAS), self.word(FLONUM_ROTATION.into()));
        let rotated = self.out.ins().rotl(biased, rotation);
        let fits = self.has_type(rotated, Type::FLONUM);
        self.fast_or_call(fits, |_| rotated, runtime::box_float as *const (), |_| rotated)
    }

    fn allocate(&mut self, size: u32, run: usize) -> ir::Value {
        let run = self.word(run as u64);
        let cursor = self.out.ins().load(types::I64, MEMORY, run, offset_of!(Run, cursor) as i32);
        let limit = self.out.ins().load(types::I64, MEMORY, run, offset_of!(Run, limit) as i32);
        let has_room = self.out.ins().icmp(IntCC::NotEqual, cursor, limit);
        let bump = |this: &mut Self| {
            let next = this.with(IntOp::Add, cursor, size.into());
            this.out.ins().store(MEMORY, next, run, offset_of!(Run, cursor) as i32);
            cursor
        };
        self.fast_or_call(has_room, bump, runtime::allocate as *const (), |this| this.word(size.into()))
    }

    fn barrier(&mut self, object: ir::Value, value: ir::Value, ty: Type) {
        let (slow, done) = (self.cold_block(), self.out.create_block());
        if !ty.is(Type::HEAP) {
            // A float is almost never on the heap.
            let check = if ty.is(Type::FLOAT) { self.cold_block() } else { self.out.create_block() };
            let is_on_heap = self.has_type(value, Type::HEAP);
            self.out.ins().brif(is_on_heap, check, &[], done, &[]);
            self.out.switch_to_block(check);
        }
        let flags = self.out.ins().uload8(types::I64, MEMORY, object, offset_of!(Header, flags) as i32);
        let watched = self.with(IntOp::And, flags, Flags::WATCHED.into());
        self.out.ins().brif(watched, slow, &[], done, &[]);
        self.out.switch_to_block(slow);
        self.call_preserving(runtime::note_write as *const (), object);
        self.out.ins().jump(done, &[]);
        self.out.switch_to_block(done);
    }

    fn poll(&mut self, exit: Exit, stack: bool, place: ir::Value) {
        let (slow, done) = (self.cold_block(), self.out.create_block());
        let must_stop = if stack {
            let (limit, here) =
                (self.word(self.addresses.stack_limit as u64), self.out.ins().get_stack_pointer(types::I64));
            let limit = self.out.ins().load(types::I64, MEMORY, limit, 0);
            self.out.ins().icmp(IntCC::UnsignedLessThan, here, limit)
        } else {
            let pending = self.word(self.addresses.pending_interrupts as u64);
            self.out.ins().load(types::I32, MEMORY, pending, 0)
        };
        self.out.ins().brif(must_stop, slow, &[], done, &[]);
        self.out.switch_to_block(slow);
        let frame = self.address(Area::Frame, 0);
        self.out.ins().store(MEMORY, place, frame, offset_of!(vernacular_vm::jit::Frame, place) as i32);
        let (may_go_on, (leave, number)) = (self.call_preserving(runtime::poll as *const (), frame), self.exit(exit));
        self.out.ins().brif(may_go_on, done, &[], leave, &[number]);
        self.out.switch_to_block(done);
    }
}
