//! Working out an operation's result from what is known of its arguments. The builder and the passes share this.

use vernacular_vm::Value;

use super::{Comparison, FloatOp, Graph, Id, IntOp, Op};

fn int(op: IntOp, left: i64, right: i64) -> Option<(i64, bool)> {
    Some(match op {
        IntOp::Add => left.overflowing_add(right),
        IntOp::Sub => left.overflowing_sub(right),
        IntOp::Mul => left.overflowing_mul(right),
        IntOp::Div => (left.checked_div(right)?, false),
        IntOp::And => (left & right, false),
        IntOp::Or => (left | right, false),
        IntOp::Xor => (left ^ right, false),
        IntOp::Shl => (left.wrapping_shl(right as u32), false),
        IntOp::Sar => (left.wrapping_shr(right as u32), false),
    })
}

fn compare<T: PartialOrd>(comparison: Comparison, left: T, right: T) -> bool {
    match comparison {
        Comparison::Equal => left == right,
        Comparison::Less | Comparison::Below => left < right,
        Comparison::LessOrEqual => left <= right,
    }
}

impl Graph {
    /// A value that the operation would give, if there already is one or it is constant.
    pub fn fold(&mut self, op: Op, args: &[Id]) -> Option<Id> {
        let bits = |index: usize| self.constant(*args.get(index)?);
        let (first, second) = (bits(0), bits(1));
        let (ints, floats) =
            (|| Some((first? as i64, second? as i64)), || Some((f64::from_bits(first?), f64::from_bits(second?))));
        let inner = |op: Op| Some(self[args[0]].args.clone()).filter(|_| self[args[0]].op == op);
        Some(match op {
            Op::Int(IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Shl | IntOp::Sar) if second == Some(0) => args[0],
            Op::Int(op) => self.word(int(op, ints()?.0, ints()?.1)?.0 as u64),
            Op::Checked(op) => self.word(int(op, ints()?.0, ints()?.1).filter(|&(_, overflows)| !overflows)?.0 as u64),
            Op::Overflowed if !matches!(self[args[0]].op, Op::Checked(_)) => self.cond(false),
            Op::Compare(Comparison::Below) => self.cond(first? < second?),
            Op::Compare(comparison) if args[0] == args[1] => self.cond(comparison != Comparison::Less),
            Op::Compare(comparison) => self.cond(compare(comparison, ints()?.0, ints()?.1)),
            Op::FloatCompare(comparison) => self.cond(compare(comparison, floats()?.0, floats()?.1)),
            Op::Float(FloatOp::Add) => self.float(floats()?.0 + floats()?.1),
            Op::Float(FloatOp::Sub) => self.float(floats()?.0 - floats()?.1),
            Op::Float(FloatOp::Mul) => self.float(floats()?.0 * floats()?.1),
            Op::Float(FloatOp::Div) => self.float(floats()?.0 / floats()?.1),
            Op::IntToFloat => self.float(first? as i64 as f64),
            Op::BoxFloat => self.word(Value::try_flonum(f64::from_bits(first?))?.bits()),
            Op::UnboxFlonum => inner(Op::BoxFloat)?[0],
            Op::HasType(ty) if self[args[0]].ty.is(ty) => self.cond(true),
            Op::HasType(ty) if !self[args[0]].ty.may_be(ty) => self.cond(false),
            Op::Not => match first {
                Some(truth) => self.cond(truth == 0),
                None => inner(Op::Not)?[0],
            },
            Op::Select => args[if first? == 0 { 2 } else { 1 }],
            _ => return None,
        })
    }
}
