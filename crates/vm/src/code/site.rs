//! What each instruction remembers. These are the interpreter's caches and the JIT's profiles at once.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;
use vernacular_bytecode::{BlockArg, CallKind};

use crate::{
    Code, Method, Symbol, Trace, Tracer, Value,
    object::{shape::Shape, variables::Access},
};

/// How many classes or shapes a site keeps apart.
pub const POLYMORPHISM: usize = 4;

/// Bits of [`Instruction::seen`](super::Instruction::seen).
pub struct Seen;

impl Seen {
    /// The receiver was a fixnum.
    pub const FIXNUM_RECEIVER: u16 = 1;
    /// The receiver was a flonum.
    pub const FLOAT_RECEIVER: u16 = 1 << 1;
    /// The receiver was a plain Array.
    pub const ARRAY_RECEIVER: u16 = 1 << 2;
    /// The receiver was a big integer.
    pub const BIGNUM_RECEIVER: u16 = 1 << 3;
    /// The receiver was anything else.
    pub const OTHER_RECEIVER: u16 = 1 << 4;
    /// The first argument was a fixnum.
    pub const FIXNUM_ARGUMENT: u16 = 1 << 5;
    /// The first argument was a flonum.
    pub const FLOAT_ARGUMENT: u16 = 1 << 6;
    /// The first argument was neither a fixnum nor a float.
    pub const OTHER_ARGUMENT: u16 = 1 << 7;
    /// The operands were of the usual kinds, but the result overflowed or the index was out of range; or a
    /// class was asked `===` of something that was not exactly its instance.
    pub const UNUSUAL: u16 = 1 << 8;
    /// A handler starts here, and has run.
    pub const CAUGHT: u16 = 1 << 9;
    /// Compiled code can take over at this loop.
    pub const LOOP_ENTRY: u16 = 1 << 10;
    /// Compiled code guessed wrong here, about something that the other bits do not tell.
    pub const MISJUDGED: u16 = 1 << 11;
    /// The first argument was a float on the heap.
    pub const BOXED_FLOAT_ARGUMENT: u16 = 1 << 12;
    /// An array that was written to shared its elements.
    pub const SHARED_ELEMENTS: u16 = 1 << 13;

    /// The bit for a receiver, or for the value that an instruction takes apart.
    #[inline(always)]
    pub(crate) fn receiver(vm: &crate::Vm, value: Value) -> u16 {
        match value.cell() {
            None if value.as_fixnum().is_some() => Seen::FIXNUM_RECEIVER,
            None if value.as_flonum().is_some() => Seen::FLOAT_RECEIVER,
            Some(_) if vm.class_of(value) == vm.classes.array => Seen::ARRAY_RECEIVER,
            Some(_) if value.as_bignum().is_some() => Seen::BIGNUM_RECEIVER,
            _ => Seen::OTHER_RECEIVER,
        }
    }

    /// The bit for a first argument.
    #[inline(always)]
    pub(crate) fn argument(value: Value) -> u16 {
        if value.as_fixnum().is_some() {
            Seen::FIXNUM_ARGUMENT
        } else if value.as_flonum().is_some() {
            Seen::FLOAT_ARGUMENT
        } else if value.as_float().is_some() {
            Seen::BOXED_FLOAT_ARGUMENT
        } else {
            Seen::OTHER_ARGUMENT
        }
    }
}

/// One answer at a call site.
#[derive(Clone, Copy)]
pub struct Target {
    /// The receiver's class; for `super`, the calling method.
    pub key: Value,
    /// `None` if each call must be looked up afresh.
    pub method: Option<Method>,
    pub(crate) version: u32,
    pub(crate) shape: Shape,
}

impl Target {
    /// The shape of the receiver that it was looked up for.
    pub fn shape(&self) -> Option<Shape> {
        Some(self.shape).filter(|&shape| shape != Shape::NONE)
    }
}

/// A call's keywords.
pub enum SiteKeywords {
    /// There are none.
    None,
    /// A register for each.
    Named(crate::exec::args::KeywordList),
    /// One register with a hash or nil.
    Splat,
}

/// A call, an operator, a `super` or a `yield`.
pub struct CallSite {
    pub(crate) first: Cell<Target>,
    /// The method's name.
    pub name: Symbol,
    /// How many positional arguments there are, counting a splat as one.
    pub positional: u16,
    /// How the callee is found.
    pub kind: CallKind,
    /// There is no splat and no keyword.
    pub is_plain: bool,
    /// The last positional argument is spread.
    pub splat: bool,
    /// It has met more targets than it keeps.
    pub is_megamorphic: Cell<bool>,
    /// The length of every array that was spread here, or `u8::MAX` if they differed.
    pub splat_length: Cell<Option<u8>>,
    /// The code of every block or proc that it has called. It is unset if there was none, and nil if they differed.
    pub callee: Cell<Value>,
    /// How often the interpreter has made the call.
    pub count: Cell<u32>,
    /// The keywords.
    pub keywords: SiteKeywords,
    /// The block.
    pub block: BlockArg,
    /// The code that it is in.
    pub code: Code,
    pub(crate) others: RefCell<Vec<Target>>,
}

