//! Arithmetic on huge integers, which takes enough memory to be refused and enough time to need interrupting.

use vernacular_numeric::{BigInt, BinaryOp, Limit, Number};

use crate::{prelude::*, system::aside::work_aside};

/// From this many bits on, multiplying, dividing and printing take long enough to be worth a thread.
pub(super) const SLOW_BITS: u64 = 1 << 22;
/// How many times its own size a slow operation may need.
const WORKING_SPACE: usize = 8;

/// Applies `work` to integers. If it `is_slow`, it runs where it can be interrupted.
#[inline]
pub(super) fn compute<T: Send + 'static, const N: usize>(
    vm: &Vm,
    is_slow: bool,
    operands: [&BigInt; N],
    work: impl FnOnce([&BigInt; N]) -> T + Send + 'static,
) -> Result<T> {
    if !is_slow || vm.limits().is_some() {
        return Ok(work(operands));
    }
    vm.ensure_memory(WORKING_SPACE * operands.iter().map(|it| it.bits() as usize / 8).sum::<usize>())?;
    let copies = operands.map(BigInt::clone);
    work_aside(vm, move || work(copies.each_ref()))
}

/// `a op b`
#[inline]
pub(super) fn binary(
    vm: &Vm,
    a: &BigInt,
    op: BinaryOp,
    b: &BigInt,
    limit: Limit,
) -> Result<vernacular_numeric::Result<Number>> {
    let (left, right) = (a.bits(), b.bits());
    let count = || u64::try_from(b.magnitude()).unwrap_or(u64::MAX);
    let (bits, is_slow) = match op {
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod => (left + right, left.min(right) > SLOW_BITS / 16),
        BinaryOp::Pow => (left.saturating_sub(1).saturating_mul(count()), true),
        BinaryOp::Shl if b.sign() == vernacular_numeric::Sign::Plus => (left.saturating_add(count()), false),
        _ => (left.max(right), false),
    };
    // What passes the limit is refused at once.
    if bits < SLOW_BITS || bits > limit.0 {
        return Ok(op.on_integers(a, b, limit));
    }
    vm.ensure_memory(bits as usize / 8 * if is_slow { WORKING_SPACE } else { 2 })?;
    compute(vm, is_slow, [a, b], move |[a, b]| op.on_integers(a, b, limit))
}
