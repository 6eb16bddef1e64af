//! The templates of `Array#pack` and `String#unpack`.

mod read;
mod text;
mod write;

use crate::prelude::*;

/// How many times a directive applies.
#[derive(Clone, Copy, PartialEq)]
enum Count {
    Absent,
    Exactly(usize),
    /// `*`
    All,
}

impl Count {
    fn or(self, absent: usize, all: usize) -> usize {
        match self {
            Count::Absent => absent,
            Count::Exactly(count) => count,
            Count::All => all,
        }
    }
}

/// How a number of a fixed size is laid out.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    is_big_endian: bool,
    kind: NumberKind,
}

#[derive(Clone, Copy, PartialEq)]
enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

struct Directive {
    letter: u8,
    layout: Option<Layout>,
    count: Count,
}

/// Reads a template's directives in turn.
struct Template {
    text: Str,
    offset: usize,
    /// `pack` or `unpack`, for messages.
    method: &'static str,
}

impl Template {
    fn new(vm: &Vm, text: Str, method: &'static str) -> Template {
        Template { text: if text.value().is_frozen() { text } else { text.copy(vm) }, offset: 0, method }
    }

    fn take_if(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = self.text.bytes().get(self.offset).copied().filter(|&byte| wanted(byte))?;
        self.offset += 1;
        Some(byte)
    }

    fn next(&mut self, vm: &Vm) -> Result<Option<Directive>> {
        const SIZED_BY_PLATFORM: &str = "sSiIlLqQjJ";
        let letter = loop {
            match self.take_if(|_| true) {
                Some(b' ' | b'\t'..=b'\r') => {}
                Some(b'#') => while self.take_if(|byte| byte != b'\n').is_some() {},
                Some(letter) => break letter,
                None => return Ok(None),
            }
        };
        let (mut is_native, mut order) = (false, None);
        while let Some(modifier) = self.take_if(|byte| b"_!<>".contains(&byte)) {
            if !SIZED_BY_PLATFORM.contains(letter as char) {
                let message = format!("'{}' allowed only after types {SIZED_BY_PLATFORM}", modifier as char);
                return Err(vm.argument_error(message));
            } else if matches!(modifier, b'_' | b'!') {
                is_native = true;
            } else if order.replace(modifier == b'>').is_some() {
                return Err(vm.range_error("Can't use both '<' and '>'"));
            }
        }
        let mut count = if self.take_if(|byte| byte == b'*').is_some() { Count::All } else { Count::Absent };
        while count != Count::All
            && let Some(digit) = self.take_if(|byte| byte.is_ascii_digit())
        {
            let more = (count.or(0, 0) as i64).checked_mul(10).and_then(|tens| tens.checked_add((digit - b'0').into()));
            count = Count::Exactly(more.ok_or_else(|| vm.range_error("pack length too big"))? as usize);
        }
        Ok(Some(Directive { letter, layout: layout(letter, is_native, order), count }))
    }

    fn unknown(&self, vm: &Vm, letter: u8) -> Raised {
        if letter == b'%' {
            return vm.argument_error("% is not supported");
        }
        let escape = |byte: u8| match byte {
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        let template: String = self.text.bytes().iter().map(|&byte| escape(byte)).collect();
        vm.argument_error(format!("unknown {} directive '{}' in '{template}'", self.method, escape(letter)))
    }
}

fn layout(letter: u8, is_native: bool, order: Option<bool>) -> Option<Layout> {
    let integer = if letter.is_ascii_lowercase() { NumberKind::Signed } else { NumberKind::Unsigned };
    let (size, kind, order) = match letter {
        b'c' | b'C' => (1, integer, order),
        b's' | b'S' => (2, integer, order),
        b'l' | b'L' if is_native => (size_of::<std::ffi::c_long>(), integer, order),
        b'i' | b'I' | b'l' | b'L' => (4, integer, order),
        b'q' | b'Q' | b'j' | b'J' => (8, integer, order),
        b'n' | b'v' => (2, NumberKind::Unsigned, Some(letter == b'n')),
        b'N' | b'V' => (4, NumberKind::Unsigned, Some(letter == b'N')),
        b'f' | b'F' => (4, NumberKind::Float, None),
        b'd' | b'D' => (8, NumberKind::Float, None),
        b'e' | b'g' => (4, NumberKind::Float, Some(letter == b'g')),
        b'E' | b'G' => (8, NumberKind::Float, Some(letter == b'G')),
        _ => return None,
    };
    Some(Layout { size, kind, is_big_endian: order.unwrap_or(cfg!(target_endian = "big")) })
}

/// Where the digit with an index goes in its byte, for `B`, `b`, `H` or `h`: its width in bits, and its shift.
fn digit_place(letter: u8, index: usize) -> (usize, usize) {
    let width = if letter.eq_ignore_ascii_case(&b'b') { 1 } else { 4 };
    let from_low_end = index % (8 / width) * width;
    (width, if letter.is_ascii_lowercase() { from_low_end } else { 8 - width - from_low_end })
}

/// The hidden variable that keeps the strings that a packed string points to.
const POINTEES: &str = "pointees";

/// What `p` and `P` pack for a string. It identifies the string, but only `unpack` can follow it.
fn pointer_to(string: Value) -> u64 {
    string.bits()
}
