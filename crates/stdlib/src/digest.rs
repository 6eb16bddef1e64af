//! `Digest::Base` and its algorithms. The methods that every digest shares are in Ruby.

use digest::DynDigest;
use vernacular_core::prelude::*;
use vernacular_vm::Allocator;

/// A digest that is under way.
struct State {
    hasher: Box<dyn DynDigest>,
    block_length: usize,
}

impl Native for State {
    const NAME: &'static str = "digest";
}

fn allocator<T: DynDigest + digest::common::BlockSizeUser + Default + 'static>() -> Allocator {
    Allocator::Custom(|vm, class| {
        Ok(vm.wrap(class, State { hasher: Box::new(T::default()), block_length: T::block_size() }).value())
    })
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.define_module("Digest");
    let base = vm.define_class("Digest::Base", vm.define_class("Digest::Class", vm.classes.object));
    base.edit().allocator = Allocator::Custom(|vm, _| Err(vm.not_implemented("Digest::Base is an abstract class")));
    for (name, allocator) in [
        ("Digest::MD5", allocator::<md5::Md5>()),
        ("Digest::RMD160", allocator::<ripemd::Ripemd160>()),
        ("Digest::SHA1", allocator::<sha1::Sha1>()),
        ("Digest::SHA256", allocator::<sha2::Sha256>()),
        ("Digest::SHA384", allocator::<sha2::Sha384>()),
        ("Digest::SHA512", allocator::<sha2::Sha512>()),
    ] {
        vm.define_class(name, base).edit().allocator = allocator;
    }
    Ok(())
}

#[method(Digest::Base, "update", "<<")]
fn update(_: &Vm, this: Gc<State>, ToStr(data): ToStr) -> Gc<State> {
    this.edit().hasher.update(data.bytes());
    this
}

#[method(Digest::Base)]
fn reset(_: &Vm, this: Gc<State>) -> Gc<State> {
    this.edit().hasher.reset();
    this
}

#[method(Digest::Base, private)]
fn finish(vm: &Vm, this: Gc<State>) -> Str {
    vm.string_in(this.edit().hasher.finalize_reset(), Encoding::BINARY)
}

#[method(Digest::Base)]
fn digest_length(_: &Vm, this: Gc<State>) -> usize {
    this.hasher.output_size()
}

#[method(Digest::Base)]
fn block_length(_: &Vm, this: Gc<State>) -> usize {
    this.block_length
}

#[method(Digest::Base, private)]
fn initialize_copy(vm: &Vm, this: Gc<State>, original: Gc<State>) -> Result<Gc<State>> {
    vm.check_frozen(this)?;
    *this.edit() = State { hasher: original.hasher.box_clone(), block_length: original.block_length };
    Ok(this)
}

#[method(Digest, module_function)]
fn hexencode(vm: &Vm, _: Value, ToStr(data): ToStr) -> Result<Str> {
    let text = vm.string_with_capacity(vm.check_length(data.len() * 2, Str::MAX_LENGTH, "string")?, Encoding::US_ASCII);
    for byte in data.bytes() {
        text.push_bytes(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    Ok(text)
}
