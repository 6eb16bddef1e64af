//! Records: the instances of `Struct` and `Data` classes, and what the two have in common.
//!
//! A record is a plain object with one hidden variable for each member, and a member's methods are plain attribute
//! readers and writers. So the JIT inlines them as it does any others.

mod data;
mod structure;

use vernacular_vm::{Method, MethodBody, Visibility};

use crate::{
    enumerable::{check_copyable, recursion::guarded_hash},
    inspection::Inspection,
    prelude::*,
    support::names::is_identifier,
};

/// One member of a class of records.
#[derive(Clone, Copy)]
struct Member {
    name: Symbol,
    /// Named after the member's position, which no other hidden variable is.
    variable: Symbol,
    /// These two are in no class. They remember where the variable is, and where a new record gets it.
    reader: Method,
    initializer: Method,
}

/// The members of a class of records, and of its subclasses.
pub struct LayoutData {
    members: Vec<Member>,
    /// The `keyword_init:` that a Struct was made with.
    keyword_init: Option<bool>,
}

/// The members of a class of records.
pub type Layout = Gc<LayoutData>;

impl Native for LayoutData {
    const NAME: &'static str = "members";

    fn trace(&self, tracer: &mut Tracer) {
        self.members
            .iter()
            .for_each(|member| tracer.visit(&((member.reader, member.initializer), (member.name, member.variable))));
    }
}

/// The layout of a Struct or Data class.
pub fn layout_of(vm: &Vm, class: Class) -> Result<Layout> {
    let name = vm.symbol("layout");
    let layout = class.lineage().find_map(|class| vm.find_ivar(class, name)?.downcast());
    layout.ok_or_else(|| vm.type_error("uninitialized struct"))
}

impl LayoutData {
    /// The members' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Symbol> {
        self.members.iter().map(|member| member.name)
    }

    fn position(&self, name: Symbol) -> Option<usize> {
        self.names().position(|known| known == name)
    }

    /// The member that a key means, if any: it is a name, or an index that may count from the end.
    fn find(&self, vm: &Vm, key: Value) -> Result<Option<usize>> {
        if let Some(text) = key.as_string() {
            return Ok(vm.existing_symbol(text.bytes(), text.encoding()).and_then(|name| self.position(name)));
        }
        if let Some(name) = key.as_symbol() {
            return Ok(self.position(name));
        }
        let (index, count) = (vm.to_i64(key)?, self.members.len() as i64);
        Ok((-count..count).contains(&index).then(|| index.rem_euclid(count) as usize))
    }
}

/// An instance of a Struct or Data class.
#[derive(Clone, Copy)]
pub struct Record {
    /// The instance.
    pub object: Value,
    /// Its class's members.
    pub layout: Layout,
}

impl vernacular_vm::FromValue for Record {
    fn from_value(vm: &Vm, object: Value) -> Result<Record> {
        Ok(Record { object, layout: layout_of(vm, vm.class_of(object))? })
    }
}

impl Record {
    fn len(self) -> usize {
        self.layout.members.len()
    }

    fn get(self, vm: &Vm, index: usize) -> Result {
        vm.invoke(self.layout.members[index].reader, self.object, Args::default(), Block::NONE)
    }

    /// The members' values.
    pub fn values(self, vm: &Vm) -> Result<Array> {
        let values = vm.array_with_capacity(self.len());
        (0..self.len()).try_for_each(|index| self.get(vm, index).map(|value| values.push(value)))?;
        Ok(values)
    }

    /// Sets every member, to nil once the values run out. It does so in order, so that all records have one shape.
    pub fn fill(self, vm: &Vm, values: &[Value]) -> Result<()> {
        for (index, member) in self.layout.members.iter().enumerate() {
            vm.invoke(member.initializer, self.object, [values.get(index).copied().into()][..].into(), Block::NONE)?;
        }
        Ok(())
    }

    /// Sets the members that a hash names, and the others to nil. It returns the keys that name none.
    fn fill_by_name(self, vm: &Vm, named: Hash) -> Result<Array> {
        let (values, unknown) = (vm.array_with_capacity(self.len()), vm.array(&[]));
        for (key, value) in named.iter() {
            match self.layout.find(vm, key)? {
                Some(index) => values.set(index, value),
                None => unknown.push(key),
            }
        }
        self.fill(vm, values.as_slice()).map(|()| unknown)
    }

