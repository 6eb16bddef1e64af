//! Padding a string to a width.

use super::{ascii_in, check_size};
use crate::{encoding::check_compatible, prelude::*};

/// Pads with `left_share` of the missing characters before the string, and the rest after it.
fn justify(vm: &Vm, this: Str, width: i64, pad: Option<ToStr>, left_share: fn(usize) -> usize) -> Result<Str> {
    let spaces = || vm.string_in(ascii_in(b" ", this.encoding()), this.encoding());
    let pad = pad.map_or_else(spaces, |ToStr(pad)| pad);
    let encoding = check_compatible(vm, this, pad)?;
    if pad.is_empty() {
        return Err(vm.argument_error("zero width padding"));
    }
    let missing = (width.max(0) as usize).saturating_sub(this.char_count());
    if missing == 0 {
        return Ok(this.copy(vm));
    }
    let unit = pad.char_count();
    let most = (missing / unit + 2).checked_mul(pad.len()).filter(|&bytes| bytes < isize::MAX as usize);
    let most = check_size(vm, this.len() + most.ok_or_else(|| vm.argument_error("argument too big"))?)?;
    let padded = vm.string_with_capacity(most, encoding);
    let fill = |count: usize| match *pad.bytes() {
        [byte] => padded.push_repeated(byte, count),
        _ => {
            (0..count / unit).for_each(|_| padded.push_bytes(pad.bytes()));
            padded.push_bytes(&pad.bytes()[..pad.byte_offset(count % unit).unwrap_or(0)]);
        }
    };
    fill(left_share(missing));
    padded.push_bytes(this.bytes());
    fill(missing - left_share(missing));
    Ok(padded)
}

#[method(String, "ljust")]
fn ljust(vm: &Vm, this: Str, ToInt(width): ToInt, pad: Option<ToStr>) -> Result<Str> {
    justify(vm, this, width, pad, |_| 0)
}

#[method(String, "rjust")]
fn rjust(vm: &Vm, this: Str, ToInt(width): ToInt, pad: Option<ToStr>) -> Result<Str> {
    justify(vm, this, width, pad, |missing| missing)
}

#[method(String, "center")]
fn center(vm: &Vm, this: Str, ToInt(width): ToInt, pad: Option<ToStr>) -> Result<Str> {
    justify(vm, this, width, pad, |missing| missing / 2)
}
