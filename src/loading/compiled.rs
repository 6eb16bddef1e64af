//! Compiled files, `*.vbc`.
//!
//! Bytecode is good for one build only. So the file also holds the plain Ruby that the bytecode came from, which any
//! other build compiles afresh. Only this layout has to last, and [`FORMAT`] numbers it. Numbers are little-endian.
//!
//! ```text
//! magic       8 bytes
//! format      u32
//! checksum    u64, the XXH3 of all that follows
//! build       each of these four is a u32 length and then that many bytes
//! lines       an i32 for each line of the source: the line as written. Empty if no line moved
//! image
//! source      it comes last, so that `DATA` can read the end of the file
//! ```

use std::path::Path;

use vernacular_bytecode::{Image, Program};
use vernacular_compiler::{ErrorClass, Options, SyntaxError, compile};
use vernacular_rewrite::Rewritten;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::BUILD;

/// A transfer that changes line ends or drops the high bit spoils it.
pub const MAGIC: [u8; 8] = *b"\x89VBC\r\n\x1a\n";
/// The number of the layout.
pub const FORMAT: u32 = 1;

/// The parts of a sound compiled file.
pub struct Compiled<'a> {
    pub checksum: u64,
    pub build: &'a [u8],
    pub lines: &'a [u8],
    pub image: &'a [u8],
    pub source: &'a [u8],
}

/// The compiled file for some plain Ruby and its bytecode.
pub fn encode(source: &Rewritten, program: &Program) -> Vec<u8> {
    let lines: Vec<_> = source.lines.as_slice().iter().flat_map(|line| line.to_le_bytes()).collect();
    let mut body = Vec::new();
    for section in [BUILD.as_bytes(), &lines, &program.encode(), &source.bytes] {
        body.extend((section.len() as u32).to_le_bytes());
        body.extend(section);
    }
    [&MAGIC[..], &FORMAT.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
}

/// The image of a program that was just encoded.
pub(super) fn open(bytes: Vec<u8>) -> Image {
    Image::open(bytes).expect("an image that was just encoded has its header")
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn refusal(path: &Path, reason: &str) -> SyntaxError {
    SyntaxError { class: ErrorClass::Load, line: 1, message: format!("{} {reason}", path.display()) }
}

fn damaged(path: &Path) -> SyntaxError {
    refusal(path, "is damaged: copy it again, or make it anew with `vernacular compile`")
}

impl<'a> Compiled<'a> {
    /// Checks a compiled file, and finds its parts.
    pub fn read(bytes: &'a [u8], path: &Path) -> Result<Self, SyntaxError> {
        let mut rest =
            bytes.strip_prefix(&MAGIC).ok_or_else(|| refusal(path, "is damaged, or is not a compiled file"))?;
        match take(&mut rest).map(u32::from_le_bytes) {
            Some(FORMAT) => Self::sections(rest).ok_or_else(|| damaged(path)),
            Some(later @ 2..) => Err(refusal(
                path,
                &format!("is damaged, or is in format {later}, which needs a later release of Vernacular"),
            )),
            _ => Err(damaged(path)),
        }
    }

    fn sections(mut rest: &'a [u8]) -> Option<Self> {
        let checksum = take(&mut rest).map(u64::from_le_bytes).filter(|&checksum| checksum == xxh3_64(rest))?;
        let mut section = || take(&mut rest).and_then(|length| rest.split_off(..u32::from_le_bytes(length) as usize));
        Some(Self { checksum, build: section()?, lines: section()?, image: section()?, source: section()? })
    }

    /// Whether this build can run the bytecode as it is.
    pub fn is_current(&self) -> bool {
        self.build == BUILD.as_bytes()
    }

    /// The stored bytecode if it fits this build and these options, or else new bytecode.
    pub fn image(&self, options: &Options) -> Result<Image, SyntaxError> {
        if self.is_current() && options.frozen_string_literal.is_none() && !options.switches.each_line {
            return Image::open(self.image.to_vec()).map_err(|_| damaged(options.path.as_ref()));
        }
        let line_map = self.lines.as_chunks().0.iter().map(|&line| i32::from_le_bytes(line)).collect();
        Ok(open(compile(self.source, &Options { line_map, ..options.clone() })?.encode()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_change_to_a_file_is_refused() -> Result<(), SyntaxError> {
        let path = Path::new("a.vbc");
        let source = Rewritten { bytes: b"p 1".into(), lines: Default::default() };
        let sound = encode(&source, &compile(&source.bytes, &Options::default())?);
        assert_eq!(Compiled::read(&sound, path)?.source, b"p 1");
        for at in 0..sound.len() {
            let mut altered = sound.clone();
            altered[at] ^= 1;
            for damaged in [&altered, &sound[..at], &[&sound, &sound[at..]].concat()] {
                assert!(
                    Compiled::read(damaged, path).is_err_and(|error| error.message.starts_with("a.vbc is damaged"))
                );
            }
        }
        Ok(())
    }
}
