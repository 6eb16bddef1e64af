//! Runs plain Ruby on the interpreter alone: the least that embeds the VM.

use vernacular_bytecode::Image;
use vernacular_compiler::{Options, compile};
use vernacular_vm::{Unwind, Vm};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: ruby FILE")?;
    let options = Options { path: path.clone(), ..Options::default() };
    let image = Image::open(compile(&std::fs::read(&path)?, &options).map_err(|error| error.to_string())?.encode())?;
    let vm = Vm::new();
    vm.heap.set_stress(std::env::var_os("VERNACULAR_GC_STRESS").is_some());
    vm.enter(|| {
        let result = vernacular_runtime::boot(&vm)
            .and_then(|()| vm.run_file(vm.new_source(image, vm.string(&path), None, false)));
        match result.map_err(|raised| vm.take_unwind(raised)) {
            Err(Unwind::Exception(error)) => {
                let line = vm
                    .ivar(error, "backtrace_locations")
                    .downcast::<vernacular_vm::Backtrace>()
                    .and_then(|trace| Some(trace.0.first()?.line));
                Err(format!(
                    "{line:?} {:?} ({})",
                    vm.ivar(error, "message").as_string().map(|text| text.to_string()),
                    vm.class_name(error)
                )
                .into())
            }
            _ => Ok(()),
        }
    })?
}
