//! `dump ir` and `dump asm`. The program runs with the JIT eager, so that each run compiles the same code, and the
//! listings follow its own output.

use std::cell::RefCell;
use std::rc::Rc;

use vernacular_jit::{Compiled, Mode, Options};
use vernacular_runtime::{CommandLine, Script};

use super::{Args, Stage, Status, assembly};
use crate::cache::Cache;
use crate::loading::{Host, ProjectLoader};
use crate::{Projects, console};

/// Whether a label such as `block in Circle#area` belongs to the method that the user named.
fn is_chosen(label: &str, method: &str) -> bool {
    label.strip_suffix(method).is_some_and(|before| before.is_empty() || before.ends_with([' ', '#', '.', ':']))
}

/// Runs the program, and exits as it does.
pub fn run(args: &Args, projects: Projects) -> ! {
    let units = Rc::new(RefCell::new(Vec::new()));
    let (seen, stage, method) = (units.clone(), args.stage, args.method.clone());
    let observer = move |unit: Compiled| {
        let is_wanted = method.as_ref().is_none_or(|method| is_chosen(&unit.label, method));
        let text =
            is_wanted.then(|| if stage == Stage::Ir { unit.ir.to_string() } else { assembly::listing(unit.code) });
        seen.borrow_mut().push((unit.label, text));
    };
    let host = Host::new(ProjectLoader::new(projects, Cache::locate().ok()))
        .with_jit(Some(Options { mode: Mode::Eager, observer: Some(Box::new(observer)), stress: None }))
        .ending_with(move |_| report(&units.borrow()));
    let mut command = CommandLine::default();
    (command.script, command.arguments) = (Script::File(args.file.clone()), args.arguments.clone());
    vernacular_runtime::run(&command, host)
}

fn report(units: &[(String, Option<String>)]) {
    let listings: String =
        units.iter().filter_map(|(label, text)| Some(format!("== {label}\n{}", text.as_ref()?))).collect();
    if let Err(error) = console::print(listings.as_bytes()) {
        console::error(&error);
        std::process::exit(Status::Failure as i32);
    } else if units.is_empty() {
        console::message(
            "note: nothing was compiled; the JIT takes only methods, blocks and loops that run repeatedly",
        );
    } else if listings.is_empty() {
        let mut labels: Vec<_> = units.iter().map(|(label, _)| &**label).collect();
        labels.sort();
        labels.dedup();
        console::message(format_args!(
            "note: that method was not compiled on its own; these were: {}",
            labels.join(", ")
        ));
    }
}
