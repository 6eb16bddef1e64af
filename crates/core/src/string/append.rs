//! Joining and repeating strings.

use vernacular_vm::CodeRange;

use super::check_size;
use crate::{
    encoding::{character, check_compatible},
    prelude::*,
};

fn push_code(vm: &Vm, this: Str, code: Value) -> Result<()> {
    vm.check_frozen(this)?;
    let known = if this.is_empty() { Some(this.code_range()) } else { this.known_code_range() };
    check_size(vm, this.len() + 8)?;
    let is_ascii = match (code.as_fixnum(), this.encoding()) {
        (Some(byte @ 0..=0x7f), encoding) if encoding.min_length() == 1 => {
            this.push_bytes(&[byte as u8]);
            true
        }
        (Some(byte @ 0x80..=0xff), Encoding::BINARY | Encoding::US_ASCII) => {
            this.set_encoding(Encoding::BINARY);
            this.push_bytes(&[byte as u8]);
            false
        }
        (_, encoding) => {
            this.push_bytes(&character(vm, code, encoding)?);
            false
        }
    };
    this.set_code_range(match known {
        Some(CodeRange::Ascii) if is_ascii => known,
        Some(CodeRange::Ascii | CodeRange::Valid) => Some(CodeRange::Valid),
        _ => None,
    });
    Ok(())
}

#[method(String, "<<")]
fn push(vm: &Vm, this: Str, other: Value) -> Result<Str> {
    let other = match other.as_string() {
        Some(other) => other,
        None if other.is_integer() => return push_code(vm, this, other).map(|()| this),
        None => vm.to_str(other)?,
    };
    vm.check_frozen(this)?;
    this.append(vm, other)?;
    Ok(this)
}

#[method(String, "concat")]
fn concat(vm: &Vm, this: Str, others: Args) -> Result<Str> {
    vm.check_frozen(this)?;
    if let [only] = *others {
        return push(vm, this, only);
    }
    // An argument may be this string, and means it as it was.
    let joined = others.iter().try_fold(vm.string_in("", this.encoding()), |joined, &other| push(vm, joined, other))?;
    push(vm, this, joined.value())
}

#[method(String, "prepend")]
fn prepend(vm: &Vm, this: Str, others: Args) -> Result<Str> {
    vm.check_frozen(this)?;
    let joined = vm.string_in("", this.encoding());
    others.iter().try_for_each(|&other| joined.append(vm, vm.to_str(other)?))?;
    super::index::replace_range(vm, this, 0..0, joined)?;
    Ok(this)
}

#[method(String, "append_as_bytes")]
fn append_as_bytes(vm: &Vm, this: Str, others: Args) -> Result<Str> {
    vm.check_frozen(this)?;
    let mut bytes = smallvec::SmallVec::<[u8; 64]>::new();
    for &other in others.iter() {
        match (other.as_string(), super::bytes::low_bits(other)) {
            (Some(text), _) => bytes.extend_from_slice(text.bytes()),
            (_, Some(bits)) => bytes.push(bits as u8),
            _ => return Err(vm.wrong_type(other, "String or Integer")),
        }
        check_size(vm, this.len() + bytes.len())?;
    }
    this.push_bytes(&bytes);
    Ok(this)
}

#[method(String, "+")]
fn plus(vm: &Vm, this: Str, ToStr(other): ToStr) -> Result<Str> {
    let encoding = check_compatible(vm, this, other)?;
    let sum = vm.string_with_capacity(check_size(vm, this.len() + other.len())?, encoding);
    sum.push_bytes(this.bytes());
    sum.push_bytes(other.bytes());
    if [this, other].iter().all(|part| part.known_code_range() == Some(CodeRange::Ascii)) {
        sum.set_code_range(Some(CodeRange::Ascii));
    }
    Ok(sum)
}

#[method(String, "*")]
fn times(vm: &Vm, this: Str, ToInt(count): ToInt) -> Result<Str> {
    if count < 0 {
        return Err(vm.argument_error("negative argument"));
    }
    let length = count.checked_mul(this.len() as i64).ok_or_else(|| vm.argument_error("argument too big"))?;
    let length = check_size(vm, length as usize)?;
    let repeated = vm.string_with_capacity(length, this.encoding());
    repeated.push_repeated(this.bytes().first().copied().unwrap_or(0), length);
    if this.len() > 1 && length > 0 {
        let (bytes, mut filled) = (repeated.edit(), this.len());
        bytes[..filled].copy_from_slice(this.bytes());
        while filled < length {
            bytes.copy_within(..filled.min(length - filled), filled);
            filled *= 2;
        }
    }
    repeated.set_code_range(this.known_code_range().filter(|&range| range == CodeRange::Ascii));
    Ok(repeated)
}
