//! Runs the `ruby` actions of rules, on VMs that have only the builtins that compute.
//!
//! No run may see the effects of another, and starting a VM for each match would be slow. So each thread keeps one VM in
//! which everything is frozen, and tries the code there first. Code that defines or changes something fails there, and
//! is run again on a VM of its own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use vernacular_bytecode::{Image, Op};
use vernacular_compiler::{Options, compile};
use vernacular_core::encoding;
use vernacular_core::prelude::*;
use vernacular_rewrite::{Action, CaptureKey, RubyActions};
use vernacular_vm::{Limits, MethodBody, Unwind, Visibility};

const STEPS: u64 = 5_000_000;
const BYTES: usize = 256 << 20;
/// Far longer than that many ordinary steps take, so that the clock decides no result.
const TIME: Duration = Duration::from_secs(10);

/// The modules of `vernacular_core` whose builtins an action may call, each with the modules inside it.
const MODULES: &[&str] = &[
    "array",
    "encoding",
    "enumerable",
    "exception",
    "hash",
    "inspection",
    "language",
    "module",
    "numeric",
    "object::control",
    "object::identity",
    "object::singletons",
    "object::variables",
    "procs",
    "range",
    "record",
    "regexp",
    "set",
    "string",
    "support",
    "symbol",
];
/// The parts of those that draw on the machine's randomness.
const RANDOM_MODULES: &[&str] = &["array::random", "numeric::random"];
/// The parts through which code could change the shared VM, frozen though it is.
const UNSHARED_MODULES: &[&str] = &["object::variables", "procs::binding", "procs::eval"];
/// How the names of the core's Ruby files that go with those modules begin.
const FILES: &[&str] =
    &["array", "comparable", "enumera", "hash", "kernel", "numeric", "range", "regexp", "set", "string", "symbol"];

/// Methods that would show or change what outlasts a run, by the path of their owner.
const UNDEFINED: &[(&str, &str)] = &[("BasicObject", "__id__"), ("Class", "subclasses"), ("Kernel", "object_id")];
/// Likewise, singleton methods; and `new` where the class has none of its methods here.
const UNDEFINED_SINGLETONS: &[(&str, &str)] = &[
    ("Dir", "new"),
    ("Fiber", "new"),
    ("IO", "new"),
    ("Random", "new"),
    ("Thread", "new"),
    ("Time", "new"),
    ("Encoding", "default_external="),
    ("Encoding", "default_internal="),
    ("Exception", "to_tty?"),
    ("Regexp", "timeout="),
    ("Symbol", "all_symbols"),
    ("Warning", "[]="),
];

/// Runs `ruby` actions with no files, processes, environment, clock or output, and with limits on steps and memory.
pub struct Sandbox;

thread_local! {
    static WORKSHOP: RefCell<Workshop> = RefCell::default();
}

impl RubyActions for Sandbox {
    fn run(&self, action: &Action) -> std::result::Result<Option<String>, String> {
        WORKSHOP
            .with_borrow_mut(|workshop| workshop.run(action))
            .map_err(|(Failure::Limit(why) | Failure::Other(why))| why)
    }
}

enum Failure {
    Limit(String),
    Other(String),
}

impl<T: std::error::Error> From<T> for Failure {
    fn from(error: T) -> Self {
        Self::Other(error.to_string())
    }
}

type Outcome<T> = std::result::Result<T, Failure>;

/// What a thread keeps from one run to the next.
#[derive(Default)]
struct Workshop {
    scripts: HashMap<String, Script>,
    shared: Option<Box<Vm>>,
}

impl Workshop {
    fn run(&mut self, action: &Action) -> Outcome<Option<String>> {
        if !self.scripts.contains_key(action.code) {
            self.scripts.insert(action.code.to_owned(), Script::new(action)?);
        }
        let script = &self.scripts[action.code];
        if script.can_share {
            let vm = self.shared.take().map_or_else(|| start(true), Ok)?;
            let outcome = script.run(&vm, action);
            if !matches!(outcome, Err(Failure::Limit(_))) {
                self.shared = Some(vm);
            }
            if !matches!(outcome, Err(Failure::Other(_))) {
                return outcome;
            }
        }
        script.run(&*start(false)?, action)
    }
}

/// An action, compiled to a program whose value is a lambda.
struct Script {
    image: Vec<u8>,
    /// It can neither use a global, which has no frozen state, nor rescue the shared VM's refusals.
    can_share: bool,
}

