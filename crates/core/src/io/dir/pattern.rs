//! Shell patterns: matching a name against `*`, `?` and `[...]`, and expanding `{a,b}`.

use crate::{io::file::ToPath, prelude::*};

/// The most patterns that braces may stand for, and the most bytes that may be copied in working them out.
const MOST_EXPANSIONS: usize = 1 << 20;
const MOST_EXPANDED_BYTES: usize = 128 << 20;

/// The `FNM_` constants.
#[derive(Clone, Copy)]
pub(crate) struct Flags(pub i32);

impl Flags {
    pub const NO_ESCAPE: i32 = 1;
    pub const PATHNAME: i32 = 2;
    pub const DOT_MATCH: i32 = 4;
    pub const CASE_FOLD: i32 = 8;
    pub const BRACES: i32 = 16;

    pub fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    fn is_escape(self, byte: u8) -> bool {
        byte == b'\\' && !self.has(Flags::NO_ESCAPE)
    }
}

/// The first character and the rest. A byte that starts no UTF-8 character stands for itself.
fn split_character(text: &[u8]) -> Option<(char, &[u8])> {
    let first = *text.first()?;
    let valid = text[..text.len().min(4)].utf8_chunks().next().filter(|_| !first.is_ascii());
    Some(match valid.and_then(|chunk| chunk.valid().chars().next()) {
        Some(character) => (character, &text[character.len_utf8()..]),
        None => (first.into(), &text[1..]),
    })
}

/// Like [`split_character`], skipping a backslash.
fn split_literal(pattern: &[u8], flags: Flags) -> Option<(char, &[u8])> {
    split_character(if pattern.len() > 1 && flags.is_escape(pattern[0]) { &pattern[1..] } else { pattern })
}

fn is_between(character: char, low: char, high: char, flags: Flags) -> bool {
    let upper = |letter: char| letter.to_uppercase().next().unwrap_or(letter);
    [low, high].contains(&character)
        || (low..=high).contains(&character)
        || flags.has(Flags::CASE_FOLD) && (upper(low)..=upper(high)).contains(&upper(character))
}

/// The pattern after its first item, which is not `*`, if that matches a character.
fn match_character(pattern: &[u8], character: char, flags: Flags) -> Option<&[u8]> {
    let (is_negated, mut set) = match pattern {
        [b'?', rest @ ..] => return Some(rest),
        [b'[', b'!' | b'^', set @ ..] => (true, set),
        [b'[', set @ ..] => (false, set),
        _ => {
            let (literal, rest) = split_literal(pattern, flags)?;
            return is_between(character, literal, literal, flags).then_some(rest);
        }
    };
    let mut found = false;
    while *set.first()? != b']' {
        let (low, rest) = split_literal(set, flags)?;
        let (high, rest) = match rest {
            [b'-', next, ..] if *next != b']' => split_literal(&rest[1..], flags)?,
            _ => (low, rest),
        };
        (found, set) = (found || is_between(character, low, high, flags), rest);
    }
    (found != is_negated).then_some(&set[1..])
}

/// Matches one name, in which a slash is nothing special.
pub(super) fn matches_name(mut pattern: &[u8], mut name: &[u8], flags: Flags) -> bool {
    let starts_with_dot = matches!(split_literal(pattern, flags), Some(('.', _)));
    if name.starts_with(b".") && !starts_with_dot && !flags.has(Flags::DOT_MATCH) {
        return false;
    }
    // Only the latest star ever needs to take more.
    let mut after_star = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            (pattern, after_star) = (rest, Some((rest, name)));
            continue;
        }
        let Some((character, rest)) = split_character(name) else { return pattern.is_empty() };
        if let Some(remaining) = match_character(pattern, character, flags) {
            (pattern, name) = (remaining, rest);
            continue;
        }
        let Some((again, taken)) = after_star else { return false };
        (pattern, name) = (again, split_character(taken).map_or(&[][..], |(_, rest)| rest));
        after_star = Some((pattern, name));
    }
}

fn matches_path(pattern: &[u8], path: &[u8], flags: Flags) -> bool {
    if !flags.has(Flags::PATHNAME) {
        return matches_name(pattern, path, flags);
    }
    let [parts, names] = [pattern, path].map(|text| text.split(|&byte| byte == b'/').collect::<Vec<_>>());
    let (mut part, mut name, mut after_stars) = (0, 0, None);
    loop {
        if part + 1 < parts.len() && parts[part] == b"**" {
            part += 1;
            after_stars = Some((part, name));
        } else if part < parts.len() && name < names.len() && matches_name(parts[part], names[name], flags) {
            (part, name) = (part + 1, name + 1);
        } else if part == parts.len() && name == names.len() {
            return true;
        } else {
            let can_take =
                |&(_, taken): &(usize, usize)| taken + 1 < names.len() && matches_name(b"*", names[taken], flags);
            let Some((again, taken)) = after_stars.filter(can_take) else { return false };
            (part, name, after_stars) = (again, taken + 1, Some((again, taken + 1)));
        }
    }
}

