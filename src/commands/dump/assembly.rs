//! Machine code as text. Addresses change from run to run, so they are left out.

use yaxpeax_arch::{Arch, Decoder, LengthedInstruction, U8Reader};
#[cfg(target_arch = "aarch64")]
use yaxpeax_arm::armv8::a64::ARMv8 as Machine;
#[cfg(target_arch = "x86_64")]
use yaxpeax_x86::long_mode::Arch as Machine;

/// Where the system puts a process's memory.
const ADDRESSES: std::ops::Range<u64> = 1 << 32..1 << 48;

pub fn listing(code: &[u8]) -> String {
    let (decoder, mut offset, mut text) = (<Machine as Arch>::Decoder::default(), 0, String::new());
    while offset < code.len() {
        let (size, meaning) = match decoder.decode(&mut U8Reader::new(&code[offset..])) {
            Ok(instruction) => (instruction.len().to_const() as usize, instruction.to_string()),
            // Constants follow the instructions.
            Err(_) => (1, format!(".byte {:#04x}", code[offset])),
        };
        let words: Vec<_> = meaning.split(' ').map(|word| operand(word, offset, size)).collect();
        text += &format!("  {offset:04x}  {}\n", words.join(" "));
        offset += size;
    }
    text
}

/// One word of an instruction. A jump's target becomes an offset, as in the margin.
fn operand(word: &str, offset: usize, size: usize) -> String {
    let number = |prefix| u64::from_str_radix(word.strip_prefix(prefix)?, 16).ok();
    let base = (offset + if cfg!(target_arch = "x86_64") { size } else { 0 }) as u64;
    match (number("0x"), number("$+0x"), number("$-0x")) {
        (Some(value), ..) if ADDRESSES.contains(&value) => "<address>".into(),
        (_, Some(forward), _) => format!("{:04x}", base.wrapping_add(forward)),
        (.., Some(back)) => format!("{:04x}", base.wrapping_sub(back)),
        _ => word.into(),
    }
}
