//! `Array#pack`.

use super::{Count, Directive, Layout, NumberKind, POINTEES, Template, digit_place, pointer_to, text};
use crate::{numeric::to_big, prelude::*, string::bytes::low_bits, support::check_size};

struct Packer<'a> {
    vm: &'a Vm,
    items: Array,
    taken: usize,
    out: Str,
}

impl Packer<'_> {
    fn item(&mut self) -> Result {
        self.taken += 1;
        self.items.get(self.taken - 1).ok_or_else(|| self.vm.argument_error("too few arguments"))
    }

    /// The next item as a string, in which nil is an empty one.
    fn text(&mut self) -> Result<Str> {
        self.item()?.non_nil().map_or_else(|| Ok(self.vm.string("")), |item| self.vm.to_str(item))
    }

    #[inline]
    fn push(&self, bytes: &[u8]) -> Result<()> {
        check_size(self.vm, self.out.len() + bytes.len())?;
        self.out.push_bytes(bytes);
        Ok(())
    }

    fn pad(&self, byte: u8, count: usize) -> Result<()> {
        check_size(self.vm, self.out.len() + count)?;
        self.out.push_repeated(byte, count);
        Ok(())
    }

    /// Cuts the output to a length, or fills it out with zeros.
    fn resize(&self, length: usize) -> Result<()> {
        self.out.narrow(0..length.min(self.out.len()));
        self.pad(0, length - self.out.len())
    }

    fn number(&self, item: Value, layout: Layout) -> Result<()> {
        let bits = match (layout.kind, layout.size) {
            (NumberKind::Float, 4) => (self.vm.to_f64(item)? as f32).to_bits().into(),
            (NumberKind::Float, _) => self.vm.to_f64(item)?.to_bits(),
            _ => low_bits(self.vm.to_integer(item)?).unwrap_or_default(),
        };
        if layout.is_big_endian {
            self.push(&bits.to_be_bytes()[8 - layout.size..])
        } else {
            self.push(&bits.to_le_bytes()[..layout.size])
        }
    }

    /// UTF-8 as it was first defined, for any 31 bits.
    fn code_point(&self, item: Value) -> Result<()> {
        let code = self.vm.to_i64(self.vm.to_integer(item)?)?;
        let length = match code {
            0..0x80 => return self.push(&[code as u8]),
            0x80..0x8000_0000 => (code.ilog2() as usize - 1) / 5 + 1,
            _ => return Err(self.vm.range_error("pack(U): value out of range")),
        };
        let mut bytes = [30, 24, 18, 12, 6, 0].map(|shift| 0x80 | (code >> shift) as u8 & 0x3f);
        bytes[6 - length] |= !(0xff >> length);
        self.push(&bytes[6 - length..])
    }

    fn compressed_integer(&self, item: Value) -> Result<()> {
        let number = to_big(self.vm, item)?.to_biguint();
        let mut digits =
            number.ok_or_else(|| self.vm.argument_error("can't compress negative numbers"))?.to_radix_be(128);
        digits.iter_mut().rev().skip(1).for_each(|digit| *digit |= 0x80);
        self.push(&digits)
    }

    fn pointer(&self, item: Value, least_length: usize) -> Result<()> {
        let vm = self.vm;
        let Some(text) = item.non_nil().map(|item| vm.to_str(item)).transpose()? else { return self.pad(0, 8) };
        if text.len() < least_length {
            return Err(vm.argument_error(format!("too short buffer for P({} for {least_length})", text.len())));
        }
        let pointees = vm.ivar(self.out, POINTEES).as_array().unwrap_or_else(|| vm.array(&[]));
        pointees.push(text);
        vm.init_ivar(self.out, POINTEES, pointees);
        self.push(&pointer_to(text.value()).to_ne_bytes())
    }

    fn padded_text(&mut self, letter: u8, count: Count) -> Result<()> {
        let text = self.text()?;
        let length = count.or(1, text.len() + usize::from(letter == b'Z'));
        let kept = text.slice(self.vm, 0..length.min(text.len()));
        self.push(kept.bytes())?;
        self.pad(if letter == b'A' { b' ' } else { 0 }, length - kept.len())
    }

    fn digits(&mut self, letter: u8, count: Count) -> Result<()> {
        let text = self.text()?;
        let (wanted, width) = (count.or(1, text.len()), digit_place(letter, 0).0);
        let given = wanted.min(text.len());
        let value = |byte: u8| {
            if width == 1 {
                byte & 1
            } else if byte.is_ascii_alphabetic() {
                ((byte & 15) + 9) & 15
            } else {
                byte & 15
            }
        };
        let pack =
            |digits: &[u8]| digits.iter().enumerate().map(|(at, &it)| value(it) << digit_place(letter, at).1).sum();
        self.push(&text.bytes()[..given].chunks(8 / width).map(pack).collect::<Vec<u8>>())?;
        // Ruby counts missing bits as it does missing hexadecimal digits, two to a byte.
        self.pad(0, if width == 1 { (wanted - given).div_ceil(2) } else { wanted.div_ceil(2) - given.div_ceil(2) })
    }

    fn encoded_text(&mut self, letter: u8, count: Count) -> Result<()> {
        let (item, width) = (self.item()?, count.or(1, 1));
        let text = if letter == b'M' { self.vm.to_s(item)? } else { self.vm.to_str(item)? };
        let line = if width <= 2 { 45 } else { width / 3 * 3 };
        self.push(&match letter {
            b'm' => text::encode_base64(text.bytes(), (width > 0).then_some(line)),
            b'u' => text::encode_uu(text.bytes(), line.min(63)),
            _ => text::encode_quoted_printable(text.bytes(), if width <= 1 { 72 } else { width }),
        })
    }

    fn each_item(&mut self, count: Count, action: impl Fn(&Self, Value) -> Result<()>) -> Result<()> {
        (0..count.or(1, self.items.len().saturating_sub(self.taken))).try_for_each(|_| {
            let item = self.item()?;
            action(self, item)
        })
    }

    fn apply(&mut self, template: &Template, Directive { letter, layout, count }: Directive) -> Result<()> {
        match (letter, layout) {
            (_, Some(layout)) => self.each_item(count, |packer, item| packer.number(item, layout)),
            (b'U', _) => self.each_item(count, Self::code_point),
            (b'w', _) => self.each_item(count, Self::compressed_integer),
            (b'p', _) => self.each_item(count, |packer, item| packer.pointer(item, 0)),
            (b'P', _) => self.each_item(Count::Absent, |packer, item| packer.pointer(item, count.or(1, 1))),
            (b'a' | b'A' | b'Z', _) => self.padded_text(letter, count),
            (b'b' | b'B' | b'h' | b'H', _) => self.digits(letter, count),
            (b'm' | b'M' | b'u', _) => self.encoded_text(letter, count),
            (b'x', _) => self.pad(0, count.or(1, 0)),
            (b'X', _) => {
                let length = self.out.len().checked_sub(count.or(1, 0));
                self.resize(length.ok_or_else(|| self.vm.argument_error("X outside of string"))?)
            }
            (b'@', _) => self.resize(count.or(1, 0)),
            _ => Err(template.unknown(self.vm, letter)),
        }
    }
}

#[method(Array, "pack")]
fn pack(vm: &Vm, items: Array, ToStr(template): ToStr, keywords: Keywords) -> Result<Str> {
    let [buffer] = keywords.only(vm, ["buffer"])?;
    let out = match buffer.and_then(Value::non_nil) {
        None => vm.string_in("", Encoding::BINARY),
        Some(buffer) => {
            let refuse = || vm.type_error(format!("buffer must be String, not {}", vm.class_name(buffer)));
            let out = buffer.as_string().ok_or_else(refuse)?;
            vm.check_frozen(out).map(|()| out)?
        }
    };
    let (mut template, mut packer) = (Template::new(vm, template, "pack"), Packer { vm, items, taken: 0, out });
    // The result is text if every directive makes text.
    let mut encoding = Some(Encoding::US_ASCII);
    while let Some(directive) = template.next(vm)? {
        encoding = match (directive.letter, encoding) {
            (b'U', Some(_)) => Some(Encoding::UTF_8),
            (b'm' | b'M' | b'u', _) => encoding,
            _ => None,
        };
        packer.apply(&template, directive)?;
    }
    encoding.inspect(|&encoding| out.set_encoding(encoding));
    Ok(out)
}
