//! The costly operations on integers of many words. `dashu-int` has faster algorithms for them than `num-bigint`, which
//! holds the numbers: at 280,000 bits it multiplies three times as fast, and divides six times.

use dashu_int::{IBig, UBig, ops::DivRemEuclid};
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{Signed, Zero};

/// Past this size, the faster algorithms repay the copying.
pub const BITS: u64 = 4096;

fn import(number: &BigInt) -> IBig {
    let size = IBig::from(UBig::from_words(&number.magnitude().to_u64_digits()));
    if number.is_negative() { -size } else { size }
}

fn export(number: &IBig) -> BigInt {
    let (sign, words) = number.as_sign_words();
    let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();
    BigInt::from_biguint(if sign == dashu_int::Sign::Negative { Sign::Minus } else { Sign::Plus }, BigUint::new(halves))
}

pub fn multiply(a: &BigInt, b: &BigInt) -> BigInt {
    export(&(import(a) * import(b)))
}

pub fn pow(base: &BigInt, exponent: u32) -> BigInt {
    export(&import(base).pow(exponent as usize))
}

/// The divisor is not zero.
pub fn divmod(a: &BigInt, b: &BigInt) -> (BigInt, BigInt) {
    let (quotient, rest) = import(a).div_rem_euclid(import(b));
    let (quotient, rest) = (export(&quotient), export(&rest.into()));
    if b.is_negative() && !rest.is_zero() { (quotient - 1, rest + b) } else { (quotient, rest) }
}

pub fn to_string(number: &BigInt, radix: u32) -> String {
    import(number).in_radix(radix as _).to_string()
}

#[cfg(test)]
mod tests {
    use num_integer::Integer;

    use super::*;

    #[test]
    fn the_two_libraries_agree() {
        let sized = [(3, 2700), (7, 1500), (-3, 9001), (-11, 1201), (2, 8192)];
        let numbers = sized.map(|(base, exponent)| BigInt::from(base).pow(exponent));
        for a in &numbers {
            assert_eq!([10, 36].map(|radix| to_string(a, radix)), [10, 36].map(|radix| a.to_str_radix(radix)));
            assert_eq!(pow(a, 3), a.pow(3));
            for b in &numbers {
                assert_eq!(multiply(a, b), a * b);
                assert_eq!(divmod(a, b), a.div_mod_floor(b));
            }
        }
    }
}