impl CallSite {
    pub(super) fn new(code: Code, kind: CallKind, name: Symbol, positional: u16) -> CallSite {
        CallSite {
            first: Cell::new(Target { key: Value::UNSET, method: None, version: 0, shape: Shape::NONE }),
            name,
            positional,
            kind,
            is_plain: true,
            splat: false,
            is_megamorphic: Cell::new(false),
            splat_length: Cell::new(None),
            count: Cell::new(0),
            callee: Cell::new(Value::UNSET),
            keywords: SiteKeywords::None,
            block: BlockArg::None,
            code,
            others: RefCell::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn tally(&self) {
        self.count.set(self.count.get().wrapping_add(1));
    }

    /// Whether it may call a private method.
    #[inline]
    pub fn may_be_private(&self) -> bool {
        matches!(self.kind, CallKind::Private | CallKind::Variable)
    }

    #[inline(always)]
    pub(crate) fn note_callee(&self, block: crate::Block) {
        let (known, code) = (self.callee.get(), block.closure().and_then(|closure| closure.code).into());
        if known != code && !known.is_nil() {
            self.callee.set(if known == Value::UNSET { code } else { Value::NIL });
            self.code.cell().note_write();
        }
    }

    /// The targets that it has met, in that order.
    pub fn targets(&self) -> SmallVec<[Target; POLYMORPHISM]> {
        let first = Some(self.first.get()).filter(|first| first.key != Value::UNSET);
        first.into_iter().chain(self.others.borrow().iter().copied()).collect()
    }

    pub(crate) fn record(&self, target: Target) {
        let mut others = self.others.borrow_mut();
        if [target.key, Value::UNSET].contains(&self.first.get().key) {
            self.first.set(target);
        } else if let Some(known) = others.iter_mut().find(|known| known.key == target.key) {
            *known = target;
        } else if others.len() < POLYMORPHISM - 1 {
            others.push(target);
        } else {
            return self.is_megamorphic.set(true);
        }
        self.code.cell().note_write();
    }

    pub(super) fn forget_methods(&self) {
        self.first.set(Target { method: None, ..self.first.get() });
        self.others.borrow_mut().iter_mut().for_each(|target| target.method = None);
    }
}

impl Trace for CallSite {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.callee);
        self.targets().iter().for_each(|target| tracer.visit(&(target.key, target.method)));
    }
}

/// A read or write of an instance variable.
pub struct VariableSite {
    pub(crate) first: Cell<Access>,
    /// The variable.
    pub name: Symbol,
    /// It has met more shapes than it keeps, or an object that has none.
    pub is_megamorphic: Cell<bool>,
    pub(crate) others: RefCell<Vec<Access>>,
}

impl VariableSite {
    pub(super) fn new(name: Symbol) -> VariableSite {
        VariableSite {
            first: Cell::new(Access::NONE),
            name,
            is_megamorphic: Cell::new(false),
            others: RefCell::default(),
        }
    }

    /// The accesses that it has made.
    pub fn accesses(&self) -> SmallVec<[Access; POLYMORPHISM]> {
        let first = Some(self.first.get()).filter(|&first| first != Access::NONE);
        first.into_iter().chain(self.others.borrow().iter().copied()).collect()
    }

    pub(crate) fn record(&self, access: Access) {
        let mut others = self.others.borrow_mut();
        if self.first.get() == Access::NONE {
            self.first.set(access);
        } else if others.len() < 2 * POLYMORPHISM - 1 {
            others.push(access);
        } else {
            self.is_megamorphic.set(true);
            others.rotate_right(1);
            others[0] = access;
        }
    }
}

/// A read of a constant.
pub struct ConstantSite {
    /// The constant.
    pub name: Symbol,
    pub(crate) version: Cell<u32>,
    /// The module on the left of `::`, or nil for a bare name. It is unset while nothing is cached.
    pub base: Cell<Value>,
    pub(crate) value: Cell<Value>,
}

impl ConstantSite {
    pub(super) fn new(name: Symbol) -> ConstantSite {
        ConstantSite { name, version: Cell::new(0), base: Cell::new(Value::UNSET), value: Cell::new(Value::NIL) }
    }
}
