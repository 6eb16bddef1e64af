//! The machine code counts its own returns, which shows when it ran and when the interpreter did.

use super::*;

const WARM: &str = "def add(a, b) = a + b + 1\ndef nothing = nil\n10.times { add(1, 2); nothing }\n";

/// The `inspect` of some code's value, and how many native returns it takes once `WARM` has run.
fn run(source: &str) -> (String, u64) {
    let vm = Vm::new();
    let loader = Program.prepare(&vm);
    let evaluate = |source: &str| {
        let image = loader.compile(source.as_bytes(), &Default::default()).unwrap();
        let value = vm.run_file(vm.new_source(image, vm.string("test.rb"), None, false)).unwrap();
        (vm.inspect(value).unwrap().to_string(), vm.jit().unwrap().statistics()[0].1)
    };
    let session = || {
        vernacular_runtime::boot(&vm).unwrap();
        let ((_, before), (value, after)) = (evaluate(WARM), evaluate(source));
        (value, after - before)
    };
    vm.enter(session).unwrap()
}

#[test]
fn its_code_runs() {
    assert_eq!(run("[add(20, 21), add(-7, 2), nothing]"), ("[42, -4, nil]".into(), 3));
}

#[test]
fn other_sums_are_left_to_the_interpreter() {
    assert_eq!(run("[add(0.5, 1), add(1, 0.5), add(2**62 - 1, 0)]"), ("[2.5, 2.5, 4611686018427387904]".into(), 0));
}

#[test]
fn other_instructions_are_left_to_the_interpreter() {
    assert_eq!(run("def twice(a) = a * 2\n10.times { twice(1) }\ntwice(4)"), ("8".into(), 0));
}

#[test]
fn a_new_plus_is_obeyed() {
    assert_eq!(run("class Integer; alias + *; end; add(6, 7)"), ("42".into(), 0));
    assert_eq!(run("Integer.prepend(Module.new { def +(other) = 0 }); add(6, 7)"), ("0".into(), 0));
}
