//! Fixnums. They stay tagged: 2n + 1 overflows a word exactly when n leaves the range of fixnums.

use vernacular_vm::Value;

use super::super::{Builder, guards::Otherwise, state::Slot};
use crate::{
    ir::{Comparison, Id, IntOp, Op, Rep, Type},
    unit::Reason,
};

pub fn is_binary(name: &str) -> bool {
    super::is_comparison(name)
        || matches!(name, "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" | "[]" | "<=>")
}

impl Builder<'_> {
    fn checked(&mut self, op: IntOp, left: Id, right: Id, ty: Type, otherwise: Otherwise) -> Id {
        let result = self.emit(Op::Checked(op), &[left, right], Rep::Word, ty);
        let overflowed = self.test(Op::Overflowed, &[result]);
        self.require_not(overflowed, otherwise.because(Reason::Overflow));
        result
    }

    /// Whether a machine integer is from zero up to, but not including, a limit.
    pub(super) fn require_below(&mut self, number: Id, limit: Id, otherwise: Otherwise) {
        let is_within = self.compare(Comparison::Below, number, limit);
        self.require(is_within, otherwise);
    }

    /// The floored quotient and remainder, by a positive divisor.
    fn divide(&mut self, left: Id, right: Id, otherwise: Otherwise) -> (Id, Id) {
        let (zero, dividend, divisor) = (self.constant(Value::fixnum(0)), self.untag(left), self.untag(right));
        let is_positive = self.compare(Comparison::Less, zero, right);
        self.require(is_positive, otherwise);
        if let Some(power) = self.graph.constant(divisor).filter(|divisor| divisor.is_power_of_two()) {
            return (
                self.int_with(IntOp::Sar, dividend, power.ilog2().into()),
                self.int_with(IntOp::And, dividend, power as i64 - 1),
            );
        }
        let quotient = self.int(IntOp::Div, dividend, divisor);
        let product = self.int(IntOp::Mul, quotient, divisor);
        let remainder = self.int(IntOp::Sub, dividend, product);
        let is_negative = self.int_with(IntOp::Sar, remainder, 63);
        let correction = self.int(IntOp::And, divisor, is_negative);
        (self.int(IntOp::Add, quotient, is_negative), self.int(IntOp::Add, remainder, correction))
    }

    pub(super) fn fixnum_binary(&mut self, name: &str, left: Slot, right: Slot, otherwise: Otherwise) {
        // A constant is cheaper on the right.
        let swaps = matches!(name, "+" | "*" | "^") && matches!(left, Slot::Const(_));
        let [left, right] = if swaps { [right, left] } else { [left, right] }.map(|slot| self.boxed(slot));
        if let Some(cond) = self.comparison(name, Op::Compare, left, right) {
            return self.finish_with(cond);
        }
        let (one, doubled) = (self.word(1), self.int_with(IntOp::Sub, right, 1));
        let result = match name {
            "+" | "-" => {
                let sum = self.checked(
                    if name == "+" { IntOp::Add } else { IntOp::Sub },
                    left,
                    doubled,
                    Type::FIXNUM,
                    otherwise,
                );
                self.slot(sum, Type::FIXNUM)
            }
            "*" => {
                let left = self.untag(left);
                let product = self.checked(IntOp::Mul, left, doubled, Type::ANY, otherwise);
                self.fixnum(IntOp::Add, product, one)
            }
            "/" | "%" => {
                let (quotient, remainder) = self.divide(left, right, otherwise);
                self.tag(if name == "/" { quotient } else { remainder })
            }
            "&" => self.fixnum(IntOp::And, left, right),
            "|" => self.fixnum(IntOp::Or, left, right),
            "^" => self.fixnum(IntOp::Xor, left, doubled),
            "<=>" => {
                let [less, equal, greater] = [-1, 0, 1].map(|order| self.constant(Value::fixnum(order)));
                let (is_less, is_equal) =
                    (self.compare(Comparison::Less, left, right), self.compare(Comparison::Equal, left, right));
                let not_less = self.emit(Op::Select, &[is_equal, equal, greater], Rep::Word, Type::FIXNUM);
                let order = self.emit(Op::Select, &[is_less, less, not_less], Rep::Word, Type::FIXNUM);
                self.slot(order, Type::FIXNUM)
            }
            _ => {
                let (count, limit) = (self.untag(right), self.word(63));
                self.require_below(count, limit, otherwise);
                self.shift(name, left, count, otherwise)
            }
        };
        self.finish(result);
    }

    fn shift(&mut self, name: &str, left: Id, count: Id, otherwise: Otherwise) -> Slot {
        let one = self.word(1);
        if name == "<<" {
            let doubled = self.int_with(IntOp::Sub, left, 1);
            let shifted = self.int(IntOp::Shl, doubled, count);
            let restored = self.int(IntOp::Sar, shifted, count);
            let fits = self.compare(Comparison::Equal, restored, doubled);
            self.require(fits, otherwise.because(Reason::Overflow));
            return self.fixnum(IntOp::Add, shifted, one);
        }
        let shifted = self.int(IntOp::Sar, left, count);
        let kept = if name == "[]" { self.int_with(IntOp::And, shifted, 2) } else { shifted };
        self.fixnum(IntOp::Or, kept, one)
    }

    pub(super) fn fixnum_unary(&mut self, name: &str, this: Slot, otherwise: Otherwise) {
        let [zero, one, minus_one] = [0, 1, -1].map(|number| Slot::Const(Value::fixnum(number)));
        match name {
            "-@" => self.fixnum_binary("-", zero, this, otherwise),
            "~" => self.fixnum_binary("^", this, minus_one, otherwise),
            "succ" | "next" => self.fixnum_binary("+", this, one, otherwise),
            "pred" => self.fixnum_binary("-", this, one, otherwise),
            "zero?" => self.fixnum_binary("==", this, zero, otherwise),
            "positive?" => self.fixnum_binary(">", this, zero, otherwise),
            "negative?" => self.fixnum_binary("<", this, zero, otherwise),
            "to_i" | "to_int" | "floor" | "ceil" | "round" | "truncate" | "ord" => self.finish(this),
            "to_f" => {
                let float = self.unboxed(this);
                self.finish_with(float);
            }
            "even?" | "odd?" => {
                let this = self.boxed(this);
                let low = self.int_with(IntOp::And, this, 2);
                let is_even = self.equals(low, 0);
                let answer = if name == "even?" { is_even } else { self.not(is_even) };
                self.finish_with(answer);
            }
            "abs" | "magnitude" => {
                let (this, two) = (self.boxed(this), self.word(2));
                let (negated, is_negative) = (
                    self.checked(IntOp::Sub, two, this, Type::FIXNUM, otherwise),
                    self.compare(Comparison::Less, this, two),
                );
                let magnitude = self.emit(Op::Select, &[is_negative, negated, this], Rep::Word, Type::FIXNUM);
                self.finish_with(magnitude);
            }
            _ => self.fail(otherwise),
        }
    }
}

pub fn is_unary(name: &str) -> bool {
    matches!(
        name,
        "-@" | "~"
            | "succ"
            | "next"
            | "pred"
            | "zero?"
            | "positive?"
            | "negative?"
            | "to_i"
            | "to_int"
            | "floor"
            | "ceil"
            | "round"
            | "truncate"
            | "ord"
            | "to_f"
            | "even?"
            | "odd?"
            | "abs"
            | "magnitude"
    )
}
