//! Escaping for HTML and URLs, which `cgi/escape` and `erb/escape` share. All of it needs an ASCII-compatible string.

use vernacular_core::{prelude::*, support::check_size};

fn entity(byte: u8) -> Option<&'static [u8]> {
    Some(match byte {
        b'&' => b"&amp;",
        b'<' => b"&lt;",
        b'>' => b"&gt;",
        b'"' => b"&quot;",
        b'\'' => b"&#39;",
        _ => return None,
    })
}

fn alike(vm: &Vm, original: Str, bytes: Vec<u8>) -> Result<Str> {
    check_size(vm, bytes.len())?;
    Ok(vm.string_in(bytes, original.encoding()))
}

/// It is nil if nothing needs escaping.
#[primitive]
fn escape_html(vm: &Vm, text: Str) -> Result<Option<Str>> {
    let (mut out, mut rest) = (Vec::new(), text.bytes());
    while let Some((at, entity)) = rest.iter().enumerate().find_map(|(at, &byte)| Some((at, entity(byte)?))) {
        out.reserve(rest.len() + 32);
        out.extend_from_slice(&rest[..at]);
        out.extend_from_slice(entity);
        rest = &rest[at + 1..];
    }
    if out.is_empty() {
        return Ok(None);
    }
    out.extend_from_slice(rest);
    alike(vm, text, out).map(Some)
}

/// The character that a reference such as `amp` or `#x41` means, if an encoding has it.
fn referent(name: &[u8], encoding: Encoding) -> Option<u32> {
    let (digits, radix) = match name {
        b"amp" => return Some('&'.into()),
        b"lt" => return Some('<'.into()),
        b"gt" => return Some('>'.into()),
        b"quot" => return Some('"'.into()),
        b"apos" => return Some('\''.into()),
        [b'#', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'#', digits @ ..] => (digits, 10),
        _ => return None,
    };
    let limit = match encoding {
        Encoding::UTF_8 => 0x110000,
        Encoding::ISO_8859_1 => 0x100,
        _ => 0x80,
    };
    u32::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok().filter(|&code| code < limit)
}

#[primitive]
fn unescape_html(vm: &Vm, text: Str) -> Result<Str> {
    let (encoding, mut pieces) = (text.encoding(), text.bytes().split(|&byte| byte == b'&'));
    let mut out = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let end = piece.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'#');
        let end = end.filter(|&end| piece[end] == b';');
        match end.and_then(|end| Some((encoding.encode(referent(&piece[..end], encoding)?)?, end))) {
            Some((character, end)) => out.extend(character.iter().chain(&piece[end + 1..])),
            None => out.extend(b"&".iter().chain(piece)),
        }
    }
    alike(vm, text, out)
}

#[primitive]
fn escape_url(vm: &Vm, text: Str, space_is_plus: bool) -> Result<Str> {
    let mut out = Vec::with_capacity(text.len());
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    for &byte in text.bytes() {
        match byte {
            b' ' if space_is_plus => out.push(b'+'),
            _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => out.push(byte),
            _ => out.extend([b'%', digit(byte >> 4), digit(byte & 15)]),
        }
    }
    alike(vm, text, out)
}

#[primitive]
fn unescape_url(vm: &Vm, text: Str, space_is_plus: bool) -> Result<Str> {
    let (mut out, mut rest) = (Vec::with_capacity(text.len()), text.bytes());
    while let [byte, after @ ..] = rest {
        let digit = |index: usize| char::from(*after.get(index)?).to_digit(16);
        let (byte, skipped) = match (byte, digit(0).zip(digit(1))) {
            (b'%', Some((high, low))) => ((high << 4 | low) as u8, 2),
            (b'+', _) if space_is_plus => (b' ', 0),
            _ => (*byte, 0),
        };
        out.push(byte);
        rest = &after[skipped..];
    }
    alike(vm, text, out)
}

/// The argument as a string, or nil if its encoding is not ASCII-compatible.
#[primitive]
fn escapable(_: &Vm, ToStr(text): ToStr) -> Option<Str> {
    text.encoding().is_ascii_compatible().then_some(text)
}