impl Script {
    fn new(action: &Action) -> Outcome<Self> {
        let source = format!("->(text, captures) do\n{}\nend", action.code);
        let program =
            compile(source.as_bytes(), &Options { path: action.rule.into(), line: Some(0), ..Options::default() })?;
        let is_global = |op: &Op| matches!(op, Op::GetGlobal { .. } | Op::SetGlobal { .. });
        let can_share = program.functions.iter().all(|it| it.handlers.is_empty() && !it.ops.iter().any(is_global));
        Ok(Self { image: program.encode(), can_share })
    }

    fn run(&self, vm: &Vm, action: &Action) -> Outcome<Option<String>> {
        let image = Image::open(self.image.clone())?;
        inside(vm, || {
            vm.set_limits(Limits { steps: STEPS, bytes: BYTES, deadline: Instant::now() + TIME });
            let captures = vm.hash();
            for &(key, text) in action.captures {
                let key = match key {
                    CaptureKey::Number(number) => number.into_value(vm)?,
                    CaptureKey::Name(name) => vm.string(name).value(),
                };
                captures.insert(vm, key, text.map(|text| vm.string(text)))?;
            }
            let lambda = vm.run_file(vm.new_source(image, vm.string(action.rule), None, false))?;
            let value = vm.call(lambda, "call", &[vm.string(action.text).value(), captures.value()])?;
            value.non_nil().map(|value| text_of(vm, vm.call(value, "to_s", &[])?)).transpose()
        })
    }
}

fn text_of(vm: &Vm, value: Value) -> Result<String> {
    let mut text = vm.to_str(value)?;
    if ![Encoding::UTF_8, Encoding::BINARY].contains(&text.encoding()) {
        text = vm.to_str(vm.call(text, "encode", &[encoding::to_value(vm, Encoding::UTF_8)])?)?;
    }
    String::from_utf8(text.bytes().to_vec()).map_err(|_| vm.argument_error("the replacement is not valid UTF-8"))
}

/// Runs Ruby code, and puts into words what stopped it.
fn inside<T>(vm: &Vm, action: impl FnOnce() -> Result<T>) -> Outcome<T> {
    vm.enter(|| {
        action().map_err(|raised| match vm.take_unwind(raised) {
            Unwind::Exception(error) if !vm.is_a(error, vm.classes.no_memory_error) => {
                let message = vm.call(error, "message", &[]).and_then(|message| vm.to_str(message));
                let message = message.map(|text| text.to_string()).map_err(|raised| vm.take_unwind(raised));
                Failure::Other(format!("{}: {}", vm.class_name(error), message.unwrap_or_default()))
            }
            Unwind::Exception(_) | Unwind::Exhausted => Failure::Limit(format!(
                "it passed the limit of {} million steps, {} MiB of memory or {} seconds",
                STEPS / 1_000_000,
                BYTES >> 20,
                TIME.as_secs()
            )),
            _ => Failure::Other("it jumped out of its code".into()),
        })
    })?
}

fn is_allowed(module: &str, shared: bool) -> bool {
    let Some(module) = module.strip_prefix("vernacular_core::") else { return false };
    let is_within =
        |outer: &&str| module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    let among = |modules: &[&str]| modules.iter().any(is_within);
    among(MODULES) && !among(RANDOM_MODULES) && !(shared && among(UNSHARED_MODULES))
}

fn start(shared: bool) -> Outcome<Box<Vm>> {
    let vm = Vm::new();
    inside(&vm, || {
        encoding::set_locale(&vm, Encoding::UTF_8);
        let is_wanted = |file: &str| FILES.iter().any(|start| file.starts_with(start));
        vernacular_runtime::boot_part(&vm, |module| is_allowed(module, shared), is_wanted)?;
        vm.set_global("$VERBOSE", Value::NIL)?;
        let undefine = |class, name| {
            vm.store_method(class, vm.new_method(class, vm.symbol(name), MethodBody::Undefined, Visibility::Public));
        };
        for &(path, name) in UNDEFINED {
            undefine(vm.builtin_module(path), name);
        }
        for &(path, name) in UNDEFINED_SINGLETONS {
            undefine(vm.singleton_class(vm.builtin_module(path))?, name);
        }
        for object in vm.live_objects().iter() {
            // Hash codes are seeded afresh for each VM. Tables still reach a private method.
            if let Some(class) = object.as_class().filter(|class| class.own_method(vm.symbol("hash")).is_some()) {
                vm.set_visibility(class, "hash", Visibility::Private)?;
            }
            if shared {
                vm.freeze(object);
            }
        }
        Ok(())
    })?;
    Ok(vm)
}
