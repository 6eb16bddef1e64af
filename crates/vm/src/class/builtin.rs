//! The table of built-in classes and modules.

use super::{Allocator, Class, ClassKind};
use crate::{Constant, Gc, Result, Trace, Tracer, Value, Vm};

macro_rules! builtin_classes {
    (
        roots { $($root:ident $root_name:literal,)* }
        modules { $($module:ident $module_name:literal,)* }
        classes { $($class:ident $name:literal < $superclass:ident $(: $($mixin:ident)*)?,)* }
    ) => {
        /// The built-in classes and modules.
        pub struct Classes {
            $(#[doc = concat!("`", $root_name, "`")] pub $root: Class,)*
            $(#[doc = concat!("`", $module_name, "`")] pub $module: Class,)*
            $(#[doc = concat!("`", $name, "`")] pub $class: Class,)*
            /// The class of the runtime's own objects.
            pub(crate) internal: Class,
            /// Holds the primitives as its methods.
            pub(crate) primitives: Class,
        }

        impl Classes {
            pub(crate) fn placeholder() -> Classes {
                let unset = Gc::placeholder();
                Classes { $($root: unset,)* $($module: unset,)* $($class: unset,)* internal: unset, primitives: unset }
            }
        }

        impl Trace for Classes {
            fn trace(&self, tracer: &mut Tracer) {
                tracer.visit(&[$(self.$root,)* $(self.$module,)* $(self.$class,)* self.internal, self.primitives][..]);
            }
        }

        impl Vm {
            fn define_table(&mut self) -> Result<()> {
                $(self.classes.$module = self.new_module(self.classes.module);)*
                $(
                    self.classes.$class = self.new_class(self.classes.$superclass);
                    $($(self.include(self.classes.$class, self.classes.$mixin)?;)*)?
                )*
                $(self.name_builtin($root_name, self.classes.$root);)*
                $(self.name_builtin($module_name, self.classes.$module);)*
                $(self.name_builtin($name, self.classes.$class);)*
                Ok(())
            }
        }
    };
}

builtin_classes! {
    roots {
        basic_object "BasicObject", object "Object", module "Module", class "Class",
    }
    modules {
        kernel "Kernel", comparable "Comparable", enumerable "Enumerable", errno "Errno", file_test "FileTest",
        gc "GC", marshal "Marshal", math "Math", object_space "ObjectSpace", process "Process", signal "Signal",
        warning "Warning",
    }
    classes {
        nil_class "NilClass" < object,
        true_class "TrueClass" < object,
        false_class "FalseClass" < object,
        numeric "Numeric" < object: comparable,
        integer "Integer" < numeric,
        float "Float" < numeric,
        rational "Rational" < numeric,
        complex "Complex" < numeric,
        string "String" < object: comparable,
        symbol "Symbol" < object: comparable,
        encoding "Encoding" < object,
        regexp "Regexp" < object,
        match_data "MatchData" < object,
        array "Array" < object: enumerable,
        hash "Hash" < object: enumerable,
        range "Range" < object: enumerable,
        set "Set" < object: enumerable,
        structure "Struct" < object: enumerable,
        data "Data" < object,
        enumerator "Enumerator" < object: enumerable,
        proc "Proc" < object,
        method "Method" < object,
        unbound_method "UnboundMethod" < object,
        binding "Binding" < object,
        refinement "Refinement" < module,
        fiber "Fiber" < object,
        thread "Thread" < object,
        time "Time" < object: comparable,
        random "Random" < object,
        io "IO" < object: enumerable,
        file "File" < io,
        dir "Dir" < object: enumerable,

        exception "Exception" < object,
        no_memory_error "NoMemoryError" < exception,
        script_error "ScriptError" < exception,
        load_error "LoadError" < script_error,
        not_implemented_error "NotImplementedError" < script_error,
        syntax_error "SyntaxError" < script_error,
        security_error "SecurityError" < exception,
        signal_exception "SignalException" < exception,
        interrupt "Interrupt" < signal_exception,
        system_exit "SystemExit" < exception,
        system_stack_error "SystemStackError" < exception,
        standard_error "StandardError" < exception,
        argument_error "ArgumentError" < standard_error,
        uncaught_throw_error "UncaughtThrowError" < argument_error,
        encoding_error "EncodingError" < standard_error,
        compatibility_error "Encoding::CompatibilityError" < encoding_error,
        fiber_error "FiberError" < standard_error,
        io_error "IOError" < standard_error,
        eof_error "EOFError" < io_error,
        index_error "IndexError" < standard_error,
        key_error "KeyError" < index_error,
        stop_iteration "StopIteration" < index_error,
        closed_queue_error "ClosedQueueError" < stop_iteration,
        local_jump_error "LocalJumpError" < standard_error,
        name_error "NameError" < standard_error,
        no_method_error "NoMethodError" < name_error,
        no_matching_pattern_error "NoMatchingPatternError" < standard_error,
        no_matching_pattern_key_error "NoMatchingPatternKeyError" < no_matching_pattern_error,
        range_error "RangeError" < standard_error,
        float_domain_error "FloatDomainError" < range_error,
        regexp_error "RegexpError" < standard_error,
        runtime_error "RuntimeError" < standard_error,
        frozen_error "FrozenError" < runtime_error,
        system_call_error "SystemCallError" < standard_error,
        thread_error "ThreadError" < standard_error,
        type_error "TypeError" < standard_error,
        zero_division_error "ZeroDivisionError" < standard_error,
        math_domain_error "Math::DomainError" < argument_error,
    }
}

impl Vm {
    pub(crate) fn define_builtin_classes(&mut self) {
        let mut superclass = None;
        let roots = [(); 4].map(|()| *superclass.insert(self.bare_module(None, ClassKind::Class, superclass)));
        [self.classes.basic_object, self.classes.object, self.classes.module, self.classes.class] = roots;
        roots.iter().for_each(|root| root.cell().set_class(self.classes.class));
        self.ensure_singleton(self.classes.class.value());
        self.classes.internal = self.new_class(self.classes.basic_object);
        self.classes.primitives = self.new_module(self.classes.module);
        let defined = self.define_table().and_then(|()| self.include(self.classes.object, self.classes.kernel));
        assert!(defined.is_ok(), "nothing is frozen or cyclic yet");
        self.store_constant(self.classes.basic_object, self.symbol("BasicObject"), Constant::new(roots[0].value()));

        let Classes { nil_class, true_class, false_class, integer, float, rational, complex, symbol, .. } =
            self.classes;
        let Classes { encoding, proc, method, unbound_method, binding, match_data, .. } = self.classes;
        for class in [nil_class, true_class, false_class, integer, float, rational, complex, symbol]
            .into_iter()
            .chain([encoding, proc, method, unbound_method, binding, match_data])
        {
            class.edit().allocator = Allocator::Undefined;
        }
        let module: fn(&Vm, Class) -> Result = |vm, class| Ok(vm.new_module(class).value());
        self.classes.module.edit().allocator = Allocator::Custom(module);
        self.classes.refinement.edit().allocator = Allocator::Custom(module);
        self.classes.class.edit().allocator = Allocator::Custom(|vm, _| Ok(vm.uninitialized_class().value()));
        self.classes.array.edit().allocator = Allocator::Custom(Vm::allocate_array);
        self.classes.string.edit().allocator = Allocator::Custom(Vm::allocate_string);
        self.classes.hash.edit().allocator = Allocator::Custom(Vm::allocate_hash);
        self.classes.range.edit().allocator = Allocator::Custom(Vm::allocate_range);
        self.expect_slots(self.classes.internal, 2);
    }

    fn name_builtin(&self, path: &'static str, class: Class) {
        class.edit().name = Some(self.string_in(path, crate::Encoding::US_ASCII).frozen());
        class.edit().has_permanent_name = true;
        let (outer, name) = self.place_of(path);
        self.store_constant(outer, self.symbol(name), Constant::new(class.value()));
    }

    /// The module that holds the last constant of a path, and that constant's name.
    fn place_of(&self, path: &'static str) -> (Class, &'static str) {
        path.rsplit_once("::").map_or((self.classes.object, path), |(outer, name)| (self.builtin_module(outer), name))
    }

    fn module_at(&self, path: &'static str) -> Option<Class> {
        let (outer, name) = self.place_of(path);
        outer.own_constant(self.symbol(name))?.value.as_class()
    }

    /// The class or module at a path such as `File::Stat`, which the runtime itself has defined.
    ///
    /// # Panics
    /// If there is none. Use it while defining a library; later, programs may have removed the constant, so keep the
    /// class in a [`Vm::state`] or use [`Vm::constant_at`].
    pub fn builtin_module(&self, path: &'static str) -> Class {
        self.module_at(path).unwrap_or_else(|| panic!("{path} is not defined yet"))
    }

    /// The value of a path of constants, as a program would find it.
    pub fn constant_at(&self, path: &'static str) -> Result {
        path.split("::")
            .try_fold(self.classes.object.value(), |outer, name| self.scoped_constant(outer, self.symbol(name)))
    }

    /// The class at a path such as `File::Stat`, defined if it is not there.
    pub fn define_class(&self, path: &'static str, superclass: Class) -> Class {
        self.module_at(path).unwrap_or_else(|| self.define_at(path, self.new_class(superclass)))
    }

    /// The module at a path, defined if it is not there.
    pub fn define_module(&self, path: &'static str) -> Class {
        self.module_at(path).unwrap_or_else(|| self.define_at(path, self.new_module(self.classes.module)))
    }

    fn define_at(&self, path: &'static str, module: Class) -> Class {
        let (outer, name) = self.place_of(path);
        self.define_constant(outer, name, module);
        module
    }

    pub(crate) fn is_internal_module(&self, object: Value) -> bool {
        let Classes { internal, primitives, .. } = self.classes;
        [internal, self.class_of(internal), primitives].iter().any(|module| module.value() == object)
    }
}
