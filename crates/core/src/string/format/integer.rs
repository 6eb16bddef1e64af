//! `%d`, `%x`, `%o` and `%b`.

use num_bigint::{BigInt, Sign};

use super::{Numeral, Style};
use crate::{numeric::big, prelude::*};

pub(super) fn numeral(integer: Value, conversion: u8, style: Style) -> Numeral {
    let (radix, marker, highest): (u32, _, _) = match conversion {
        b'x' => (16, "0x", 'f'),
        b'X' => (16, "0X", 'F'),
        b'o' => (8, "0", '7'),
        b'b' => (2, "0b", '1'),
        b'B' => (2, "0B", '1'),
        _ => (10, "", '9'),
    };
    let (is_negative, mut digits) = match (integer.as_fixnum(), radix) {
        (Some(small), 10) => (small < 0, small.unsigned_abs().to_string()),
        (Some(small @ 0..), 16) => (false, format!("{small:x}")),
        _ => {
            big(integer).map(|big| (big.sign() == Sign::Minus, big.magnitude().to_str_radix(radix))).unwrap_or_default()
        }
    };
    // Without a sign, a negative number is in two's complement, and `..` stands for its endless leading ones.
    let is_complement = is_negative && radix != 10 && !style.plus && !style.space;
    if is_complement {
        let wrapped =
            (BigInt::ONE << ((digits.len() + 1) * radix.ilog2() as usize)) + &*big(integer).unwrap_or_default();
        digits = wrapped.to_str_radix(radix);
    }
    if conversion == b'X' {
        digits.make_ascii_uppercase();
    }
    let (filler, dots) = if is_complement { (highest, "..") } else { ('0', "") };
    let is_zero = digits == "0";
    if is_complement {
        digits = format!("{highest}{}", digits.trim_start_matches(highest));
    } else if is_zero && style.precision == Some(0) && !(radix == 8 && style.alternate) {
        digits.clear();
    }
    let missing = style.precision.unwrap_or(0).saturating_sub(dots.len() + digits.len());
    if missing > 0 {
        digits.insert_str(0, &filler.to_string().repeat(missing));
    }
    let has_marker = style.alternate && !is_zero && !(radix == 8 && (is_complement || missing > 0));
    let prefix = [style.sign(is_negative && !is_complement), if has_marker { marker } else { "" }, dots].concat();
    Numeral { prefix, digits, filler: style.precision.is_none().then_some(filler as u8) }
}
