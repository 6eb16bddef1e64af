//! `~u(https://example.com)` becomes `::URI.parse("https://example.com")`, once it is known to parse.

use std::net::Ipv6Addr;
use std::ops::Range;

use super::{contains, named};
use crate::placement::Level;
use crate::scan::{Quoting, Sigil};
use crate::{Edit, Edits, Expression, Kind, Modifier, Problem, SigilBody, Source, Syntax};

pub(crate) struct UriSigil;

impl Modifier for UriSigil {
    named!("uri_sigil");

    fn may_match(&self, bytes: &[u8]) -> bool {
        contains(bytes, "~u(")
    }

    fn syntax(&self) -> Option<Syntax<'_>> {
        Some(Syntax::Sigil("u", SigilBody::Interpolated))
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        edits.require("uri");
        let call = Expression::new("::URI.parse()".into(), Level::Primary, Kind::Send);
        source.edit_sigils("u", edits, |sigil, places| {
            let text = source.text();
            let pieces = literal_pieces(text, sigil);
            let checked = match pieces.as_slice() {
                [whole] => check(&text[whole.clone()]).map_err(|problem| problem.shifted(whole.start)),
                _ => check_pieces(text, &pieces),
            };
            checked
                .map_err(|problem| Problem { message: format!("this is not a URI: {}", problem.message), ..problem })?;

            // Interpolations stay where they are, so that other sigils and the lines in them are untouched.
            let (slot, mut edits) = places.slot(sigil, call.shape, &call.code);
            let wrap = source.wrap(slot, &sigil.range, &call);
            edits.push(Edit::replace(sigil.range.start..sigil.body.start, format!("{}::URI.parse(", wrap.open)));
            edits.extend(pieces.iter().enumerate().map(|(index, piece)| {
                let quote = |here: bool| if here { "\"" } else { "" };
                let escaped = Quoting::DOUBLE.escape(&text[piece.clone()]);
                Edit::replace(
                    piece.clone(),
                    format!("{}{escaped}{}", quote(index == 0), quote(index + 1 == pieces.len())),
                )
            }));
            edits.push(Edit::replace(sigil.body.end..sigil.range.end, format!("){}", wrap.close)));
            Ok(edits)
        });
    }
}

/// The text around the interpolations, without the white space at either end of the whole.
fn literal_pieces(text: &str, sigil: &Sigil) -> Vec<Range<usize>> {
    let last = sigil.texts.len().saturating_sub(1);
    let pieces = sigil.texts.iter().enumerate().map(|(index, piece)| {
        let written = &text[piece.clone()];
        let end = if index == last { piece.start + written.trim_end().len() } else { piece.end - "#{".len() };
        let start = if index == 0 { piece.end - written.trim_start().len() } else { piece.start };
        start.min(end)..end
    });
    pieces.collect()
}

const UNRESERVED: &str = "-._~!$&'()*+,;=";

fn fault<T>(range: Range<usize>, message: impl Into<String>, help: &str) -> Result<T, Problem> {
    Err(Problem::new(range, message).help(help))
}

/// With interpolation, which part of the URI a piece is in cannot be known, apart from the query.
fn check_pieces(text: &str, pieces: &[Range<usize>]) -> Result<(), Problem> {
    let mut in_query = false;
    for piece in pieces {
        let query = if in_query { 0 } else { text[piece.clone()].find('?').unwrap_or(piece.len()) };
        in_query |= query < piece.len();
        let before = piece.start..piece.start + query;
        check_characters(text, before.start..before.end - usize::from(text[before].ends_with('%')), ":@/#[]")?;
        check_query(text, piece.start + query..piece.end)?;
    }
    Ok(())
}

/// Checks the grammar of RFC 3986, as Ruby's `URI.parse` applies it.
fn check(uri: &str) -> Result<(), Problem> {
    if uri.is_empty() {
        return fault(0..0, "it is empty", "write `~u(https://example.com)`");
    }
    let fragment = uri.find('#').unwrap_or(uri.len());
    let query = uri[..fragment].find('?').unwrap_or(fragment);
    let colon = uri[..query].find([':', '/']).filter(|&at| uri[at..].starts_with(':'));
    let scheme = colon.map_or("", |colon| &uri[..colon]);
    let is_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    if colon.is_some() && !(scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(is_scheme)) {
        return fault(0..scheme.len(), "its scheme is not a word", "start it with one such as `https://`");
    }

    let mut path = colon.map_or(0, |colon| colon + 1);
    let has_authority = uri[path..query].starts_with("//");
    if has_authority {
        let start = path + 2;
        path = uri[start..query].find('/').map_or(query, |slash| start + slash);
        check_authority(uri, start..path)?;
    }
    check_characters(uri, path..query, ":@/")?;
    check_query(uri, query..fragment)?;
    check_characters(uri, (fragment + 1).min(uri.len())..uri.len(), ":@/?")?;

    let path = &uri[path..query];
    let is_opaque = !has_authority && !path.is_empty() && !path.starts_with('/');
    let whole = 0..uri.len();
    match scheme.to_ascii_lowercase().as_str() {
        "mailto"
            if has_authority || !(path.is_empty() && query < fragment || path.split([',', ';']).all(is_address)) =>
        {
            fault(whole, "it has no address", "write `mailto:name@example.com`")
        }
        "ftp" | "ldap" | "ldaps" if is_opaque => fault(whole, "it has no host", "put `//` after the scheme"),
        "ldap" | "ldaps" if fragment < uri.len() => fault(whole, "LDAP has no fragments", "write `#` as `%23`"),
        _ => Ok(()),
    }
}

fn is_address(address: &str) -> bool {
    address.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty() && !host.contains('@'))
}

fn check_authority(uri: &str, range: Range<usize>) -> Result<(), Problem> {
    let host = uri[range.clone()].find('@').map_or(range.start, |at| range.start + at + 1);
    check_characters(uri, range.start..host, ":@")?;
    let rest = &uri[host..range.end];
    let port = if let Some(address) = rest.strip_prefix('[') {
        match address.split_once(']') {
            Some((address, _)) if address.parse::<Ipv6Addr>().is_ok() => host + address.len() + 2,
            _ => return fault(host..range.end, "its host is not an IPv6 address", "write one such as `[::1]`"),
        }
    } else {
        let port = rest.find(':').map_or(range.end, |colon| host + colon);
        check_characters(uri, host..port, "")?;
        port
    };
    match &uri.as_bytes()[port..range.end] {
        [] => Ok(()),
        [b':', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => Ok(()),
        _ => fault(port..range.end, "its port is not a number", "write one such as `:8080`"),
    }
}

/// Ruby escapes most of what a query may not hold.
fn check_query(uri: &str, range: Range<usize>) -> Result<(), Problem> {
    check_characters(uri, range, ":@/?#[] \"<>\\^`{|}")
}

fn check_characters(uri: &str, range: Range<usize>, also: &str) -> Result<(), Problem> {
    for (offset, c) in uri[range.clone()].char_indices() {
        let at = range.start + offset;
        let is_escape =
            || uri.as_bytes()[at + 1..range.end].get(..2).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit));
        if !(c.is_ascii_alphanumeric() || UNRESERVED.contains(c) || also.contains(c) || c == '%' && is_escape()) {
            let escape: String = c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
            return fault(
                at..at + c.len_utf8(),
                format!("{c:?} is not allowed here"),
                &format!("write it as `{escape}`"),
            );
        }
    }
    Ok(())
}
