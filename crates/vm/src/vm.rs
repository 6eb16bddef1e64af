//! The VM instance.
#![allow(unsafe_code)]

use std::{
    any::{Any, TypeId},
    cell::{Cell, OnceCell, RefCell},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use vernacular_bytecode::Operator;

use crate::{
    Array, Class, Classes, Context, Gc, Interrupts, Liveness, Missing, Native, Proc, Str, Symbol, Tracer, Unwind,
    Value,
    class::{constants::FeatureTest, lookup::MethodCache},
    exec::{context::Contexts, frame::Frame, safepoints::Safepoints},
    globals::Globals,
    heap::Heap,
    jit::Jit,
    object::{kinds, shape::Shapes, symbol::Symbols},
};

const RECENT_STATES: usize = 128;

/// A Ruby runtime.
pub struct Vm {
    /// The innermost frame.
    pub(crate) frame: Cell<*const Frame>,
    pub(crate) interrupts: Arc<Interrupts>,
    /// A bit for each operator that no longer has its built-in meaning on numbers or arrays.
    pub(crate) redefined_operators: Cell<u32>,
    /// The heap.
    pub heap: Heap,
    /// The built-in classes and modules.
    pub classes: Classes,
    /// The top-level `self`.
    pub main: Value,
    pub(crate) symbols: Symbols,
    pub(crate) shapes: RefCell<Shapes>,
    pub(crate) method_cache: MethodCache,
    pub(crate) globals: Globals,
    pub(crate) hasher: foldhash::fast::RandomState,
    /// Why the stack is unwinding.
    pub(crate) unwind: Cell<Option<Unwind>>,
    /// `$!`
    pub(crate) error: Cell<Value>,
    pub(crate) safepoints: Safepoints,
    pub(crate) contexts: Contexts,
    pub(crate) jit: OnceCell<Box<dyn Jit>>,
    /// How many calls or turns of a loop make code hot.
    pub(crate) hot_threshold: Cell<i32>,
    /// While the core library is being defined, hooks do not run, and methods count as built in.
    pub(crate) booting: Cell<bool>,
    pub(crate) method_serial: Cell<u32>,
    /// Every class and module, weakly, and how many of them are old.
    pub(crate) modules: RefCell<(Vec<Class>, usize)>,
    pub(crate) keyword_lists: RefCell<indexmap::IndexSet<std::rc::Rc<[Symbol]>, rustc_hash::FxBuildHasher>>,
    pub(crate) symbol_procs: RefCell<FxHashMap<Symbol, Proc>>,
    /// Frozen strings by their contents, weakly.
    pub(crate) unique_strings: RefCell<hashbrown::HashTable<Str>>,
    /// The constants whose files are being autoloaded, and by whom.
    pub(crate) autoloads: RefCell<Vec<(Class, Symbol, Context)>>,
    pub(crate) is_feature_taken: Cell<Option<FeatureTest>>,
    /// Why `method_missing` was last called.
    pub(crate) last_missing: Cell<Missing>,
    /// What runs if the process must end for lack of memory.
    pub(crate) last_words: Cell<fn(&Vm)>,
    /// The program has been told of a lack of memory.
    pub(crate) has_run_short: Cell<bool>,
    states: RefCell<FxHashMap<TypeId, Value>>,
    /// Some of `states`, each in a place that is known when compiling.
    recent_states: [Cell<Value>; RECENT_STATES],
    services: RefCell<FxHashMap<TypeId, std::rc::Rc<dyn Any>>>,
}

impl Vm {
    /// A VM with the built-in classes, and none of their methods. It stays in its box: compiled code points at it.
    pub fn new() -> Box<Vm> {
        let interrupts = Arc::new(Interrupts::default());
        let mut vm = Box::new(Vm {
            frame: Cell::new(std::ptr::null()),
            heap: Heap::new(interrupts.clone()),
            interrupts,
            redefined_operators: Cell::new(0),
            classes: Classes::placeholder(),
            main: Value::NIL,
            symbols: Symbols::new(),
            shapes: RefCell::new(Shapes::new()),
            method_cache: MethodCache::new(),
            globals: Globals::default(),
            hasher: foldhash::fast::RandomState::default(),
            unwind: Cell::new(None),
            error: Cell::new(Value::NIL),
            safepoints: Safepoints::default(),
            contexts: Contexts::default(),
            jit: OnceCell::new(),
            hot_threshold: Cell::new(i32::MAX),
            booting: Cell::new(true),
            method_serial: Cell::new(0),
            modules: RefCell::default(),
            keyword_lists: RefCell::default(),
            symbol_procs: RefCell::default(),
            unique_strings: RefCell::default(),
            autoloads: RefCell::default(),
            is_feature_taken: Cell::new(None),
            last_missing: Cell::default(),
            last_words: Cell::new(|_| {}),
            has_run_short: Cell::new(false),
            states: RefCell::default(),
            recent_states: [const { Cell::new(Value::NIL) }; RECENT_STATES],
            services: RefCell::default(),
        });
        // Operators come first, so that an operator's symbol is its number plus one.
        for text in Operator::ALL.iter().map(|operator| operator.text()).chain(["[]="]) {
            vm.symbol(text);
        }
        vm.define_builtin_classes();
        vm.main = vm.object(vm.classes.object);
        vm.define_dispatching_methods();
        vm.define_builtin_globals();
        vm
    }

    /// Ends the definition of the core library.
    pub fn finish_booting(&self) {
        self.booting.set(false);
    }

    /// This VM's one `T`, made on first use. It is where a library keeps what would otherwise be a static.
    #[inline]
    pub fn state<T: Native + Default>(&self) -> Gc<T> {
        use std::hash::BuildHasher;
        let recent =
            &self.recent_states[rustc_hash::FxBuildHasher.hash_one(TypeId::of::<T>()) as usize % RECENT_STATES];
        recent.get().downcast().unwrap_or_else(|| {
            let state = self.find_state::<T>();
            recent.set(state.value());
            state
        })
    }

    #[cold]
    fn find_state<T: Native + Default>(&self) -> Gc<T> {
        let known = self.states.borrow().get(&TypeId::of::<T>()).and_then(|state| state.downcast());
        known.unwrap_or_else(|| {
            let state = self.hidden(T::default());
            self.states.borrow_mut().insert(TypeId::of::<T>(), state.value());
            state
        })
    }

    /// Gives libraries something from the embedder, such as a way to load files. It holds no Ruby values.
    pub fn provide<T: Any>(&self, service: T) {
        self.services.borrow_mut().insert(TypeId::of::<T>(), std::rc::Rc::new(service));
    }

    /// What was given to [`Vm::provide`].
    pub fn service<T: Any>(&self) -> Option<std::rc::Rc<T>> {
        self.services.borrow().get(&TypeId::of::<T>())?.clone().downcast().ok()
    }

    /// Collects garbage now. With `full`, old objects too.
    pub fn collect(&self, full: bool) {
        crate::heap::with_registers_spilled(|top| {
            self.heap.collect(
                full,
                |tracer| self.trace_roots(top, tracer),
                kinds::trace_contents,
                |liveness| self.forget_dead(liveness),
            );
        });
        self.fill_reserve();
    }

    /// Every live object that programs can see.
    pub fn live_objects(&self) -> Array {
        self.collect(true);
        let visible = self.heap.old_objects().filter(|&object| self.class_of(object) != self.classes.internal);
        self.array(&visible.filter(|&object| !self.is_internal_module(object)).collect::<Vec<_>>())
    }

    fn trace_roots(&self, stack_top: usize, tracer: &mut Tracer) {
        self.symbols.start_tracing(tracer);
        self.trace_running_context(stack_top, tracer);
        tracer.visit(&self.classes);
        tracer.visit(&self.globals);
        tracer.visit(&self.unwind);
        tracer.visit(&(self.main, self.error.get()));
        tracer.visit_all(self.states.borrow().values());
        if tracer.is_full() {
            tracer.visit(&*self.shapes.borrow());
            self.keyword_lists.borrow().iter().for_each(|names| tracer.visit(&**names));
        } else {
            tracer.visit_all(self.symbol_procs.borrow().values());
        }
        if let Some(jit) = self.jit.get() {
            jit.trace(tracer);
        }
    }

    fn forget_dead(&self, liveness: &Liveness) {
        self.method_cache.forget_dead(liveness);
        self.forget_dead_modules(liveness);
        if liveness.full {
            self.symbol_procs.borrow_mut().retain(|_, &mut proc| liveness.is_live(proc));
            if self.symbols.forget_dead(liveness) {
                self.forget_lookups_of_dead_names();
            }
        }
        self.unique_strings.borrow_mut().retain(|&mut string| liveness.is_live(string));
        self.autoloads.borrow_mut().retain(|&(.., context)| liveness.is_live(context));
        if let Some(jit) = self.jit.get() {
            jit.forget_dead(liveness);
        }
    }

    /// The one frozen string with these contents, as `-string` gives it.
    pub fn unique_string(&self, bytes: &[u8], encoding: crate::Encoding) -> Str {
        self.unique_string_or(bytes, encoding, || self.string_in(bytes, encoding))
    }

    /// Like [`Vm::unique_string`], but `make` gives the string if there is none yet.
    pub fn unique_string_or(&self, bytes: &[u8], encoding: crate::Encoding, make: impl FnOnce() -> Str) -> Str {
        use std::hash::BuildHasher;
        let same = |known: &Str| known.bytes() == bytes && known.encoding() == encoding;
        let mut strings = self.unique_strings.borrow_mut();
        let entry = strings.entry(self.hasher.hash_one(bytes), same, |known| self.hasher.hash_one(known.bytes()));
        *entry.or_insert_with(|| make().frozen()).get()
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.jit.take();
        // SAFETY: the VM is gone, and its values with it.
        unsafe { self.heap.destroy() };
    }
}
