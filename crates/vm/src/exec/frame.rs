//! Frames: the list, through the native stack, of who is running.
#![allow(unsafe_code)]

use std::cell::Cell;

use crate::{Code, Env, Method, Value, Vm, code::Instruction};

/// A running method, block or builtin, or one piece of compiled code with all that is inlined in it.
#[repr(C)]
pub struct Frame {
    /// The next frame out.
    pub caller: *const Frame,
    /// An instruction; a method plus [`Frame::BUILTIN`]; or a [`CompiledSite`] plus [`Frame::COMPILED`].
    pub place: Cell<usize>,
    /// Compiled code sets it only at the sites that say so.
    pub env: Cell<Option<Env>>,
}

/// A place where compiled code calls out. It stands for the frames that the interpreter would have there.
pub struct CompiledSite {
    /// Keeps the compiled code, and all that it names, alive while it runs.
    pub unit: Value,
    /// The builtin that is being called.
    pub builtin: Option<Method>,
    /// Innermost first: the code, its instruction, and its method if that is known.
    pub frames: Vec<(Code, u32, Option<Method>)>,
    /// The frame's `env` holds the locals of the innermost frame that is not the core library's, or ones around them.
    pub has_env: bool,
}

pub(crate) enum Place<'a> {
    Interpreted(Env, *const Instruction),
    Builtin(Method),
    Compiled(&'a CompiledSite),
}

impl Frame {
    pub(crate) const BUILTIN: usize = 1;
    /// Tags a place in compiled code.
    pub const COMPILED: usize = 2;

    pub(crate) fn place(&self) -> Place<'_> {
        let place = self.place.get();
        // SAFETY: the tag says what was stored, and an interpreted frame always has its locals.
        unsafe {
            match place & 3 {
                Frame::BUILTIN => Place::Builtin(std::mem::transmute::<usize, Method>(place - Frame::BUILTIN)),
                Frame::COMPILED => Place::Compiled(&*((place - Frame::COMPILED) as *const CompiledSite)),
                _ => Place::Interpreted(self.env.get().unwrap_unchecked().current(), place as *const Instruction),
            }
        }
    }

    /// The frames from `innermost` out.
    ///
    /// # Safety
    /// It is null, or a frame of a stack that does not return past it while the iterator is in use.
    pub(crate) unsafe fn chain<'a>(innermost: *const Frame) -> impl Iterator<Item = &'a Frame> {
        // SAFETY: each frame's caller outlives it.
        unsafe { std::iter::successors(innermost.as_ref(), |frame| frame.caller.as_ref()) }
    }
}

impl Vm {
    pub(crate) fn frames(&self) -> impl Iterator<Item = &Frame> {
        // SAFETY: these are our own callers.
        unsafe { Frame::chain(self.frame.get()) }
    }

    /// The locals of the Ruby code that called the running builtin, skipping the core library's own frames. A builtin
    /// that needs them exactly is declared with `frame`. For any other, compiled code may answer with those of an
    /// enclosing block or method, or with none if it never reads `$~` or `$_`.
    pub fn caller_env(&self) -> Option<Env> {
        for frame in self.frames() {
            match frame.place() {
                Place::Interpreted(env, _) if !env.code().is_builtin() => return Some(env),
                Place::Compiled(site) if site.frames.iter().any(|(code, ..)| !code.is_builtin()) => {
                    return site.has_env.then(|| frame.env.get()).flatten().map(Env::current);
                }
                _ => {}
            }
        }
        None
    }

    /// The locals of the code that called the running primitive, which is declared with `frame`.
    pub fn primitive_env(&self) -> crate::Result<Env> {
        let env = self.frames().next().and_then(|frame| match frame.place() {
            Place::Interpreted(env, _) => Some(env),
            Place::Compiled(site) if site.has_env => frame.env.get().map(Env::current),
            _ => None,
        });
        env.ok_or_else(|| self.runtime_error("a primitive cannot reach its caller's frame"))
    }

    /// Whether a run that has not finished may be on this stack, rather than another fiber's.
    pub(crate) fn may_unwind_to(&self, target: Env) -> bool {
        !target.is_captured()
            || self.frames().any(|frame| match frame.place() {
                Place::Interpreted(env, _) => env == target.current(),
                Place::Compiled(site) => site.frames.iter().any(|&(code, ..)| code == target.code()),
                Place::Builtin(_) => false,
            })
    }

    /// The builtin that is running, under the name that it was called by.
    pub fn running_builtin(&self) -> Option<Method> {
        match self.frames().next()?.place() {
            Place::Builtin(method) => Some(method),
            Place::Compiled(site) => site.builtin,
            Place::Interpreted(..) => None,
        }
    }
}
