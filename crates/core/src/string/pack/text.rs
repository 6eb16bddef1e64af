//! Bytes as text: Base64, uuencoding and quoted-printable, read as leniently as Ruby reads them.

use base64::{Engine, prelude::BASE64_STANDARD};

pub(super) fn encode_base64(bytes: &[u8], line: Option<usize>) -> Vec<u8> {
    let Some(line) = line else { return BASE64_STANDARD.encode(bytes).into() };
    bytes.chunks(line).flat_map(|chunk| (BASE64_STANDARD.encode(chunk) + "\n").into_bytes()).collect()
}

pub(super) fn decode_strict_base64(text: &[u8]) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).ok()
}

/// Appends the whole bytes that up to four six-bit digits make.
fn push_group(digits: &[u8], out: &mut Vec<u8>) {
    let bits = digits.iter().zip([18, 12, 6, 0]).fold(0, |bits, (&digit, shift)| bits | u32::from(digit) << shift);
    out.extend(&bits.to_be_bytes()[1..digits.len().max(1)]);
}

/// Skips what is not a digit, and stops at padding that ends a group.
pub(super) fn decode_base64(text: &[u8]) -> Vec<u8> {
    let (mut out, mut group, mut filled) = (Vec::with_capacity(text.len() / 4 * 3), [0; 4], 0);
    for &byte in text {
        group[filled] = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' if filled >= 2 => break,
            _ => continue,
        };
        filled = (filled + 1) % 4;
        if filled == 0 {
            push_group(&group, &mut out);
        }
    }
    push_group(&group[..filled], &mut out);
    out
}

pub(super) fn encode_uu(bytes: &[u8], line: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for chunk in bytes.chunks(line) {
        out.push(b' ' + chunk.len() as u8);
        for group in chunk.chunks(3) {
            let bits = group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | u32::from(byte) << shift);
            out.extend(
                [18, 12, 6, 0].map(|shift| (bits >> shift) as u8 & 63).map(|it| if it == 0 { b'`' } else { b' ' + it }),
            );
        }
        out.push(b'\n');
    }
    out
}

pub(super) fn decode_uu(text: &mut &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| (byte - b' ') & 63;
    let (mut out, most) = (Vec::new(), text.len() * 3 / 4);
    while let [length @ b'!'..=b'`', rest @ ..] = *text {
        let end = most.min(out.len() + usize::from(digit(length)));
        *text = rest;
        while out.len() < end && !text.is_empty() {
            let digits = [(); 4].map(|()| match *text {
                [byte @ b' '..=b'`', rest @ ..] => {
                    *text = rest;
                    digit(byte)
                }
                _ => 0,
            });
            push_group(&digits, &mut out);
        }
        out.resize(end, 0);
        // A line may end with a checksum.
        if !matches!(text, [] | [b'\r' | b'\n', ..]) {
            *text = &text[1..];
        }
        *text = text.strip_prefix(b"\r").unwrap_or(text);
        *text = text.strip_prefix(b"\n").unwrap_or(text);
    }
    out
}

pub(super) fn encode_quoted_printable(bytes: &[u8], line: usize) -> Vec<u8> {
    const SOFT_BREAK: &[u8] = b"=\n";
    let (mut out, mut line_start) = (Vec::new(), 0);
    for &byte in bytes {
        match byte {
            b'\n' if matches!(out.last(), Some(b' ' | b'\t')) => out.extend(b"=\n\n"),
            b'\n' | b'\t' | b' '..=b'<' | b'>'..=b'~' => out.push(byte),
            _ => out.extend(format!("={byte:02X}").bytes()),
        }
        if byte != b'\n' && out.len() - line_start > line {
            out.extend(SOFT_BREAK);
        }
        if out.last() == Some(&b'\n') {
            line_start = out.len();
        }
    }
    if out.len() > line_start {
        out.extend(SOFT_BREAK);
    }
    out
}

/// From the first bad escape on, the text is kept as it is.
pub(super) fn decode_quoted_printable(mut text: &[u8]) -> Vec<u8> {
    let hex = |byte: &u8| char::from(*byte).to_digit(16);
    let mut out = Vec::with_capacity(text.len());
    loop {
        text = match text {
            [b'=', b'\n', rest @ ..] | [b'=', b'\r', b'\n', rest @ ..] => rest,
            [b'=', high, low, rest @ ..] if hex(high).and(hex(low)).is_some() => {
                out.extend(hex(high).zip(hex(low)).map(|(high, low)| (high * 16 + low) as u8));
                rest
            }
            [] | [b'=', ..] => return [&out, text].concat(),
            [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn text_decodes_to_its_bytes(bytes: Vec<u8>, groups in 1..22_usize) {
            prop_assert_eq!(&decode_base64(&encode_base64(&bytes, Some(groups * 3))), &bytes);
            prop_assert_eq!(&decode_uu(&mut &*encode_uu(&bytes, groups * 3)), &bytes);
            prop_assert_eq!(&decode_quoted_printable(&encode_quoted_printable(&bytes, groups)), &bytes);
        }
    }
}
