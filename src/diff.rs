//! Line diffs of bytes in any encoding, printed in the unified format that `git apply` and `patch` read.

use std::io::Write;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use imara_diff::{Algorithm, Diff, InternedInput, Token};

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 3;

/// A run of old lines, and the new lines that replace it, as indices from zero.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

type Lines<'a> = InternedInput<&'a [u8]>;

/// The diff of the file at `path`. Only `\n` ends a line, so a CR is part of its line's content, as in Git.
pub fn unified(path: &Path, old: &[u8], new: &[u8], colour: bool) -> Vec<u8> {
    let lines = Lines::new(old, new);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    let changes: Vec<_> = Diff::compute(Algorithm::Myers, &lines)
        .hunks()
        .map(|hunk| Change { old: widen(hunk.before), new: widen(hunk.after) })
        .collect();

    let mut printer = Printer { out: Vec::new(), colour };
    printer.header(path);
    for hunk in changes.chunk_by(|first, next| next.old.start - first.old.end <= 2 * CONTEXT) {
        printer.hunk(&lines, hunk);
    }
    printer.out
}

struct Printer {
    out: Vec<u8>,
    colour: bool,
}

impl Printer {
    fn header(&mut self, path: &Path) {
        let name = path.strip_prefix("/").unwrap_or(path).as_os_str().as_bytes();
        self.line(Style::new().bold(), b"--- ", &file_label(b"a/", name));
        self.line(Style::new().bold(), b"+++ ", &file_label(b"b/", name));
    }

    fn hunk(&mut self, lines: &Lines, hunk: &[Change]) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { return };
        let (old, new) = (&lines.before, &lines.after);
        let (lead, trail) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let span = |start: usize, end: usize| {
            let (start, length) = (start - lead, end + trail + lead - start);
            // An empty span is named by the line before it.
            format!("{},{length}", start + usize::from(length > 0))
        };
        let place = format!("-{} +{} @@\n", span(first.old.start, last.old.end), span(first.new.start, last.new.end));
        self.line(AnsiColor::Cyan.on_default(), b"@@ ", place.as_bytes());

        let mut print = |style, mark, tokens: &[Token]| {
            tokens.iter().for_each(|&token| self.line(style, mark, lines.interner[token]))
        };
        let mut line = first.old.start - lead;
        for change in hunk {
            print(Style::new(), b" ", &old[line..change.old.start]);
            print(AnsiColor::Red.on_default(), b"-", &old[change.old.clone()]);
            print(AnsiColor::Green.on_default(), b"+", &new[change.new.clone()]);
            line = change.old.end;
        }
        print(Style::new(), b" ", &old[line..line + trail]);
    }

    fn line(&mut self, style: Style, mark: &[u8], line: &[u8]) {
        let text = line.strip_suffix(b"\n");
        self.escape(style.render());
        self.out.extend_from_slice(mark);
        self.out.extend_from_slice(text.unwrap_or(line));
        self.escape(style.render_reset());
        self.out.extend_from_slice(if text.is_some() { b"\n" } else { b"\n\\ No newline at end of file\n" });
    }

    fn escape(&mut self, code: impl std::fmt::Display) {
        if self.colour {
            // Writing to a vector cannot fail.
            _ = write!(self.out, "{code}");
        }
    }
}

/// A file's name as Git writes it in a header: quoted if it has odd bytes, and ended by a tab if it has spaces.
fn file_label(side: &[u8], name: &[u8]) -> Vec<u8> {
    let is_odd = |byte: &u8| byte.is_ascii_control() || matches!(byte, b'"' | b'\\');
    if str::from_utf8(name).is_ok() && !name.iter().any(is_odd) && !name.ends_with(b" ") {
        return [side, name, if name.contains(&b' ') { b"\t\n" } else { b"\n" }].concat();
    }
    let escape =
        |byte: &u8| if is_odd(byte) || !byte.is_ascii() { format!("\\{byte:03o}") } else { char::from(*byte).into() };
    [b"\"", side, name.iter().map(escape).collect::<String>().as_bytes(), b"\"\n"].concat()
}

#[cfg(test)]
mod tests {
    use std::{fs, process::Command};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text() -> impl Strategy<Value = Vec<u8>> {
        const PIECES: &[&[u8]] = &[b"a\n", b"a\n", b"a\n", b"b\r\n", b"\n", b"-- a/x\n", b"\xe9", b"\r", b"\\ "];
        prop::collection::vec(prop::sample::select(PIECES), 0..30).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn git_applies_the_diff(old in text(), new in text(), shared in text()) {
            let (old, new) = ([&old[..], &shared, &new].concat(), [&new[..], &shared].concat());
            prop_assume!(old != new);
            let folder = tempfile::tempdir()?;
            let (file, patch) = (folder.path().join("a b.rb"), folder.path().join("patch"));
            fs::write(&file, &old)?;
            fs::write(&patch, unified(Path::new("a b.rb"), &old, &new, false))?;
            let git = Command::new("git").args(["apply", "patch"]).current_dir(&folder).output()?;
            prop_assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
            prop_assert_eq!(fs::read(&file)?, new);
        }
    }
}