/// The bytes that no backslash escapes, with their positions.
fn unescaped(pattern: &[u8], flags: Flags) -> impl Iterator<Item = (usize, u8)> {
    let mut is_escaped = false;
    pattern.iter().copied().enumerate().filter(move |&(_, byte)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && flags.is_escape(byte);
        !was_escaped && !is_escaped
    })
}

/// The one name that a pattern matches, if it has no wildcard.
pub(super) fn literal(pattern: &[u8], flags: Flags) -> Option<Vec<u8>> {
    if unescaped(pattern, flags).any(|(_, byte)| b"*?[".contains(&byte)) {
        return None;
    }
    let (mut bytes, mut name) = (pattern.iter().copied(), Vec::new());
    while let Some(byte) = bytes.next() {
        name.extend(if flags.is_escape(byte) { bytes.next() } else { Some(byte) });
    }
    Some(name)
}

/// Where the first name with a wildcard outside braces ends.
pub(super) fn first_wildcard_end(pattern: &[u8], flags: Flags) -> usize {
    let (mut depth, mut is_wild) = (0, false);
    let slash = unescaped(pattern, flags).find(|&(_, byte)| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}' && depth > 0);
        is_wild |= depth == 0 && b"*?[".contains(&byte);
        depth == 0 && is_wild && byte == b'/'
    });
    slash.map_or(pattern.len(), |(at, _)| at)
}

/// Every pattern that braces stand for, in order. An unclosed brace stands for none.
pub(super) fn expand_braces(vm: &Vm, pattern: &[u8], flags: Flags) -> Result<Vec<Vec<u8>>> {
    let (mut pending, mut expanded, mut bytes) = (vec![pattern.to_vec()], Vec::new(), 0);
    while let Some(pattern) = pending.pop() {
        let (mut marks, mut depth) = (Vec::new(), 0);
        for (at, byte) in unescaped(&pattern, flags) {
            let outer = depth;
            depth += i32::from(byte == b'{') - i32::from(byte == b'}' && depth > 0);
            marks.extend((outer + depth == 1 || depth == 1 && byte == b',').then_some(at));
            if outer == 1 && depth == 0 {
                break;
            }
        }
        if let [open, .., close] = marks[..] {
            bytes += pattern.len() + (marks.len() - 1) * (pattern.len() - (close - open));
        }
        if expanded.len() > MOST_EXPANSIONS || bytes > MOST_EXPANDED_BYTES {
            return Err(vm.argument_error("too many alternatives in a pattern"));
        }
        match marks[..] {
            [] => expanded.push(pattern),
            [open, .., close] if depth == 0 => pending.extend(
                marks
                    .windows(2)
                    .rev()
                    .map(|ends| [&pattern[..open], &pattern[ends[0] + 1..ends[1]], &pattern[close + 1..]].concat()),
            ),
            _ => {}
        }
    }
    Ok(expanded)
}

#[method(File, "fnmatch", "fnmatch?", singleton)]
fn fnmatch(vm: &Vm, _: Value, ToStr(pattern): ToStr, path: ToPath, flags: Option<ToInt>) -> Result<bool> {
    let flags = Flags(flags.map_or(0, |flags| flags.0 as i32));
    if pattern.bytes().contains(&0) {
        return Err(vm.argument_error("string contains null byte"));
    }
    if pattern.common_encoding(path.text).is_none() {
        return Ok(false);
    }
    if !flags.has(Flags::BRACES) {
        return Ok(matches_path(pattern.bytes(), path.bytes(), flags));
    }
    Ok(expand_braces(vm, pattern.bytes(), flags)?.iter().any(|pattern| matches_path(pattern, path.bytes(), flags)))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Flags, literal, matches_name};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_escaped_name_matches_only_itself(name: Vec<u8>, extra: u8) {
            let escape = |&byte: &u8| if byte.is_ascii() { vec![b'\\', byte] } else { vec![byte] };
            let pattern: Vec<u8> = name.iter().flat_map(escape).collect();
            prop_assert!(matches_name(&pattern, &name, Flags(0)));
            prop_assert!(!matches_name(&pattern, &[&name[..], &[extra & 0x7f]].concat(), Flags(0)));
            prop_assert_eq!(literal(&pattern, Flags(0)), Some(name));
        }
    }
}
