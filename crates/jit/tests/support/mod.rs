//! Runs Ruby source in a VM of its own.

use vernacular_bytecode::Image;
use vernacular_jit::Options;
use vernacular_vm::{Unwind, Vm};

/// The `inspect` of the program's value, or of what it raised.
pub fn evaluate(source: &str, jit: Option<Options>) -> String {
    evaluate_counting(source, jit).0
}

/// The same, with the JIT's counters.
pub fn evaluate_counting(source: &str, jit: Option<Options>) -> (String, Vec<(String, u64)>) {
    let program = vernacular_compiler::compile(source.as_bytes(), &Default::default());
    let image = Image::open(program.unwrap_or_else(|error| panic!("{error}\n{source}")).encode()).unwrap();
    let vm = Vm::new();
    if let Some(options) = jit {
        vernacular_jit::install(&vm, options);
    }
    let run = || {
        vernacular_runtime::boot(&vm).unwrap();
        let result = vm.run_file(vm.new_source(image, vm.string("test.rb"), None, false));
        let shown = result.unwrap_or_else(|raised| match vm.take_unwind(raised) {
            Unwind::Exception(exception) => exception,
            _ => panic!("an exit reached the top level"),
        });
        vm.inspect(shown).unwrap().to_string()
    };
    (vm.enter(run).unwrap(), vm.jit().map(|jit| jit.statistics()).unwrap_or_default())
}
