//! The Marshal target. Its seeds and its check are in `marshal.rb`.

use vernacular_vm::{Array, Encoding, Vm};

use crate::engine::{Input, Target};
use crate::machine::{image_of, outcome, run_image};
use crate::mutate::Mutation;

/// Loading can change a class, so a VM is not kept for long.
const INPUTS_PER_VM: usize = 500;

fn start() -> Box<Vm> {
    let vm = Vm::new();
    let boot = || vernacular_runtime::boot(&vm).and_then(|()| run_image(&vm, image_of(include_str!("marshal.rb"))));
    vm.enter(|| outcome(&vm, boot())).unwrap().expect("the VM starts");
    vm
}

/// The strings that a method of `marshal.rb` gives.
fn strings(vm: &Vm, method: &'static str, argument: Option<&[u8]>) -> Vec<Vec<u8>> {
    let call = || {
        let argument = argument.map(|bytes| vm.string_in(bytes, Encoding::BINARY).value());
        let result = vm.call(vm.main, method, argument.as_slice()).and_then(|list| vm.convert::<Array>(list));
        let list = result.unwrap_or_else(|raised| panic!("{method} raised {:?}", outcome(vm, Err(raised))));
        list.iter().map(|text| text.as_string().unwrap().bytes().into()).collect()
    };
    vm.enter(call).unwrap()
}

pub fn target() -> Target {
    let (mut vm, mut inputs) = (start(), 0);
    let seeds = strings(&vm, "seeds", None).into_iter().map(|seed| vec![seed]).collect();
    let mutation = Mutation { words: strings(&vm, "words", None), reshape: None };
    let check = move |input: &Input| {
        inputs += 1;
        if inputs % INPUTS_PER_VM == 0 {
            vm = start();
        }
        let answer = strings(&vm, "check", Some(&input[0]));
        match answer.iter().map(|text| String::from_utf8_lossy(text)).collect::<Vec<_>>().as_slice() {
            [] => Ok(()),
            [kind, reason] if kind == "refused" => Err(reason.to_string()),
            fault => panic!("{}", fault.join("\n")),
        }
    };
    Target { seeds, mutation, check: Box::new(check) }
}
