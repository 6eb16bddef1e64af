//! Floats, and `Math`.

use vernacular_vm::{Value, jit::Instruction};

use super::super::{Builder, guards::Otherwise, state::Slot};
use crate::{
    ir::{Comparison, FloatOp, Id, IntOp, Op, Rep, Type},
    unit::Reason,
};

/// Integers of smaller magnitude than this are exact as floats.
const EXACT: i64 = 1 << 53;

macro_rules! c_functions {
    ($($name:ident($($arg:ident),*) = $method:ident;)*) => {$(
        extern "C" fn $name($($arg: f64),*) -> f64 {
            f64::$method($($arg),*)
        }
    )*};
}

c_functions! {
    sine(x) = sin;
    cosine(x) = cos;
    tangent(x) = tan;
    arctangent(x) = atan;
    exponential(x) = exp;
    logarithm(x) = ln;
    power(x, y) = powf;
}

extern "C" fn integer_power(base: f64, exponent: f64) -> f64 {
    vernacular_numeric::float::pow_integer(base, exponent)
}

pub fn is_binary(name: &str) -> bool {
    super::is_comparison(name) || matches!(name, "+" | "-" | "*" | "/" | "**")
}

pub fn is_unary(name: &str) -> bool {
    matches!(
        name,
        "-@" | "abs"
            | "magnitude"
            | "to_f"
            | "to_i"
            | "to_int"
            | "truncate"
            | "floor"
            | "ceil"
            | "zero?"
            | "positive?"
            | "negative?"
            | "nan?"
    )
}

impl Builder<'_> {
    fn float_op(&mut self, op: FloatOp, args: &[Id]) -> Id {
        self.emit(Op::Float(op), args, Rep::Float, Type::NONE)
    }

    fn require_floats(&mut self, comparison: Comparison, left: Id, right: Id, otherwise: Otherwise) {
        let holds = self.test(Op::FloatCompare(comparison), &[left, right]);
        self.require(holds, otherwise);
    }

    /// At least one operand is a float, and the other may be a fixnum.
    pub(super) fn float_binary(&mut self, name: &str, left: Slot, right: Slot, otherwise: Otherwise) {
        for integer in [left, right].into_iter().filter(|slot| slot.ty() == Type::FIXNUM && super::is_comparison(name))
        {
            let integer = self.boxed(integer);
            let (raised, limit) = (self.int_with(IntOp::Add, integer, 2 * EXACT), self.word(4 * EXACT as usize));
            self.require_below(raised, limit, otherwise);
        }
        // A negative base to a fractional power is a Complex, and the integer 0 to the power of NaN is 0.0.
        let above_zero = if left.ty() == Type::FIXNUM { Comparison::Less } else { Comparison::LessOrEqual };
        let has_integer_right = right.ty() == Type::FIXNUM;
        let (left, right, zero) = (self.unboxed(left), self.unboxed(right), self.graph.float(0.0));
        let result = self.comparison(name, Op::FloatCompare, left, right).unwrap_or_else(|| match name {
            "+" => self.float_op(FloatOp::Add, &[left, right]),
            "-" => self.float_op(FloatOp::Sub, &[left, right]),
            "*" => self.float_op(FloatOp::Mul, &[left, right]),
            "/" => self.float_op(FloatOp::Div, &[left, right]),
            _ if has_integer_right && self.graph.constant(right) == Some(2f64.to_bits()) => {
                self.float_op(FloatOp::Mul, &[left, left])
            }
            _ if has_integer_right => {
                let function = Op::Math("pow_integer", integer_power as *const () as usize);
                self.emit(function, &[left, right], Rep::Float, Type::NONE)
            }
            _ => {
                if !self.graph.constant(right).is_some_and(|bits| f64::from_bits(bits).fract() == 0.0) {
                    self.require_floats(above_zero, zero, left, otherwise);
                }
                self.emit(Op::Math("pow", power as *const () as usize), &[left, right], Rep::Float, Type::NONE)
            }
        });
        self.finish_with(result);
    }

    pub(super) fn float_unary(&mut self, name: &str, this: Slot, otherwise: Otherwise) {
        let (number, zero) = (self.unboxed(this), Slot::Const(Value::fixnum(0)));
        let whole = match name {
            "to_f" => return self.finish(this),
            "zero?" => return self.float_binary("==", this, zero, otherwise),
            "positive?" => return self.float_binary(">", this, zero, otherwise),
            "negative?" => return self.float_binary("<", this, zero, otherwise),
            "nan?" => return self.float_binary("!=", this, this, otherwise),
            "-@" | "abs" | "magnitude" => {
                let result = self.float_op(if name == "-@" { FloatOp::Neg } else { FloatOp::Abs }, &[number]);
                return self.finish_with(result);
            }
            "floor" => self.float_op(FloatOp::Floor, &[number]),
            "ceil" => self.float_op(FloatOp::Ceil, &[number]),
            _ => number,
        };
        let (magnitude, limit) = (self.float_op(FloatOp::Abs, &[whole]), self.graph.float(Value::FIXNUM_MAX as f64));
        self.require_floats(Comparison::Less, magnitude, limit, otherwise.because(Reason::Overflow));
        let integer = self.emit(Op::FloatToInt, &[whole], Rep::Word, Type::ANY);
        let integer = self.tag(integer);
        self.finish(integer);
    }

    pub(super) fn math_function(&mut self, at: &Instruction, name: &'static str, args: &[Slot]) {
        let function: Option<extern "C" fn(f64) -> f64> = match name {
            "sqrt" => None,
            "sin" => Some(sine),
            "cos" => Some(cosine),
            "tan" => Some(tangent),
            "atan" => Some(arctangent),
            "exp" => Some(exponential),
            "log" => Some(logarithm),
            _ => return,
        };
        let &[arg] = args else { return };
        self.for_each_number(at, arg, true, |this, arg, otherwise| {
            let (number, zero) = (this.unboxed(arg), this.graph.float(0.0));
            if matches!(name, "sqrt" | "log") {
                this.require_floats(Comparison::LessOrEqual, zero, number, otherwise);
            }
            let result = match function {
                Some(function) => this.emit(Op::Math(name, function as usize), &[number], Rep::Float, Type::NONE),
                None => {
                    // The root of -0.0 is 0.0.
                    let magnitude = this.float_op(FloatOp::Abs, &[number]);
                    this.float_op(FloatOp::Sqrt, &[magnitude])
                }
            };
            this.finish_with(result);
        });
    }
}
