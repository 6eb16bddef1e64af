//! The interpreter's calls and operators: its short cuts for fixnums, floats and arrays, and what it notes for the JIT.

use vernacular_bytecode::{
    Op,
    Operator::{self, *},
};
use vernacular_numeric::int;

use crate::{
    Args, Array, Block, Env, MethodBody, Result, Value, Vm,
    class::lookup::SET_INDEX_BIT,
    code::{
        Instruction,
        site::{CallSite, Seen},
    },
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
    /// Calls a method, with no splat or keyword.
    #[inline(always)]
    pub(super) fn send_at(
        &self,
        at: &Instruction,
        site: &CallSite,
        receiver: Value,
        args: Args,
        block: Block,
        env: Env,
    ) -> Result {
        site.tally();
        match self.first_target(site, receiver).map(|method| (method, &method.data().body)) {
            Some((_, MethodBody::Bytecode(closure))) => self.call_closure(closure, receiver, args, block),
            Some((method, MethodBody::Builtin(builtin))) => {
                at.note(args.first().map_or(0, |&first| Seen::argument(first)));
                self.in_builtin(method, || (builtin.function)(self, receiver, args, block))
            }
            Some((_, MethodBody::Reader(attribute)))
                if args.is_empty()
                    && let Some(value) = attribute.access.get().read(receiver) =>
            {
                Ok(value)
            }
            _ => self.send_slowly(at, receiver, args, block, env),
        }
    }

    #[inline(never)]
    fn send_slowly(&self, at: &Instruction, receiver: Value, args: Args, block: Block, env: Env) -> Result {
        at.note(Seen::receiver(self, receiver) | args.first().map_or(0, |&first| Seen::argument(first)));
        receiver.as_proc().inspect(|&proc| at.call_site().note_callee(proc.into()));
        self.dispatch_at(at.call_site(), receiver, args, block, env.this())
    }

    #[inline(always)]
    fn is_intact(&self, bit: u32, env: Env) -> bool {
        self.redefined_operators.get() & bit == 0 || env.code().source.is_core
    }

    #[inline(never)]
    pub(super) fn binary(&self, at: &Instruction, lhs: Value, rhs: Value, env: Env) -> Result {
        let Op::Binary { operator, .. } = at.op else { unreachable!("only an operator gets here") };
        if self.is_intact(1 << operator as u32, env)
            && let Some(result) = self.operate(at, operator, lhs, rhs)
        {
            return Ok(result);
        }
        let is_inexact = operator == Case && lhs.as_class().is_some_and(|class| class != self.class_of(rhs));
        at.note(Seen::receiver(self, lhs) | Seen::argument(rhs) | if is_inexact { Seen::UNUSUAL } else { 0 });
        self.send_at(at, at.call_site(), lhs, std::slice::from_ref(&rhs).into(), Block::NONE, env)
    }

    #[inline(never)]
    pub(super) fn set_index(&self, at: &Instruction, [receiver, args @ ..]: [Value; 3], env: Env) -> Result {
        if self.is_intact(SET_INDEX_BIT, env) && self.store_element(at, receiver, args[0], args[1]) {
            return Ok(args[1]);
        }
        self.send_at(at, at.call_site(), receiver, args[..].into(), Block::NONE, env)
    }

    #[inline(always)]
    fn plain_array(&self, value: Value) -> Option<Array> {
        value.as_array().filter(|&array| self.class_of(array) == self.classes.array)
    }

    /// The result of an operator, if there is a short cut to it.
    #[inline(always)]
    fn operate(&self, at: &Instruction, operator: Operator, lhs: Value, rhs: Value) -> Option<Value> {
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
                let array = self.plain_array(lhs).filter(|array| !lhs.is_frozen() && array.try_reserve_one())?;
                at.note(Seen::ARRAY_RECEIVER | Seen::OTHER_ARGUMENT);
                array.push(rhs);
                Some(lhs)
            }
            _ => None,
        }
    }

    /// Does `receiver[index] = value`, if there is a short cut.
    #[inline(always)]
    fn store_element(&self, at: &Instruction, receiver: Value, index: Value, value: Value) -> bool {
        let (Some(array), Some(index)) = (self.plain_array(receiver), index.as_fixnum()) else { return false };
        let is_usual = (index as usize) < array.len() && receiver.cell().is_some_and(|cell| !cell.has(Flags::FROZEN));
        at.note(Seen::ARRAY_RECEIVER | Seen::FIXNUM_ARGUMENT | if is_usual { 0 } else { Seen::UNUSUAL });
        if array.is_shared() {
            at.note(Seen::SHARED_ELEMENTS);
        }
        if is_usual {
            array.set(index as usize, value);
        }
        is_usual
    }
}
