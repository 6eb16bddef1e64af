//! A VM on which any program can be run: it has no files, processes or threads, and few steps.

use std::time::{Duration, Instant};

use vernacular_bytecode::Image;
use vernacular_compiler::{Options, compile};
use vernacular_core::exception::render_uncaught;
use vernacular_jit::Mode;
use vernacular_vm::{Limits, Result, Unwind, Value, Vm};

const ABSENT_MODULES: [&str; 4] = ["io", "process", "concurrency", "loading"];
const ABSENT_FILES: [&str; 2] = ["env", "process"];

const PRELUDE: &str = "
    $VERBOSE = nil
    def p(*values) = values.each(&:inspect).first
    def puts(*values) = values.join && nil
    alias print puts
";

/// The image of a source that is known to be sound.
pub fn image_of(source: &str) -> Image {
    Image::open(compile(source.as_bytes(), &Options::default()).unwrap().encode()).unwrap()
}

pub fn run_image(vm: &Vm, image: Image) -> Result {
    vm.run_file(vm.new_source(image, vm.string("input"), None, false))
}

/// What `inspect` makes of a result, or the class of its exception, or else "stopped".
pub fn outcome(vm: &Vm, result: Result<Value>) -> std::result::Result<String, String> {
    let text = result.and_then(|value| vm.to_str(vm.call(value, "inspect", &[])?));
    text.map(|text| text.to_string()).map_err(|raised| match vm.take_unwind(raised) {
        Unwind::Exception(error) => {
            assert!(vm.is_a(error, vm.classes.exception), "what was raised is no exception");
            render_uncaught(vm, error);
            vm.class_name(error).to_string()
        }
        _ => "stopped".into(),
    })
}

/// Runs a program on a new VM, and gives its [`outcome`]. Compiling is slow, so only some get the JIT.
pub fn run(image: Image) -> std::result::Result<String, String> {
    let is_present = |module: &str| {
        let name = module.strip_prefix("vernacular_core::");
        name.is_some_and(|name| !ABSENT_MODULES.iter().any(|absent| name.starts_with(absent)))
    };
    let vm = Vm::new();
    if xxhash_rust::xxh3::xxh3_64(image.bytes()).is_multiple_of(16) {
        vernacular_jit::install(&vm, vernacular_jit::Options { mode: Mode::Eager, ..Default::default() });
    }
    let run = || {
        let booted = vernacular_runtime::boot_part(&vm, is_present, |file| !ABSENT_FILES.contains(&file));
        outcome(&vm, booted.and_then(|()| run_image(&vm, image_of(PRELUDE)))).expect("the VM starts");
        // The steps run out long before the time does, so results do not depend on the machine.
        vm.set_limits(Limits { steps: 20_000, bytes: 64 << 20, deadline: Instant::now() + Duration::from_secs(3600) });
        outcome(&vm, run_image(&vm, image))
    };
    vm.enter(run).unwrap()
}
