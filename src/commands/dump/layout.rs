//! `dump binary`: a compiled file, field by field.

use std::path::Path;

use vernacular_bytecode::{FunctionId, Header, Image, NameId};

use crate::loading::compiled::{Compiled, FORMAT, MAGIC};
use crate::{Error, Result, console};

/// How many of a field's bytes are shown.
const SHOWN: usize = 8;

struct Table<'a> {
    bytes: &'a [u8],
    offset: usize,
    text: String,
}

impl Table<'_> {
    fn field(&mut self, size: usize, name: &str, meaning: impl AsRef<str>) {
        let bytes = self.bytes.iter().skip(self.offset).take(size.min(SHOWN));
        let hex: String = bytes.map(|byte| format!("{byte:02x} ")).chain((size > SHOWN).then(|| "..".into())).collect();
        let row = format!("{:06x}  {size:5}  {hex:26}  {name:14}  {}", self.offset, meaning.as_ref());
        self.text += row.trim_end();
        self.text.push('\n');
        self.offset += size;
    }

    fn length(&mut self, name: &str, section: &[u8]) {
        self.field(4, &format!("{name} length"), section.len().to_string());
    }

    fn section(&mut self, name: &str, section: &[u8], meaning: impl AsRef<str>) {
        self.length(name, section);
        self.field(section.len(), name, meaning);
    }

    fn image(&mut self, bytes: &[u8]) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let image = Image::open(bytes.to_vec())?;
        let (names, functions) = (image.name_count(), image.function_count());
        let (_, rest) = postcard::take_from_bytes::<(Header, u32, u32)>(bytes)?;
        let counts = [(names, "name"), (functions, "function")].map(|(number, noun)| console::count(number, noun));
        self.field(bytes.len() - rest.len(), "header", format!("{}, {}", image.header().encoding, counts.join(", ")));

        let offsets = &rest.as_chunks().0[..=names + functions];
        self.field(4 * offsets.len(), "offsets", "where each name and function starts, and the end");
        for (index, pair) in offsets.windows(2).enumerate() {
            let size = u32::from_le_bytes(pair[1]).saturating_sub(u32::from_le_bytes(pair[0])) as usize;
            match index.checked_sub(names) {
                None => {
                    let name = String::from_utf8_lossy(image.name(NameId(index as u32))?.0);
                    self.field(size, &format!("name {index}"), format!("{name:?}"));
                }
                Some(index) => {
                    let listing = image.disassemble_function(FunctionId(index as u32))?;
                    let heading = listing.lines().next().and_then(|line| line.split_once(": ")).unwrap_or_default();
                    self.field(size, heading.0, heading.1);
                }
            }
        }
        Ok(())
    }
}

pub fn describe(bytes: &[u8], path: &Path) -> Result<String> {
    let file = Compiled::read(bytes, path).map_err(Error::other)?;
    let heading = format!("offset   size  {:26}  {:14}  meaning\n", "bytes", "field");
    let mut table = Table { bytes, offset: 0, text: heading };
    table.field(MAGIC.len(), "magic", MAGIC.escape_ascii().to_string());
    table.field(4, "format", FORMAT.to_string());
    table.field(8, "checksum", format!("{:016x}", file.checksum));
    table.section("build", file.build, file.build.escape_ascii().to_string());
    table.section("lines", file.lines, if file.lines.is_empty() { "no line moved" } else { "each line as written" });
    table.length("image", file.image);
    if file.is_current() {
        table.image(file.image).map_err(|error| Error::other(format!("{} is damaged: {error}", path.display())))?;
    } else {
        table.field(file.image.len(), "image", "another build's bytecode, so the source is compiled instead");
    }
    table.section("source", file.source, "plain Ruby");
    Ok(table.text)
}
