//! Finding methods, and telling the caches when an answer changes.
//!
//! There are three levels of cache: each call site's, one table for the whole VM, and each class's own. The first two
//! hold while the name's version does. The last is cleared by name, and tells whether the version must change at all.

use std::cell::Cell;

use vernacular_bytecode::Operator;

use super::method::Place;
use crate::{Class, ClassKind, Liveness, Method, MethodBody, MethodData, Name, Scope, Symbol, Visibility, Vm};

#[derive(Clone, Copy, Default)]
struct Entry {
    class: Option<Class>,
    name: u32,
    version: u32,
    method: Option<Method>,
}

const ENTRIES: usize = 2048;

pub(crate) struct MethodCache(Box<[Cell<Entry>]>);

impl MethodCache {
    pub fn new() -> MethodCache {
        MethodCache(vec![Cell::default(); ENTRIES].into())
    }

    pub fn forget_dead(&self, liveness: &Liveness) {
        for slot in &self.0 {
            let Entry { class, method, .. } = slot.get();
            if !liveness.is_live(class) || !liveness.is_live(method) {
                slot.take();
            }
        }
    }
}

/// The bit of `[]=` among the redefined operators.
pub(crate) const SET_INDEX_BIT: u32 = 1 << Operator::ALL.len();

impl Vm {
    /// The method that instances of a class answer a name with, whatever its visibility.
    #[inline]
    pub fn find_method(&self, class: Class, name: impl Name) -> Option<Method> {
        let name = name.symbol(self);
        let version = self.symbols.state(name).method_version.get();
        let hash = (class.value().bits() as usize / 64) ^ (name.0 as usize).wrapping_mul(61);
        let slot = &self.method_cache.0[hash % ENTRIES];
        let entry = slot.get();
        if entry.class == Some(class) && entry.name == name.0 && entry.version == version {
            return entry.method;
        }
        let method = self.resolve(class, name);
        slot.set(Entry { class: Some(class), name: name.0, version, method });
        method
    }

    fn resolve(&self, class: Class, name: Symbol) -> Option<Method> {
        // A loop and not recursion, as a hierarchy can be any depth.
        let unresolved = class.lineage().take_while(|class| !class.resolved.contains_key(&name));
        let mut passed = smallvec::SmallVec::<[Class; 8]>::new();
        let mut found = None;
        for host in unresolved {
            passed.push(host);
            found = self.search_chain(host, 0, name);
            if found.is_some() {
                break;
            }
        }
        let above = passed.last().map_or(Some(class), |last| last.superclass);
        let method = found.unwrap_or_else(|| above?.resolved.get(&name).copied()?);
        for host in passed {
            host.edit().resolved.insert(name, method);
        }
        method
    }

    /// What a host's chain says of a name, from a position on. `Some(None)` means that the method is undefined.
    fn search_chain(&self, host: Class, from: usize, name: Symbol) -> Option<Option<Method>> {
        let mut entries = host.chain.iter().enumerate().skip(from);
        let (at, module, entry) = entries.find_map(|(at, &module)| Some((at, module, module.own_method(name)?)))?;
        Some(match entry.body {
            MethodBody::Undefined => None,
            MethodBody::Inherited => self.find_from(host, at + 1, name).map(|inherited| {
                self.make_method(MethodData { owner: module, visibility: entry.visibility, ..(*inherited).clone() })
            }),
            _ if entry.place.is_some() => Some(entry),
            _ => {
                let place = Place { host, module, prepended: !host.chain[..=at].contains(&host) };
                Some(self.make_method(MethodData { place: Some(place), ..(*entry).clone() }))
            }
        })
    }

    fn find_from(&self, host: Class, from: usize, name: Symbol) -> Option<Method> {
        self.search_chain(host, from, name).unwrap_or_else(|| self.find_method(host.superclass?, name))
    }

    /// Like [`Vm::find_method`], but skipping the modules prepended to the class.
    pub fn find_method_from_origin(&self, class: Class, name: Symbol) -> Option<Method> {
        self.find_from(class, class.chain().position(|module| module == class)?, name)
    }

    /// The method that `super` calls from `method`, for a receiver of `class`.
    pub fn find_super_method(&self, class: Class, method: Method) -> Option<Method> {
        let (name, module) = (method.original_name, method.definer());
        let host = match (method.place.filter(|place| !place.host.is_module()), module.kind) {
            (_, ClassKind::Refinement(target)) if !target.is_module() => return self.find_method(target, name),
            (_, ClassKind::Refinement(_)) => return self.find_method(class, name),
            (Some(place), _) => place.host,
            (None, _) => match class.lineage().find(|host| host.chain.contains(&module)) {
                Some(host) => host,
                None => return self.find_method(class, name),
            },
        };
        // The host must know that the name has been looked up through it.
        self.find_method(host, name);
        let mut chain = host.chain.iter();
        let prepended = method.place.is_some_and(|place| place.prepended);
        let at = if prepended {
            chain.position(|&known| known == module)
        } else {
            chain.rposition(|&known| known == module)
        };
        self.find_from(host, at? + 1, name)
    }