    fn equivalent(
        self,
        vm: &Vm,
        other: Value,
        name: &'static str,
        same: fn(&Vm, Value, Value) -> Result<bool>,
    ) -> Result<bool> {
        if self.object == other || vm.class_of(self.object).real() != vm.class_of(other).real() {
            return Ok(self.object == other);
        }
        let compare = || {
            for index in 0..self.len() {
                if !same(vm, self.get(vm, index)?, Record { object: other, ..self }.get(vm, index)?)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        if self.has_only_leaves(vm)? {
            return compare();
        }
        Ok(vm.guard_recursion(name, [self.object, other], compare)?.unwrap_or(true))
    }

    fn has_only_leaves(self, vm: &Vm) -> Result<bool> {
        let is_leaf = |all, index| Ok(all && crate::enumerable::recursion::is_leaf(vm, self.get(vm, index)?));
        (0..self.len()).try_fold(true, is_leaf)
    }

    fn inspect(self, vm: &Vm, kind: &str) -> Result<Str> {
        let class = vm.class_name(self.object);
        let (is_named, mut out) = (!class.starts_with('#'), Inspection::new(vm, "#<"));
        out.append(vm.string(format!("{kind} {}", if is_named { &class } else { "" })))?;
        let members = || {
            out.push(if is_named && self.len() > 0 { " " } else { "" });
            out.list(self.layout.names().enumerate(), |out, (index, name)| {
                if is_identifier(name.bytes(vm)) {
                    out.append(name.to_str(vm))?
                } else {
                    out.show(name.value())?
                }
                out.push("=");
                out.show(self.get(vm, index)?)
            })
        };
        match vm.guard_recursion("inspect", [self.object; 2], members)? {
            Some(()) => Ok(out.close(">")),
            None => Ok(vm.string(format!("#<{kind} {class}:...>"))),
        }
    }
}

/// Makes a subclass with these members, each with a reader.
fn new_class(vm: &Vm, parent: Class, names: &[Value], keyword_init: Option<bool>) -> Result<(Class, Layout)> {
    let (class, layout) = (vm.new_class(parent), vm.hidden(LayoutData { members: Vec::new(), keyword_init }));
    for (index, &name) in names.iter().enumerate() {
        let (name, variable) = (vm.to_symbol(name)?, vm.intern(index.to_string()));
        if layout.position(name).is_some() {
            return Err(vm.argument_error(format!("duplicate member: {}", name.text(vm))));
        }
        let [reader, initializer] = [MethodBody::reader(variable), MethodBody::writer(variable)]
            .map(|body| vm.new_method(class, name, body, Visibility::Public));
        layout.edit().members.push(Member { name, variable, reader, initializer });
        install(vm, class, name, MethodBody::reader(variable));
    }
    vm.init_ivar(class, "layout", layout);
    vm.expect_slots(class, names.len());
    let members = |vm: &Vm, class, _, args: Args, _| {
        vm.check_arity(args.len(), 0, Some(0))?;
        vm.array_from(layout_of(vm, vm.convert(class)?)?.names()).into_value(vm)
    };
    install(vm, vm.singleton_class(class)?, vm.symbol("members"), hosted(members, 0));
    Ok((class, layout))
}

fn hosted(function: vernacular_vm::HostedFn, arity: i32) -> MethodBody {
    MethodBody::Hosted { function, data: Value::NIL, arity }
}

/// Gives a new class a method that, like a builtin, is written nowhere.
fn install(vm: &Vm, class: Class, name: Symbol, body: MethodBody) {
    let method = vm.new_method(class, name, body, Visibility::Public);
    method.edit().defined_at = None;
    vm.store_method(class, method);
}

/// Tells the superclass of a new class, and runs the block as its body.
fn finish_class(vm: &Vm, class: Class, block: Block) -> Result<Class> {
    vm.call(class.superclass(), "inherited", &[class.value()])?;
    if block.is_given() {
        block.call_as(vm, class.value(), vm.class_definee(class), [class.value()][..].into())?;
    }
    Ok(class)
}

#[method(Struct, "members")]
#[method(Data, "members")]
fn members(vm: &Vm, this: Record) -> Array {
    vm.array_from(this.layout.names())
}

#[method(Struct, "to_a", "values", "deconstruct")]
#[method(Data, "deconstruct")]
fn values(vm: &Vm, this: Record) -> Result<Array> {
    this.values(vm)
}

#[method(Struct, "to_h")]
#[method(Data, "to_h")]
fn to_h(vm: &Vm, this: Record, block: Block) -> Result<Hash> {
    let hash = vm.hash_with_capacity(this.len());
    for (index, name) in this.layout.names().enumerate() {
        match (this.get(vm, index)?, block.given()) {
            (value, Some(block)) => crate::support::insert_pair(vm, hash, block.call(vm, &[name.value(), value])?)?,
            (value, None) => _ = hash.insert(vm, name, value)?,
        }
    }
    Ok(hash)
}

#[method(Struct, "deconstruct_keys")]
#[method(Data, "deconstruct_keys")]
fn deconstruct_keys(vm: &Vm, this: Record, keys: Value) -> Result<Hash> {
    if keys.is_nil() {
        return to_h(vm, this, Block::NONE);
    }
    let Some(keys) = keys.as_array() else {
        return Err(vm.type_error(format!("wrong argument type {} (expected Array or nil)", vm.class_name(keys))));
    };
    let hash = vm.hash();
    for key in keys.iter().filter(|_| keys.len() <= this.len()) {
        let key = if vm.is_a(this.object, vm.classes.data) { data::member_key(vm, key)? } else { key };
        let Some(index) = this.layout.find(vm, key)? else { break };
        hash.insert(vm, key, this.get(vm, index)?)?;
    }
    Ok(hash)
}

#[method(Struct, "==")]
#[method(Data, "==")]
fn equal(vm: &Vm, this: Record, other: Value) -> Result<bool> {
    this.equivalent(vm, other, "==", Vm::equal)
}

#[method(Struct, "eql?")]
#[method(Data, "eql?")]
fn eql(vm: &Vm, this: Record, other: Value) -> Result<bool> {
    this.equivalent(vm, other, "eql?", Vm::eql)
}

#[method(Struct, "hash")]
#[method(Data, "hash")]
fn hash(vm: &Vm, this: Record) -> Result {
    let digest = || {
        let mix = |code, index| Ok(vm.hash_of((code, vm.hash_code(this.get(vm, index)?)?)).bits());
        (0..this.len()).try_fold(vm.class_of(this.object).real().value().bits(), mix)
    };
    if this.has_only_leaves(vm)? { Ok(vm.hash_of(digest()?)) } else { guarded_hash(vm, this.object, digest) }
}

#[method(Struct, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Record, original: Value) -> Result {
    if this.object != original {
        check_copyable(vm, this.object, original)?;
        this.fill(vm, Record { object: original, ..this }.values(vm)?.as_slice())?;
    }
    Ok(this.object)
}

/// Whether a class is a Struct or a Data.
pub(crate) fn is_record(vm: &Vm, class: Class) -> bool {
    class.inherits(vm.classes.structure) || class.inherits(vm.classes.data)
}
