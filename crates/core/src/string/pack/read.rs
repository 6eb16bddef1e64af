//! `String#unpack` and `String#unpack1`.

use num_bigint::{BigInt, Sign};

use super::{Count, Directive, Layout, NumberKind, POINTEES, Template, digit_place, pointer_to, text};
use crate::{
    prelude::*,
    support::{self, check_size},
};

/// Takes each value, and says whether it wants more.
type Sink<'a> = &'a mut dyn FnMut(Value) -> Result<bool>;

struct Unpacker<'a> {
    vm: &'a Vm,
    bytes: &'a [u8],
    position: usize,
    pointees: Value,
    /// A number for which there are too few bytes is nil, and not left out.
    pads: bool,
}

impl<'a> Unpacker<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// Takes as many bytes as there are, up to `most`.
    fn take(&mut self, most: usize) -> &'a [u8] {
        let taken = &self.rest()[..most.min(self.rest().len())];
        self.position += taken.len();
        taken
    }

    fn binary(&self, bytes: impl AsRef<[u8]>) -> Value {
        self.vm.string_in(bytes, Encoding::BINARY).value()
    }

    #[inline]
    fn number(&mut self, layout: Layout) -> Result<Option<Value>> {
        let Some(bytes) = self.rest().get(..layout.size) else { return Ok(None) };
        self.position += layout.size;
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if layout.is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
        let spare = 64 - 8 * layout.size;
        Ok(Some(match layout.kind {
            NumberKind::Unsigned => bits.into_value(self.vm)?,
            NumberKind::Signed => self.vm.integer((bits << spare) as i64 >> spare),
            NumberKind::Float if layout.size == 4 => self.vm.float(f32::from_bits(bits as u32).into()),
            NumberKind::Float => self.vm.float(f64::from_bits(bits)),
        }))
    }

    fn code_point(&mut self) -> Result<Option<Value>> {
        let Some(&first) = self.rest().first() else { return Ok(None) };
        let malformed = |detail: &str| Err(self.vm.argument_error(format!("malformed UTF-8 character{detail}")));
        let (length, given) = (first.leading_ones() as usize, self.rest().len());
        let code = match length {
            0 => first.into(),
            1 | 7.. => return malformed(""),
            _ if length > given => return malformed(&format!(" (expected {length} bytes, given {given} bytes)")),
            _ if self.rest()[1..length].iter().any(|byte| byte & 0xc0 != 0x80) => return malformed(""),
            _ => self.rest()[1..length]
                .iter()
                .fold(i64::from(first & 0x7f >> length), |code, byte| code << 6 | i64::from(byte & 0x3f)),
        };
        if code < [0, 0, 0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000][length] {
            return Err(self.vm.argument_error("redundant UTF-8 sequence"));
        }
        self.position += length.max(1);
        Ok(Some(Value::fixnum(code)))
    }

    fn compressed_integer(&mut self) -> Result<Option<Value>> {
        let last = self.rest().iter().position(u8::is_ascii);
        let digits: Vec<_> =
            self.take(last.map_or(usize::MAX, |last| last + 1)).iter().map(|byte| byte & 0x7f).collect();
        Ok(last.and(BigInt::from_radix_be(Sign::Plus, &digits, 128)).map(|number| self.vm.big_integer(number)))
    }

    /// Follows a pointer, for `length` bytes or else up to a zero byte.
    fn pointer(&mut self, length: Option<usize>) -> Result<Option<Value>> {
        let Some(&address) = self.rest().first_chunk() else { return Ok(None) };
        let address = u64::from_ne_bytes(address);
        self.position += size_of::<u64>();
        if address == 0 {
            return Ok(Some(Value::NIL));
        }
        let pointees = self.pointees.as_array().ok_or_else(|| self.vm.argument_error("no associated pointer"))?;
        let text = pointees.iter().find(|&text| pointer_to(text) == address).and_then(Value::as_string);
        let text = text.ok_or_else(|| self.vm.argument_error("non associated pointer"))?;
        let end = length.or_else(|| memchr::memchr(0, text.bytes())).unwrap_or(usize::MAX);
        Ok(Some(if end < text.len() { self.binary(&text.bytes()[..end]) } else { text.value() }))
    }

    fn padded_text(&mut self, letter: u8, count: Count) -> Value {
        let before_zero = |bytes: &[u8]| memchr::memchr(0, bytes).unwrap_or(bytes.len());
        let bytes = self.take(count.or(1, if letter == b'Z' { before_zero(self.rest()) + 1 } else { usize::MAX }));
        self.binary(match letter {
            b'A' => &bytes[..bytes.iter().rposition(|byte| !matches!(byte, 0 | b' ')).map_or(0, |last| last + 1)],
            b'Z' => &bytes[..before_zero(bytes)],
            _ => bytes,
        })
    }

    fn digits(&mut self, letter: u8, count: Count) -> Result {
        let width = digit_place(letter, 0).0;
        let count = check_size(self.vm, count.or(1, usize::MAX).min(self.rest().len() * 8 / width))?;
        let bytes = self.take((count * width).div_ceil(8));
        let (per_byte, mask) = (8 / width, (1 << width) - 1);
        let mut digits = vec![0; count];
        for place in 0..per_byte.min(count) {
            let shift = digit_place(letter, place).1;
            for (digit, byte) in digits[place..].iter_mut().step_by(per_byte).zip(bytes) {
                *digit = b"0123456789abcdef"[usize::from(byte >> shift & mask & 0xf)];
            }
        }
        Ok(self.vm.string_in(digits, Encoding::US_ASCII).value())
    }

    fn encoded_text(&mut self, letter: u8, count: Count) -> Result {
        let mut rest = self.take(usize::MAX);
        let bytes = match letter {
            b'm' if count == Count::Exactly(0) => {
                text::decode_strict_base64(rest).ok_or_else(|| self.vm.argument_error("invalid base64"))?
            }
            b'm' => text::decode_base64(rest),
            b'M' => text::decode_quoted_printable(rest),
            _ => {
                let bytes = text::decode_uu(&mut rest);
                self.position -= rest.len();
                bytes
            }
        };
        check_size(self.vm, bytes.len())?;
        Ok(self.binary(bytes))
    }

    fn seek(&mut self, letter: u8, position: Option<usize>) -> Result<bool> {
        let outside = || self.vm.argument_error(format!("{} outside of string", letter as char));
        self.position = position.filter(|&position| position <= self.bytes.len()).ok_or_else(outside)?;
        Ok(true)
    }

    #[inline]
    fn repeat(&mut self, count: usize, sink: Sink, read: impl Fn(&mut Self) -> Result<Option<Value>>) -> Result<bool> {
        for _ in 0..count {
            let Some(value) = read(self)? else { break };
            if !sink(value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Carries out a directive, and says whether the sink wants more.
    fn apply(
        &mut self,
        template: &Template,
        Directive { letter, layout, count }: Directive,
        sink: Sink,
    ) -> Result<bool> {
        let (times, left) = (count.or(1, usize::MAX), self.rest().len());
        match (letter, layout) {
            (_, Some(layout)) => {
                let missing = (self.pads && count != Count::All).then_some(Value::NIL);
                support::check_length(self.vm, count.or(1, 0))?;
                self.repeat(times, sink, |unpacker| Ok(unpacker.number(layout)?.or(missing)))
            }
            (b'U', _) => self.repeat(times, sink, Self::code_point),
            (b'w', _) => self.repeat(times, sink, Self::compressed_integer),
            (b'p', _) => self.repeat(times, sink, |unpacker| unpacker.pointer(None)),
            (b'P', _) => self.repeat(1, sink, |unpacker| unpacker.pointer(Some(count.or(1, left)))),
            (b'a' | b'A' | b'Z', _) => sink(self.padded_text(letter, count)),
            (b'b' | b'B' | b'h' | b'H', _) => sink(self.digits(letter, count)?),
            (b'm' | b'M' | b'u', _) => sink(self.encoded_text(letter, count)?),
            (b'x', _) => self.seek(letter, Some(self.position + count.or(1, left))),
            (b'X', _) => self.seek(letter, self.position.checked_sub(count.or(1, left))),
            (b'@', _) => self.seek(letter, Some(count.or(0, left))),
            _ => Err(template.unknown(self.vm, letter)),
        }
    }
}

fn unpack_into(vm: &Vm, this: Str, template: Str, keywords: Keywords, pads: bool, sink: Sink) -> Result<()> {
    let [offset] = keywords.only(vm, ["offset"])?;
    let position = match offset.map_or(Ok(0), |offset| vm.to_i64(offset))? {
        ..0 => return Err(vm.argument_error("offset can't be negative")),
        offset if offset as usize > this.len() => return Err(vm.argument_error("offset outside of string")),
        offset => offset as usize,
    };
    let mut template = Template::new(vm, template, "unpack");
    let mut unpacker = Unpacker { vm, bytes: this.bytes(), position, pointees: vm.ivar(this, POINTEES), pads };
    while let Some(directive) = template.next(vm)?
        && unpacker.apply(&template, directive, sink)?
    {}
    Ok(())
}

#[method(String, "unpack")]
fn unpack(vm: &Vm, this: Str, ToStr(template): ToStr, keywords: Keywords, block: Block) -> Result<Option<Array>> {
    if block.is_given() {
        // The block may change the string.
        let snapshot = this.copy(vm);
        crate::support::copying::copy_variables(vm, snapshot.value(), this.value());
        unpack_into(vm, snapshot, template, keywords, false, &mut |value| block.call(vm, &[value]).map(|_| true))?;
        return Ok(None);
    }
    let values = vm.array(&[]);
    unpack_into(vm, this, template, keywords, true, &mut |value| support::append(vm, values, value).map(|()| true))?;
    Ok(Some(values))
}

#[method(String, "unpack1")]
fn unpack1(vm: &Vm, this: Str, ToStr(template): ToStr, keywords: Keywords) -> Result {
    let mut first = Value::NIL;
    unpack_into(vm, this, template, keywords, false, &mut |value| {
        first = value;
        Ok(false)
    })?;
    Ok(first)
}
