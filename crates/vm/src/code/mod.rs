//! Loaded code: a function of an image, bound to the lexical scope that it runs in, with its caches and profiles.
//!
//! Binding the scope here means that no cache and no compiled code has to check it. A function that runs in two
//! scopes, such as a `def` in a body that runs twice, gets two `Code`s.

pub mod instruction;
mod link;
pub mod site;

use std::cell::{Cell, OnceCell};

pub use instruction::Instruction;
pub use link::Linked;
use vernacular_bytecode::{ChildId, FunctionId, FunctionKind, Image, Invalid, NameId, TextEncoding};

use crate::{
    Encoding, Gc, Method, Native, Raised, Result, Scope, Str, Symbol, Tracer, Value, Vm,
    jit::{Body, LoopEntry},
};

/// A loaded file or `eval` string.
pub type Source = Gc<SourceData>;

/// The inside of a [`Source`].
pub struct SourceData {
    /// Its bytecode.
    pub image: Image,
    /// `__FILE__`
    pub path: Str,
    /// The path with links resolved, if it is a file.
    pub real_path: Option<Str>,
    /// `__ENCODING__`
    pub encoding: Encoding,
    /// It is part of the core library. Its frames read like builtins' in backtraces, builtins take its caller for
    /// theirs, and its operators on numbers and arrays cannot be redefined.
    pub is_core: bool,
    symbols: Box<[Cell<Option<Symbol>>]>,
}

impl Native for SourceData {
    const NAME: &'static str = "source";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.path, self.real_path));
        tracer.visit(&self.symbols[..]);
    }
}

impl SourceData {
    fn text_encoding(&self, encoding: TextEncoding) -> Encoding {
        match encoding {
            TextEncoding::Source => self.encoding,
            TextEncoding::Utf8 => Encoding::UTF_8,
            TextEncoding::Binary => Encoding::BINARY,
            TextEncoding::UsAscii => Encoding::US_ASCII,
        }
    }

    /// One of the program's names.
    pub fn symbol(&self, vm: &Vm, name: NameId) -> Result<Symbol> {
        if let Some(symbol) = self.symbols.get(name.index()).and_then(Cell::get) {
            return Ok(symbol);
        }
        let (bytes, encoding) = self.image.name(name).map_err(|invalid| vm.invalid_bytecode(self, invalid))?;
        let symbol = vm.intern_in(bytes, self.text_encoding(encoding));
        self.symbols[name.index()].set(Some(symbol));
        Ok(symbol)
    }
}

/// A function that is ready to be called. It is decoded on its first call.
pub type Code = Gc<CodeData>;

/// What each interpreted call needs of linked code, kept at hand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub first: *const Instruction,
    pub passed: u16,
    pub registers: u16,
    pub has_block: bool,
}

/// The inside of a [`Code`].
#[repr(C)]
pub struct CodeData {
    /// What runs it once it is linked: the interpreter, or compiled code.
    pub body: Cell<Body>,
    /// If it is linked and has only required parameters, how many.
    pub plain_arity: Cell<usize>,
    pub(crate) entry: Entry,
    pub(crate) linked: OnceCell<Box<Linked>>,
    /// Counts down with calls. Past zero the JIT is told.
    pub countdown: Cell<i32>,
    /// Likewise with the turns of its loops, and of the core library's loops that it is the block of.
    pub loop_countdown: Cell<i32>,
    /// How often the interpreter has started it.
    pub runs: Cell<u32>,
    /// The last proc that was made of it was a lambda.
    pub ran_as_lambda: Cell<bool>,
    /// Which child of its parent it is, counting from one.
    pub child_number: u32,
    /// A Proc or Binding has taken its locals.
    pub escapes: Cell<bool>,
    /// `ruby2_keywords` was called on it.
    pub ruby2_keywords: Cell<bool>,
    /// What it was written as.
    pub kind: FunctionKind,
    /// Which function of the source it is.
    pub id: FunctionId,
    /// The file.
    pub source: Source,
    /// The lexical scope. Change it with [`Code::set_scope`].
    pub scope: Scope,
    /// For a block or an `eval`, the code whose locals it sees.
    pub parent: Option<Code>,
    /// The first method that was made of it.
    pub method: Option<Method>,
    /// What the JIT keeps about it.
    pub jit_state: Value,
    /// Compiled code that can take over a running loop.
    pub loop_entries: Vec<LoopEntry>,
}

impl Native for CodeData {
    const NAME: &'static str = "code";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.source, self.scope), (self.parent, self.method)));
        tracer.visit(&self.jit_state);
        self.loop_entries.iter().for_each(|entry| tracer.visit(&(entry.code, entry.unit)));
        if let Some(linked) = self.linked.get() {
            tracer.visit(&**linked);
        }
    }
}

