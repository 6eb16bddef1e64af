//! Backtraces, as CRuby words them.

use vernacular_bytecode::FunctionKind;

use super::frame::{Frame, Place};
use crate::{Class, Code, Gc, Method, Native, Str, Tracer, Value, Vm};

/// One line of a backtrace.
#[derive(Clone, Copy)]
pub struct Location {
    /// The code whose file and line are shown. For a builtin, that is its caller's.
    pub caller: Code,
    /// The line.
    pub line: i32,
    /// The method that is running, or that the block is written in.
    pub method: Option<Method>,
    /// It is the method's own frame, and the method is built in.
    pub is_builtin: bool,
}

/// The frames of a stack at one moment, innermost first.
pub struct Backtrace(pub Vec<Location>);

impl Native for Backtrace {
    const NAME: &'static str = "backtrace";

    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|location| location.trace(tracer));
    }
}

impl Location {
    /// Keeps alive what this names.
    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.caller, self.method));
    }

    /// The file.
    pub fn path(&self) -> Str {
        self.caller.source.path
    }

    fn home(&self) -> Code {
        self.caller.nesting().last().unwrap_or(self.caller)
    }

    /// The method that names this frame.
    fn named_method(&self) -> Option<Method> {
        let is_home = |method: &Method| self.is_builtin || method.code() == Some(self.home());
        self.method.filter(is_home).or(self.home().method.filter(|_| self.home().kind == FunctionKind::Method))
    }

    /// Such as `each`, or `<main>`.
    pub fn base_label(&self, vm: &Vm) -> String {
        let home = self.home();
        let name = self
            .named_method()
            .map(|method| method.original_name)
            .or_else(|| home.source.symbol(vm, home.linked().function.name?).ok());
        match name {
            Some(name) if home.kind != FunctionKind::File || self.is_builtin => name.text(vm).into(),
            _ if vm.main_source() == Some(home.source) || home.source.real_path.is_none() => "<main>".into(),
            _ => "<top (required)>".into(),
        }
    }

    /// Such as `block in Array#each`.
    pub fn label(&self, vm: &Vm) -> String {
        let named = |class: Class| class.name.filter(|_| class.has_permanent_name);
        let prefix = self.named_method().map(|method| method.definer()).and_then(|owner| match owner.attached() {
            Some(object) => Some(format!("{}.", named(object.as_class()?)?)),
            None => Some(format!("{}#", named(owner)?)),
        });
        let name = prefix.unwrap_or_default() + &self.base_label(vm);
        match self.caller.nesting().filter(|code| code.kind == FunctionKind::Block && !self.is_builtin).count() {
            0 => name,
            1 => format!("block in {name}"),
            levels => format!("block ({levels} levels) in {name}"),
        }
    }

    /// Such as `app.rb:3:in 'Integer#times'`.
    pub fn to_str(&self, vm: &Vm) -> Str {
        let text = vm.string(self.path().bytes());
        text.push_bytes(format!(":{}:in '{}'", self.line, self.label(vm)).as_bytes());
        text
    }
}

impl Code {
    /// What a backtrace calls code that has run.
    pub fn label(self, vm: &Vm) -> String {
        Location { caller: self, line: 0, method: None, is_builtin: false }.label(vm)
    }
}

#[derive(Default)]
struct MainSource(Value);

impl Native for MainSource {
    const NAME: &'static str = "main script";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

/// A frame as the interpreter would have it: code and a line, or just a builtin.
pub(super) type Activation = (Option<(Code, i32)>, Option<Method>);

pub(super) fn activations<'a>(frames: impl Iterator<Item = &'a Frame>) -> impl Iterator<Item = Activation> {
    let at = |code: Code, pc: usize| Some((code, code.linked().function.lines[pc]));
    frames.flat_map(move |frame| {
        let (own, inlined): (_, &[_]) = match frame.place() {
            Place::Interpreted(env, ip) => (Some((at(env.code(), env.code().linked().pc_of(ip)), env.method())), &[]),
            Place::Builtin(method) => (Some((None, Some(method))), &[]),
            Place::Compiled(site) => (site.builtin.map(|method| (None, Some(method))), &site.frames),
        };
        own.into_iter()
            .chain(inlined.iter().map(move |&(code, pc, method)| (at(code, pc as usize), method.or(code.method))))
    })
}

impl Vm {
    /// Says which source is the program's own, whose top level is `<main>`.
    pub fn set_main_source(&self, source: crate::Source) {
        self.state::<MainSource>().edit().0 = source.value();
    }

    /// The program's own source.
    pub fn main_source(&self) -> Option<crate::Source> {
        self.state::<MainSource>().0.downcast()
    }

    /// The running stack.
    pub fn backtrace(&self) -> Gc<Backtrace> {
        self.backtrace_top(usize::MAX)
    }

    /// At least this many of the running stack's innermost locations, if it has them.
    pub fn backtrace_top(&self, wanted: usize) -> Gc<Backtrace> {
        self.backtrace_from(activations(self.frames()), wanted)
    }

    /// The running stack, under a function that is about to start.
    pub(crate) fn backtrace_entering(&self, code: Code, method: Option<Method>) -> Gc<Backtrace> {
        let top = (Some((code, code.linked().function.line)), method);
        self.backtrace_from([top].into_iter().chain(activations(self.frames())), usize::MAX)
    }

    pub(super) fn backtrace_from(&self, activations: impl Iterator<Item = Activation>, wanted: usize) -> Gc<Backtrace> {
        let (mut locations, mut builtins) = (Vec::new(), Vec::new());
        for (place, method) in activations {
            match place {
                _ if locations.len() >= wanted => break,
                Some((caller, line)) if !caller.source.is_core => {
                    locations.extend(builtins.drain(..).map(|method| Location {
                        caller,
                        line,
                        method,
                        is_builtin: true,
                    }));
                    locations.push(Location { caller, line, method, is_builtin: false });
                }
                Some((code, _)) if code.kind != FunctionKind::Method => {}
                _ => builtins.extend(method.map(Some)),
            }
        }
        self.heap.account(size_of_val(&locations[..]));
        self.hidden(Backtrace(locations))
    }

    /// The method of the innermost Ruby code, which may be the core library's.
    pub fn running_method(&self) -> Option<Method> {
        activations(self.frames()).find(|(place, _)| place.is_some())?.1
    }

    /// Where the innermost Ruby code is, skipping the core library's.
    pub fn caller_location(&self) -> Option<Location> {
        activations(self.frames()).find_map(|(place, method)| {
            let (caller, line) = place.filter(|(code, _)| !code.source.is_core)?;
            Some(Location { caller, line, method, is_builtin: false })
        })
    }
}