    /// The method that a call written in `scope` reaches, taking its refinements into account.
    #[inline]
    pub fn find_refined_method(&self, scope: Scope, class: Class, name: Symbol) -> Option<Method> {
        let plain = self.find_method(class, name);
        if scope.refinements.is_empty() {
            return plain;
        }
        for host in class.lineage() {
            for module in std::iter::once(host).chain(host.chain()) {
                let refinements = scope
                    .refinements
                    .iter()
                    .rev()
                    .filter(|refinement| refinement.kind == ClassKind::Refinement(module));
                if let Some(refined) =
                    refinements.into_iter().find_map(|&refinement| self.find_method(refinement, name))
                {
                    return Some(refined);
                }
                let is_passed = module != host || host.chain[0] == host;
                if is_passed && plain.is_some_and(|method| method.owner == module) {
                    return plain;
                }
            }
        }
        plain
    }

    /// Whether some refinement has a method of this name.
    #[inline]
    pub fn is_refined(&self, name: Symbol) -> bool {
        self.symbols.state(name).is_refined.get()
    }

    /// The method of a refinement that the innermost Ruby code would reach, if it would reach one.
    #[inline]
    pub fn refined_for_caller(&self, class: Class, name: Symbol) -> Option<Method> {
        let scope = self.is_refined(name).then(|| self.caller_location())??.caller.scope;
        self.find_refined_method(scope, class, name)
            .filter(|method| matches!(method.owner.kind, ClassKind::Refinement(_)))
    }

    /// Like [`Vm::find_method`], with the refinements that are in force in the innermost Ruby code.
    pub fn find_for_caller(&self, class: Class, name: Symbol) -> Option<Method> {
        self.refined_for_caller(class, name).or_else(|| self.find_method(class, name))
    }

    pub(crate) fn forget_lookups_of_dead_names(&self) {
        let is_dead = |name: &Symbol| self.symbols.state(*name).is_free;
        for module in self.modules.borrow().0.iter().filter(|module| module.resolved.keys().any(is_dead)) {
            module.edit().resolved.retain(|name, _| !is_dead(name));
        }
    }

    /// Call this after changing what a class or module says of a name.
    pub(crate) fn method_changed(&self, class: Class, name: Symbol) {
        let mut pending = vec![class];
        if class.is_module() {
            pending.extend(&class.dependents);
        }
        let refined = if let ClassKind::Refinement(target) = class.kind { Some(target) } else { None };
        let mut was_cached = refined.is_some();
        if refined.is_some() {
            self.symbols.state(name).is_refined.set(true);
        }
        while let Some(class) = pending.pop() {
            if class.resolved.contains_key(&name) {
                class.edit().resolved.remove(&name);
                was_cached = true;
                if !class.is_module() {
                    pending.extend(&class.dependents);
                }
            }
        }
        if was_cached {
            let version = &self.symbols.state(name).method_version;
            version.set(version.get().wrapping_add(1));
        }
        if !self.booting.get() && (1..=Operator::ALL.len() + 1).contains(&(name.0 as usize)) {
            self.recheck_operator(name, refined);
        }
        if let Some(jit) = self.jit.get().filter(|_| was_cached) {
            jit.method_changed(self, name);
        }
    }

    /// Turns off the interpreter's short cut for an operator that numbers or arrays no longer answer as built in.
    fn recheck_operator(&self, name: Symbol, refined: Option<Class>) {
        use Operator::*;
        let (operator, classes) = (Operator::ALL.get(name.0 as usize - 1), &self.classes);
        let shortened: &[Class] = match operator {
            Some(Index) | None => &[classes.array],
            Some(ShiftLeft) => &[classes.integer, classes.array],
            Some(ShiftRight | And | Or | Xor) => &[classes.integer],
            Some(_) => &[classes.integer, classes.float],
        };
        let is_intact = |class: Class| {
            let method = self.find_method(class, name);
            method.is_some_and(|method| method.is_core && method.visibility == Visibility::Public)
                && !refined.is_some_and(|target| class.inherits(target))
        };
        if !shortened.iter().copied().all(is_intact) {
            let also = if operator == Some(&Equal) { 1 << NotEqual as u32 | 1 << Case as u32 } else { 0 };
            self.redefined_operators.set(self.redefined_operators.get() | 1 << (name.0 - 1) | also);
        }
    }

    /// Whether instances of a class answer a name with the core library's own method.
    #[inline]
    pub fn has_core_method(&self, class: Class, name: impl Name) -> bool {
        self.find_method(class, name).is_some_and(|method| method.is_core)
    }
}
