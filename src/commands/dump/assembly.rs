//! Machine code as text. Addresses change from run to run, so they are left out.

use yaxpeax_arch::{Arch, Decoder, LengthedInstruction, U8Reader};
#[cfg(target_arch = "aarch64")]
use yaxpeax_arm::armv8::a64::ARMv8 as Machine;
#[cfg(target_arch = "x86_64")]
use yaxpeax_x86::long_mode::Arch as Machine;

/// Where the system puts a process's memory.
const ADDRESSES: std::ops::Range<u64> = 1 << 32..1 << 48;

/// The instructions, and then the constants that they read. The first constant that is read marks where those start.
pub fn listing(code: &[u8]) -> String {
    let (decoder, mut text) = (<Machine as Arch>::Decoder::default(), String::new());
    let (mut offset, mut constants) = (0, code.len());
    while let Some(rest) = code.get(offset..constants).filter(|rest| rest.iter().any(|&byte| byte != 0)) {
        let (size, mut meaning) = match decoder.decode(&mut U8Reader::new(rest)) {
            Ok(instruction) => (instruction.len().to_const() as usize, instruction.to_string()),
            Err(_) => (1, format!(".byte {:#04x}", rest[0])),
        };
        let base = offset + if cfg!(target_arch = "x86_64") { size } else { 0 };
        if let Some((distance, before, after)) = constant_operand(&meaning) {
            constants = constants.min(base + distance);
            meaning = format!("{before}[{:04x}]{after}", base + distance);
        }
        let words: Vec<_> = meaning.split(' ').map(|word| operand(word, base as u64)).collect();
        text += &format!("  {offset:04x}  {}\n", words.join(" "));
        offset += size;
    }
    for (index, &word) in code[constants..].as_chunks().0.iter().enumerate() {
        let value = operand(&format!("{:#x}", u64::from_le_bytes(word)), 0);
        text += &format!("  {:04x}  .quad {value}\n", constants + 8 * index);
    }
    text
}

/// How far ahead the constant that an instruction reads is, and the text on each side of that operand.
fn constant_operand(instruction: &str) -> Option<(usize, &str, &str)> {
    let on_arm = || instruction.split_once("$+0x").filter(|_| instruction.starts_with("ldr "));
    let (before, rest) = instruction.split_once("[rip + 0x").or_else(on_arm)?;
    let (digits, after) = rest.split_once(']').unwrap_or((rest, ""));
    Some((usize::from_str_radix(digits, 16).ok()?, before, after))
}

/// One word of an instruction. A jump's distance from `base` becomes an offset, as in the margin.
fn operand(word: &str, base: u64) -> String {
    let number = |prefix| u64::from_str_radix(word.strip_prefix(prefix)?, 16).ok();
    match (number("0x"), number("$+0x"), number("$-0x")) {
        (Some(value), ..) if ADDRESSES.contains(&value) => "<address>".into(),
        (_, Some(forward), _) => format!("{:04x}", base.wrapping_add(forward)),
        (.., Some(back)) => format!("{:04x}", base.wrapping_sub(back)),
        _ => word.into(),
    }
}
