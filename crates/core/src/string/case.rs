//! Changing the case of letters.

use unicode_normalization::UnicodeNormalization;
use vernacular_vm::CodeRange;

use super::{apply, refuse_dummy, unicode};
use crate::{encoding, prelude::*};

/// What to do to a string's letters.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    /// `upcase`
    Upper,
    /// `downcase`
    Lower,
    /// `capitalize`
    Capital,
    /// `swapcase`
    Swapped,
    /// `downcase(:fold)`
    Folded,
}

#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Unicode,
    Ascii,
    Turkic,
}

fn read_options(vm: &Vm, case: Case, options: &[Value]) -> Result<(Case, Rules)> {
    if options.len() > 2 {
        return Err(vm.argument_error("too many options"));
    }
    let Some(&first) = options.first() else { return Ok((case, Rules::Unicode)) };
    let second = options.get(1).map(|option| option.as_symbol().map_or(&b""[..], |name| name.bytes(vm)));
    let complaint = match (vm.convert::<Symbol>(first)?.bytes(vm), second) {
        (b"turkic", None | Some(b"lithuanian")) | (b"lithuanian", Some(b"turkic")) => return Ok((case, Rules::Turkic)),
        (b"lithuanian", None) => return Ok((case, Rules::Unicode)),
        (b"ascii", None) => return Ok((case, Rules::Ascii)),
        (b"fold", None) if case == Case::Lower => return Ok((Case::Folded, Rules::Unicode)),
        (b"fold", None) => "option :fold only allowed for downcasing".into(),
        (b"turkic" | b"lithuanian", _) => format!("invalid second option: {}", vm.inspect(options[1])?),
        (_, Some(_)) => "no option after :ascii expected".into(),
        (_, None) => format!("invalid option: {}", vm.inspect(first)?),
    };
    Err(vm.argument_error(complaint))
}

fn map_ascii(bytes: &mut [u8], case: Case, is_first: bool) {
    match case {
        Case::Upper => bytes.make_ascii_uppercase(),
        Case::Swapped => bytes.iter_mut().filter(|byte| byte.is_ascii_alphabetic()).for_each(|byte| *byte ^= 0x20),
        _ => bytes.make_ascii_lowercase(),
    }
    if let (Case::Capital, true, [first, ..]) = (case, is_first, bytes) {
        first.make_ascii_uppercase();
    }
}

/// Appends the form that starts a word. The standard library has no table of these, but few differ from upper case.
fn push_title(character: char, out: &mut String) {
    let code = u32::from(character);
    let single = match code {
        0x1c4..=0x1cc => 0x1c5 + (code - 0x1c4) / 3 * 3,
        0x1f1..=0x1f3 => 0x1f2,
        // Georgian has capitals only for text that is all in them.
        0x10d0..=0x10ff => code,
        0x1c90..=0x1cbf => return out.extend(character.to_lowercase()),
        0x1f80..=0x1faf => code | 8,
        0x1fb3 | 0x1fbc | 0x1fc3 | 0x1fcc | 0x1ff3 | 0x1ffc => code & !0xf | 0xc,
        0x149 => return out.extend(character.to_uppercase()),
        _ => {
            let mut upper = character.to_uppercase();
            out.extend(upper.next());
            const IOTA: char = '\u{399}';
            const IOTA_SUBSCRIPT: char = '\u{345}';
            return out.extend(upper.flat_map(|rest| if rest == IOTA { IOTA_SUBSCRIPT } else { rest }.to_lowercase()));
        }
    };
    out.extend(char::from_u32(single));
}

fn is_title_case(character: char) -> bool {
    !character.is_uppercase() && !character.to_lowercase().eq([character])
}

#[inline(always)]
fn push_mapped(character: char, case: Case, rules: Rules, is_first: bool, out: &mut String) {
    let raises = match case {
        Case::Upper => true,
        Case::Capital => is_first,
        Case::Swapped => character.is_lowercase(),
        Case::Lower | Case::Folded => false,
    };
    match (character, rules, raises) {
        ('i', Rules::Turkic, true) => out.push('İ'),
        ('I', Rules::Turkic, false) => out.push('ı'),
        ('İ', Rules::Turkic, false) => out.push('i'),
        (..'\u{80}', _, true) => out.push(character.to_ascii_uppercase()),
        (..'\u{80}', _, false) => out.push(character.to_ascii_lowercase()),
        // A title-case letter is a capital and a small letter in one, and each is swapped.
        (.., false) if case == Case::Swapped && is_title_case(character) => {
            let mut parts = character.to_uppercase().nfkc();
            out.extend(parts.next().into_iter().flat_map(char::to_lowercase).chain(parts));
        }
        (.., true) if case == Case::Capital => push_title(character, out),
        (.., true) => out.extend(character.to_uppercase()),
        _ if case == Case::Folded => unicode::push_folded(character, out),
        _ => out.extend(character.to_lowercase()),
    }
}

