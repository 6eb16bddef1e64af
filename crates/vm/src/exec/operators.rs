//! The interpreter's short cuts for operators on fixnums, floats and arrays.

use vernacular_bytecode::Operator::{self, *};
use vernacular_numeric::int;

use crate::{
    Array, Value, Vm,
    code::{Instruction, site::Seen},
    heap::Flags,
};

#[inline(always)]
fn compare<T: PartialOrd>(operator: Operator, left: T, right: T) -> Option<Value> {
    Some(Value::bool(match operator {
        Less => left < right,
        LessOrEqual => left <= right,
        Greater => left > right,
        GreaterOrEqual => left >= right,
        Equal | Case => left == right,
        NotEqual => left != right,
        _ => return None,
    }))
}

#[inline(always)]
fn on_fixnums(operator: Operator, left: i64, right: i64) -> Option<Value> {
    Value::try_fixnum(match operator {
        Add => left + right,
        Sub => left - right,
        Mul => left.checked_mul(right)?,
        Div => int::div(left, right)?,
        Mod => int::modulo(left, right)?,
        ShiftLeft => int::shl(left, right)?,
        ShiftRight => int::shr(left, right)?,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        _ => return compare(operator, left, right),
    })
}

#[inline(always)]
fn on_floats(vm: &Vm, operator: Operator, left: f64, right: f64) -> Option<Value> {
    Some(vm.float(match operator {
        Add => left + right,
        Sub => left - right,
        Mul => left * right,
        Div => left / right,
        _ => return compare(operator, left, right),
    }))
}

impl Vm {
    #[inline(always)]
    fn plain_array(&self, value: Value) -> Option<Array> {
        value.as_array().filter(|&array| self.class_of(array) == self.classes.array)
    }

    /// The result of an operator, if there is a short cut to it.
    #[inline(always)]
    pub(super) fn operate(&self, at: &Instruction, operator: Operator, lhs: Value, rhs: Value) -> Option<Value> {
        if let (Some(left), Some(right)) = (lhs.as_fixnum(), rhs.as_fixnum()) {
            let result = on_fixnums(operator, left, right);
            let unusual = if result.is_none() && operator != Index { Seen::UNUSUAL } else { 0 };
            at.note(Seen::FIXNUM_RECEIVER | Seen::FIXNUM_ARGUMENT | unusual);
            return result;
        }
        if let (Some(left), Some(right)) = (lhs.as_flonum(), rhs.as_flonum()) {
            at.note(Seen::FLOAT_RECEIVER | Seen::FLOAT_ARGUMENT);
            return on_floats(self, operator, left, right);
        }
        match (operator, rhs.as_fixnum()) {
            (Index, Some(index)) => {
                let array = self.plain_array(lhs)?;
                let element = array.get(index as usize);
                at.note(
                    Seen::ARRAY_RECEIVER | Seen::FIXNUM_ARGUMENT | if element.is_none() { Seen::UNUSUAL } else { 0 },
                );
                element.or_else(|| Some(array.at(index)))
            }
            (ShiftLeft, _) => {
                let array =
                    self.plain_array(lhs).filter(|array| !lhs.is_frozen() && array.len() < Array::MAX_LENGTH)?;
                at.note(Seen::ARRAY_RECEIVER | Seen::OTHER_ARGUMENT);
                array.push(rhs);
                Some(lhs)
            }
            _ => None,
        }
    }

    /// Does `receiver[index] = value`, if there is a short cut.
    #[inline(always)]
    pub(super) fn store_element(&self, at: &Instruction, receiver: Value, index: Value, value: Value) -> bool {
        let (Some(array), Some(index)) = (self.plain_array(receiver), index.as_fixnum()) else { return false };
        let is_usual = (index as usize) < array.len() && receiver.cell().is_some_and(|cell| !cell.has(Flags::FROZEN));
        at.note(Seen::ARRAY_RECEIVER | Seen::FIXNUM_ARGUMENT | if is_usual { 0 } else { Seen::UNUSUAL });
        if is_usual {
            array.set(index as usize, value);
        }
        is_usual
    }
}
