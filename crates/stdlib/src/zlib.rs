//! `Zlib`: checksums, and the streams that its classes are built on.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use vernacular_core::{prelude::*, support::check_size};

/// The most that one step puts out, and the size of the pieces that a block is given.
const CHUNK: usize = 16 << 10;

enum Stream {
    Deflating(Compress),
    Inflating(Decompress),
}

impl Native for Stream {
    const NAME: &'static str = "zlib stream";
}

fn fail(vm: &Vm, class: &'static str, message: impl AsRef<[u8]>) -> Raised {
    vm.error(vm.builtin_module(class), message)
}

fn stream_error(vm: &Vm) -> Raised {
    fail(vm, "Zlib::StreamError", "stream error")
}

fn compression(vm: &Vm, level: i64) -> Result<Compression> {
    match level {
        -1 => Ok(Compression::default()),
        0..=9 => Ok(Compression::new(level as u32)),
        _ => Err(stream_error(vm)),
    }
}

#[setup]
fn define_errors(vm: &Vm) -> Result<()> {
    vm.define_module("Zlib");
    let base = vm.define_class("Zlib::Error", vm.classes.standard_error);
    for name in [
        "Zlib::StreamEnd",
        "Zlib::NeedDict",
        "Zlib::DataError",
        "Zlib::StreamError",
        "Zlib::MemError",
        "Zlib::BufError",
        "Zlib::VersionError",
        "Zlib::InProgressError",
    ] {
        vm.define_class(name, base);
    }
    Ok(())
}

#[primitive]
fn zlib_crc32(_: &Vm, ToStr(data): ToStr, ToInt(start): ToInt) -> u32 {
    let mut sum = crc32fast::Hasher::new_with_initial(start as u32);
    sum.update(data.bytes());
    sum.finalize()
}

#[primitive]
fn zlib_crc32_combine(_: &Vm, ToInt(first): ToInt, ToInt(second): ToInt, ToInt(length): ToInt) -> u32 {
    let mut sum = crc32fast::Hasher::new_with_initial(first as u32);
    sum.combine(&crc32fast::Hasher::new_with_initial_len(second as u32, length.unsigned_abs()));
    sum.finalize()
}

#[primitive]
fn zlib_adler32(_: &Vm, ToStr(data): ToStr, ToInt(start): ToInt) -> u32 {
    let mut sum = adler2::Adler32::from_checksum(start as u32);
    sum.write_slice(data.bytes());
    sum.checksum()
}

/// It inflates if the level is nil. Negative `bits` mean no header, and 16 more than a window's mean gzip's.
#[primitive]
fn zlib_open(vm: &Vm, level: Value, ToInt(bits): ToInt) -> Result<Gc<Stream>> {
    let level = level.non_nil().map(|level| compression(vm, vm.to_i64(level)?)).transpose()?;
    let window = match bits.unsigned_abs() {
        0 | 16 if level.is_none() => 15,
        size @ (8..=15 | 24..=31) if bits > -16 => (size as u8 & 15).max(9),
        _ => return Err(stream_error(vm)),
    };
    Ok(vm.hidden(match level {
        Some(level) if bits > 15 => Stream::Deflating(Compress::new_gzip(level, window)),
        Some(level) => Stream::Deflating(Compress::new_with_window_bits(level, bits > 0, window)),
        None if bits > 15 => Stream::Inflating(Decompress::new_gzip(window)),
        None => Stream::Inflating(Decompress::new_with_window_bits(bits >= 0, window)),
    }))
}

#[primitive]
fn zlib_set_dictionary(vm: &Vm, stream: Gc<Stream>, ToStr(words): ToStr) -> Result<u32> {
    match stream.edit() {
        Stream::Deflating(stream) => stream.set_dictionary(words.bytes()).map_err(|_| stream_error(vm)),
        Stream::Inflating(stream) => stream.set_dictionary(words.bytes()).map_err(|_| stream_error(vm)),
    }
}

#[primitive]
fn zlib_set_level(vm: &Vm, stream: Gc<Stream>, ToInt(level): ToInt) -> Result<()> {
    let Stream::Deflating(stream) = stream.edit() else { return Err(stream_error(vm)) };
    stream.set_level(compression(vm, level)?).map_err(|_| stream_error(vm))
}

/// Adds up to a chunk to `output`. It returns how much input it took, and `:end`, `:full` if there may be more to put
/// out, the checksum of a dictionary that it needs, or nil.
#[primitive]
fn zlib_step(vm: &Vm, stream: Gc<Stream>, input: Str, output: Str, ToInt(flush): ToInt) -> Result<Array> {
    let mut chunk = Vec::with_capacity(CHUNK);
    let (status, taken) = match stream.edit() {
        Stream::Deflating(stream) => {
            use FlushCompress::*;
            let flush =
                [None, Partial, Sync, Full, Finish].get(flush as usize).copied().ok_or_else(|| stream_error(vm))?;
            let before = stream.total_in();
            let status = stream.compress_vec(input.bytes(), &mut chunk, flush).map_err(|_| stream_error(vm))?;
            (Ok(status), stream.total_in() - before)
        }
        Stream::Inflating(stream) => {
            let before = stream.total_in();
            (stream.decompress_vec(input.bytes(), &mut chunk, FlushDecompress::None), stream.total_in() - before)
        }
    };
    check_size(vm, output.len() + chunk.len())?;
    output.push_bytes(&chunk);
    let outcome = match status {
        Ok(Status::StreamEnd) => vm.symbol("end").value(),
        Ok(_) => (chunk.len() == chunk.capacity()).then(|| vm.symbol("full")).into(),
        Err(error) => {
            let refuse = || fail(vm, "Zlib::DataError", error.message().unwrap_or("data error"));
            Value::fixnum(error.needs_dictionary().ok_or_else(refuse)?.into())
        }
    };
    Ok(vm.array(&[Value::fixnum(taken as i64), outcome]))
}