/// Whether Ruby maps the letters beyond ASCII of an encoding that is not Unicode.
fn has_case_table(encoding: Encoding) -> bool {
    encoding.name().starts_with("ISO-8859-")
        || matches!(encoding.name().strip_prefix("Windows-125"), Some("0" | "1" | "2" | "3" | "4" | "7"))
}

fn mapped(vm: &Vm, this: Str, case: Case, rules: Rules) -> Result<Str> {
    let encoding = this.encoding();
    refuse_dummy(vm, encoding)?;
    let is_bytewise = match rules {
        Rules::Unicode if this.is_ascii() => true,
        Rules::Ascii if encoding == Encoding::UTF_8 => this.is_valid() || matches!(case, Case::Upper | Case::Lower),
        _ => encoding.is_single_byte() && (rules == Rules::Ascii || !has_case_table(encoding)),
    };
    if is_bytewise {
        let result = vm.string_in(this.bytes(), encoding);
        map_ascii(result.edit(), case, true);
        result.set_code_range(this.known_code_range());
        return Ok(result);
    } else if this.code_range() == CodeRange::Broken {
        return Err(vm.argument_error("input string invalid"));
    }
    let mut text = String::with_capacity(this.len());
    if encoding.is_unicode() && rules != Rules::Ascii {
        for (offset, character) in unicode::leading_text(this.bytes(), encoding).char_indices() {
            push_mapped(character, case, rules, offset == 0, &mut text);
        }
        return unicode::string_of(vm, &text, encoding);
    }
    let result = vm.string_with_capacity(this.len(), encoding);
    let has_table = has_case_table(encoding);
    for (index, bytes) in this.chars().enumerate() {
        let code = encoding.decode(bytes).map(|(code, _)| code).filter(|&code| code < 0x80 || has_table);
        text.clear();
        if let Some(character) = code.and_then(|code| encoding::to_char(code, encoding)) {
            push_mapped(character, case, if has_table { rules } else { Rules::Ascii }, index == 0, &mut text);
        }
        // A letter stays as it is if the encoding lacks its other case.
        let new: Option<Vec<_>> = text.chars().map(|character| encoding::from_unicode(character, encoding)).collect();
        result.push_bytes(new.map(|parts| parts.concat()).filter(|new| !new.is_empty()).as_deref().unwrap_or(bytes));
    }
    Ok(result)
}

/// A copy of a string in another case, with the options that `upcase` takes.
pub fn convert(vm: &Vm, this: Str, case: Case, options: &[Value]) -> Result<Str> {
    let (case, rules) = read_options(vm, case, options)?;
    mapped(vm, this, case, rules)
}

/// `this.downcase(:fold)`
pub fn fold(vm: &Vm, this: Str) -> Result<Str> {
    mapped(vm, this, Case::Folded, Rules::Unicode)
}

macro_rules! case_methods {
    ($($name:literal $bang:literal: $copy:ident $change:ident $of_symbol:ident = $case:ident;)*) => {$(
        #[method(String, $name)]
        fn $copy(vm: &Vm, this: Str, options: Args) -> Result<Str> {
            convert(vm, this, Case::$case, &options)
        }

        #[method(String, $bang)]
        fn $change(vm: &Vm, this: Str, options: Args) -> Result<Option<Str>> {
            vm.check_frozen(this)?;
            Ok(apply(this, Some($copy(vm, this, options)?).filter(|new| new.bytes() != this.bytes())))
        }

        #[method(Symbol, $name)]
        fn $of_symbol(vm: &Vm, this: Symbol, options: Args) -> Result<Symbol> {
            vm.to_symbol($copy(vm, this.to_str(vm), options)?.value())
        }
    )*};
}

case_methods! {
    "upcase" "upcase!": upcase upcase_in_place upcase_symbol = Upper;
    "downcase" "downcase!": downcase downcase_in_place downcase_symbol = Lower;
    "capitalize" "capitalize!": capitalize capitalize_in_place capitalize_symbol = Capital;
    "swapcase" "swapcase!": swapcase swapcase_in_place swapcase_symbol = Swapped;
}
