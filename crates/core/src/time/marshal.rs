//! Times in Marshal's format: two words of packed fields in UTC, and hidden variables for what they cannot hold.

use vernacular_numeric::{BigInt, BinaryOp, Number, Rounding, Sign};

use super::{
    BILLION, Instant,
    calendar::{self, Civil},
    exactly, fields, minus, plus, small, split, times, to_exact,
    zone::{self, Choice, Zone},
};
use crate::{
    numeric::{OrRaise, number, number_value},
    prelude::*,
};

const FIRST_YEAR: i64 = 1900;
const LAST_YEAR: i64 = FIRST_YEAR + 0xffff;

/// The distance of a year beyond the packed range, as a length in Marshal's form and then that many bytes.
fn year_extension(distance: &Number) -> Vec<u8> {
    let bytes = distance.as_integer().unwrap_or_default().magnitude().to_bytes_le();
    let length = match u8::try_from(bytes.len()) {
        Ok(length @ ..123) => vec![length + 5],
        _ => [&[4][..], &(bytes.len() as u32).to_le_bytes()].concat(),
    };
    [length, bytes].concat()
}

#[method(Time, private)]
fn _dump(vm: &Vm, this: Value, _depth: Option<Value>) -> Result<Str> {
    let time: Instant = vm.convert(this)?;
    let Civil { year, month, day, hour, minute, second, nanos, .. } = Civil::at(&time.nanos);
    let packed_year = match year {
        Number::Int(year) => year.clamp(FIRST_YEAR, LAST_YEAR),
        _ if year.is_negative() => FIRST_YEAR,
        _ => LAST_YEAR,
    };
    let (is_utc, (micros, nanos)) = (matches!(time.zone, Zone::Utc), split(&nanos, 1000));
    let high =
        1 << 31 | i64::from(is_utc) << 30 | (packed_year - FIRST_YEAR) << 14 | (month - 1) << 10 | day << 5 | hour;
    let low = minute << 26 | second << 20 | small(&micros, Rounding::Floor);
    let text = vm.string_in((low << 32 | high).to_le_bytes(), Encoding::BINARY);
    if year != packed_year.into() {
        text.push_bytes(&year_extension(&minus(&year, &packed_year.into())));
    }
    vm.ivars(this).into_iter().for_each(|(name, value)| vm.init_ivar(text, name, value));
    if !nanos.is_zero() {
        let exact = nanos.to_rational().or_raise(vm)?;
        vm.init_ivar(text, "nano_num", vm.big_integer(exact.numerator().clone()));
        vm.init_ivar(text, "nano_den", vm.big_integer(exact.denominator().clone()));
    }
    // Older readers want the whole nanoseconds, as packed decimal digits.
    if let whole @ 1.. = small(&nanos, Rounding::Floor) {
        let digits = [((whole / 100) << 4 | (whole / 10 % 10)) as u8, ((whole % 10) << 4) as u8];
        vm.init_ivar(text, "submicro", vm.string_in(&digits[..1 + usize::from(digits[1] != 0)], Encoding::BINARY));
    }
    if !is_utc {
        vm.init_ivar(text, "offset", number_value(vm, time.offset.clone()));
    }
    let name =
        if let Zone::Object(object) = time.zone { vm.call(object, "name", &[])? } else { fields::zone(vm, time) };
    vm.init_ivar(text, "zone", name);
    Ok(text)
}

/// The nanoseconds beyond the packed microseconds.
fn extra_nanos(vm: &Vm, text: Str) -> Result<Number> {
    if let Some((top, bottom)) = vm.find_ivar(text, "nano_num").zip(vm.find_ivar(text, "nano_den")) {
        let top = to_exact(vm, top)?.to_rational().or_raise(vm)?.into_owned();
        return Ok(exactly(&top.into(), BinaryOp::Div, &to_exact(vm, bottom)?));
    }
    let packed = vm.ivar(text, "submicro").as_string().map(|packed| packed.bytes().to_vec()).unwrap_or_default();
    let digits = packed.iter().flat_map(|byte| [byte >> 4, byte & 15]).chain([0; 3]).take(3);
    Ok(digits.fold(0, |sum, digit| sum * 10 + i64::from(digit)).into())
}

#[method(Time, singleton, private)]
fn _load(vm: &Vm, class: Class, ToStr(text): ToStr) -> Result {
    let Some((&words, extension)) = text.bytes().split_first_chunk() else {
        return Err(vm.type_error("marshaled time format differ"));
    };
    let words = u64::from_le_bytes(words);
    let bits = |start: u32, length: u32| (words >> start & ((1 << length) - 1)) as i64;
    if bits(31, 1) == 0 {
        return Ok(zone::local(vm, (bits(0, 31) * BILLION + bits(32, 32) * 1000).into()).wrap(vm, class));
    }
    let distance = match extension {
        [length @ 1..=4, rest @ ..] => rest.get(usize::from(*length)..).unwrap_or_default(),
        _ => extension.get(1..).unwrap_or_default(),
    };
    let distance = BigInt::from_bytes_le(if bits(14, 16) == 0 { Sign::Minus } else { Sign::Plus }, distance);
    let year = plus(&(FIRST_YEAR + bits(14, 16)).into(), &distance.into());
    let seconds = calendar::seconds_at(&year, [bits(10, 4) + 1, bits(5, 5), bits(0, 5), bits(58, 6), bits(52, 6)]);
    let nanos = plus(&plus(&times(&seconds, BILLION), &(bits(32, 20) * 1000).into()), &extra_nanos(vm, text)?);

    let name = vm.ivar(text, "zone").as_string();
    let offset = vm.find_ivar(text, "offset").filter(|&offset| number(offset).is_some());
    let offset = offset.map(|offset| vm.rescue(vm.classes.argument_error, Choice::of(vm, class, Some(offset), "")));
    let time = match offset.transpose()?.and_then(std::result::Result::ok) {
        _ if bits(30, 1) == 1 => Instant::utc(nanos),
        None => zone::local(vm, nanos),
        Some(offset) => match name.map(|name| zone::find(vm, class, name.value())).transpose()?.flatten() {
            Some(object) => Instant { zone: Zone::Object(object), ..offset.at(vm, nanos)? },
            None => Instant { zone: Zone::Fixed(name.into()), ..offset.at(vm, nanos)? },
        },
    };
    let time = time.wrap(vm, class);
    for (name, value) in vm.ivars(text).into_iter().filter(|(name, _)| name.bytes(vm).starts_with(b"@")) {
        vm.init_ivar(time, name, value);
    }
    Ok(time)
}