impl CodeData {
    /// Whether it is a method or block of the core library.
    pub fn is_builtin(&self) -> bool {
        self.source.is_core && matches!(self.kind, FunctionKind::Method | FunctionKind::Block)
    }

    /// Whether it has been decoded.
    #[inline(always)]
    pub fn is_linked(&self) -> bool {
        self.linked.get().is_some()
    }
}

impl Code {
    /// The decoded form of code that has run, or that [`Vm::link`] has accepted.
    #[inline(always)]
    pub fn linked<'a>(self) -> &'a Linked {
        self.data().linked.get().expect("the code is linked")
    }

    /// As `Method#arity` or `Proc#arity` gives it.
    pub fn arity(self, vm: &Vm, lambda: bool) -> Result<i32> {
        let params = &vm.link(self)?.function.params;
        let needs_keyword = params.keywords.iter().any(|keyword| keyword.required);
        let required = i32::from(params.required + params.post);
        let has_optional = params.optional > 0 && lambda;
        let has_optional_keywords = lambda && params.takes_keywords() && !needs_keyword;
        let variable = params.rest || has_optional || has_optional_keywords;
        let required = required + i32::from(needs_keyword);
        Ok(if variable { -required - 1 } else { required })
    }

    /// Moves running code to another scope, as `using` does. Methods and blocks made earlier stay in the old one.
    pub fn set_scope(self, scope: Scope) {
        self.edit().scope = scope;
        if let Some(linked) = self.linked.get() {
            linked.forget_scope();
        }
    }

    /// The code of one of its children, as a block or a method.
    #[inline(always)]
    pub fn child(self, vm: &Vm, child: ChildId, kind: FunctionKind) -> Code {
        match self.linked().children[child.index()].get() {
            Some(code) if code.kind == kind => code,
            _ => {
                let code = self.new_child(vm, child, kind, self.scope);
                self.linked().children[child.index()].set(Some(code));
                self.cell().note_write();
                code
            }
        }
    }

    #[cold]
    pub(crate) fn new_child(self, vm: &Vm, child: ChildId, kind: FunctionKind, scope: Scope) -> Code {
        let id = self.linked().function.children[child.index()];
        let code = vm.new_code(self.source, id, kind, scope, kind.is_nested().then_some(self));
        code.edit().child_number = child.0 + 1;
        code
    }

    /// This code and those whose locals it sees, innermost first.
    pub fn nesting(self) -> impl Iterator<Item = Code> {
        std::iter::successors(Some(self), |code| code.parent)
    }
}

impl Vm {
    /// Loads an image.
    pub fn new_source(&self, image: Image, path: Str, real_path: Option<Str>, is_core: bool) -> Source {
        self.heap.account(if is_core { 0 } else { image.bytes().len() });
        let encoding = Encoding::named(image.header().encoding.as_bytes()).unwrap_or(Encoding::UTF_8);
        let symbols = vec![Cell::new(None); image.name_count()].into();
        self.hidden(SourceData { image, path, real_path, encoding, is_core, symbols })
    }

    pub(crate) fn new_code(
        &self,
        source: Source,
        id: FunctionId,
        kind: FunctionKind,
        scope: Scope,
        parent: Option<Code>,
    ) -> Code {
        self.hidden(CodeData {
            body: Cell::new(crate::exec::entry::interpreter_for(usize::MAX)),
            plain_arity: Cell::new(usize::MAX),
            entry: Entry::default(),
            linked: OnceCell::new(),
            countdown: Cell::new(self.hot_threshold.get()),
            // A turn is counted as it begins, so the last one counted has not run yet.
            loop_countdown: Cell::new(self.hot_threshold.get().saturating_add(1)),
            runs: Cell::new(0),
            ran_as_lambda: Cell::new(false),
            child_number: 0,
            escapes: Cell::new(false),
            ruby2_keywords: Cell::new(false),
            kind,
            id,
            source,
            scope,
            parent,
            method: None,
            jit_state: Value::NIL,
            loop_entries: Vec::new(),
        })
    }

    /// The same function, to run in another scope.
    pub fn code_in_scope(&self, code: Code, scope: Scope) -> Code {
        let copy = self.new_code(code.source, code.id, code.kind, scope, code.parent);
        copy.edit().child_number = code.child_number;
        copy.ruby2_keywords.set(code.ruby2_keywords.get());
        copy
    }

    fn invalid_bytecode(&self, source: &SourceData, invalid: Invalid) -> Raised {
        self.error(self.classes.load_error, format!("{}: {invalid}", source.path))
    }
}
