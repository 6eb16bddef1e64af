//! `Marshal.dump`.

use rustc_hash::FxHashMap;
use vernacular_numeric::{BigInt, Sign, float::shortest_digits};
use vernacular_vm::Allocator;

use super::{EXCEPTION_DETAILS, VERSION, is_record, module_at, prepare_io, tag};
use crate::{
    prelude::*,
    record::Record,
    regexp::{self, RegexpData},
    set::SetData,
};

/// The integers that are written as fixnums, whatever the size of the machine's own.
const SMALL: std::ops::Range<i64> = -(1 << 30)..1 << 30;

struct Dumper<'a> {
    vm: &'a Vm,
    out: Vec<u8>,
    symbols: FxHashMap<Symbol, usize>,
    /// Keeps those in `symbols` alive.
    written_symbols: Array,
    numbers: FxHashMap<Value, usize>,
    /// Every numbered object, which keeps those in `numbers` alive.
    objects: Array,
    encoding_names: FxHashMap<usize, usize>,
    /// The objects whose `_dump` is being written.
    underway: Vec<Value>,
    /// How much deeper objects may nest, or a negative number.
    depth_left: i64,
}

fn float_text(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    match number {
        _ if number.is_nan() => return "nan".into(),
        _ if number.is_infinite() => return format!("{sign}inf"),
        0.0 => return format!("{sign}0"),
        _ => {}
    }
    let (digits, point) = shortest_digits(number.abs());
    let with_point =
        |at: usize| format!("{sign}{}{}{}", &digits[..at], if at < digits.len() { "." } else { "" }, &digits[at..]);
    match point {
        -3..=0 => format!("{sign}0.{}{digits}", "0".repeat(point.unsigned_abs() as usize)),
        1.. if point as usize <= digits.len() => with_point(point as usize),
        _ => format!("{}e{}", with_point(1), point - 1),
    }
}

impl Dumper<'_> {
    fn number(&mut self, number: i64) {
        match number {
            0 => self.out.push(0),
            1..123 => self.out.push(number as u8 + 5),
            -123..0 => self.out.push((number - 5) as u8),
            _ => {
                let length = (1..4).find(|length| matches!(number >> (8 * length), 0 | -1)).unwrap_or(4);
                self.out.push((length * number.signum()) as u8);
                self.out.extend(&number.to_le_bytes()[..length as usize]);
            }
        }
    }

    fn tagged(&mut self, tag: u8, number: usize) {
        self.out.push(tag);
        self.number(number as i64);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as i64);
        self.out.extend(bytes);
    }

    fn register(&mut self, object: Value) {
        self.numbers.insert(object, self.objects.len());
        self.objects.push(object);
    }

    /// Writes a name under a tag. One beyond ASCII is followed by its encoding.
    fn name(&mut self, tag: u8, name: &[u8], encoding: Encoding) {
        let has_encoding = !(name.is_ascii() && encoding.is_ascii_compatible()) && encoding != Encoding::BINARY;
        self.out.extend(has_encoding.then_some(tag::WITH_VARIABLES).into_iter().chain([tag]));
        self.bytes(name);
        if has_encoding {
            self.number(1);
            self.encoding(encoding);
        }
    }

    fn symbol(&mut self, symbol: Symbol) {
        if let Some(&number) = self.symbols.get(&symbol) {
            return self.tagged(tag::SYMBOL_LINK, number);
        }
        self.symbols.insert(symbol, self.symbols.len());
        self.written_symbols.push(symbol);
        self.name(tag::SYMBOL, symbol.bytes(self.vm), symbol.encoding(self.vm));
    }

    fn encoding(&mut self, encoding: Encoding) {
        if let Encoding::UTF_8 | Encoding::US_ASCII = encoding {
            self.symbol(self.vm.symbol("E"));
            return self.out.push(if encoding == Encoding::UTF_8 { tag::TRUE } else { tag::FALSE });
        }
        self.symbol(self.vm.symbol("encoding"));
        if let Some(&number) = self.encoding_names.get(&encoding.index()) {
            return self.tagged(tag::LINK, number);
        }
        self.encoding_names.insert(encoding.index(), self.objects.len());
        self.objects.push(Value::NIL);
        self.out.push(tag::STRING);
        self.bytes(encoding.name().as_bytes());
    }

    /// A module's name, once it is known to lead back to the module.
    fn path(&self, module: Class) -> Result<Str> {
        let (vm, kind) = (self.vm, if module.is_module() { "module" } else { "class" });
        let name = module.name.filter(|name| !name.bytes().starts_with(b"#"));
        let name =
            name.ok_or_else(|| vm.type_error(format!("can't dump anonymous {kind} {}", vm.module_name(module))))?;
        if module_at(vm, name.bytes(), name.encoding())? != module {
            return Err(vm.type_error(format!("{name} can't be referred to")));
        }
        Ok(name)
    }

    fn class(&mut self, tag: u8, class: Class) -> Result<()> {
        let name = self.path(class)?;
        self.out.push(tag);
        self.symbol(self.vm.intern_in(name.bytes(), name.encoding()));
        Ok(())
    }

    /// Writes the modules that extend an object, and returns its class.
    fn extensions(&mut self, object: Value) -> Result<Class> {
        let (vm, class) = (self.vm, self.vm.class_of(object));
        if class.attached().is_some() {
            if !class.own_methods().is_empty() || !self.variables_of(class.value()).is_empty() {
                return Err(vm.type_error("singleton can't be dumped"));
            }
            for module in class.chain().filter(|&module| module != class) {
                if module.name.is_none() {
                    return Err(vm.type_error(format!("can't dump anonymous class {}", vm.module_name(module))));
                }
                self.class(tag::EXTENDED, module)?;
            }
        }
        Ok(class.real())
    }

    /// An object's instance variables, as names and values in turn.
    fn variables_of(&self, object: Value) -> Array {
        let visible = self.vm.ivars(object).into_iter().filter(|(name, _)| name.bytes(self.vm).starts_with(b"@"));
        self.vm.array_from(visible.flat_map(|(name, value)| [name.value(), value]))
    }

    fn variables(&mut self, variables: Array, encoding: Option<Encoding>) -> Result<()> {
        self.number((variables.len() / 2) as i64 + i64::from(encoding.is_some()));
        if let Some(encoding) = encoding {
            self.encoding(encoding);
        }
        for index in (0..variables.len() as i64).step_by(2) {
            self.symbol(self.vm.convert(variables.at(index))?);
            self.value(variables.at(index + 1))?;
        }
        Ok(())
    }

    /// Writes something, and then its variables and encoding if it has any.
    fn with_variables(
        &mut self,
        variables: Array,
        encoding: Encoding,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let encoding = Some(encoding).filter(|&encoding| encoding != Encoding::BINARY);
        if variables.is_empty() && encoding.is_none() {
            return body(self);
        }
        self.out.push(tag::WITH_VARIABLES);
        body(self)?;
        self.variables(variables, encoding)
    }

    fn value(&mut self, value: Value) -> Result<()> {
        if self.depth_left == 0 {
            return Err(self.vm.argument_error("exceed depth limit"));
        }
        match (value, value.as_fixnum(), value.as_symbol()) {
            (Value::NIL, ..) => self.out.push(tag::NIL),
            (Value::TRUE, ..) => self.out.push(tag::TRUE),
            (Value::FALSE, ..) => self.out.push(tag::FALSE),
            (_, Some(number), _) if SMALL.contains(&number) => {
                self.out.push(tag::FIXNUM);
                self.number(number);
            }
            (_, Some(number), _) => {
                self.objects.push(value);
                self.big_integer(&number.into());
            }
            (.., Some(symbol)) => self.symbol(symbol),
            _ => match self.numbers.get(&value) {
                Some(&number) => self.tagged(tag::LINK, number),
                None => {
                    self.vm.check_stack()?;
                    self.depth_left -= 1;
                    self.object(value)?;
                    self.depth_left += 1;
                }
            },
        }
        Ok(())
    }

    fn big_integer(&mut self, number: &BigInt) {
        let (sign, mut bytes) = number.to_bytes_le();
        bytes.resize(bytes.len().next_multiple_of(2), 0);
        self.out.push(tag::BIGNUM);
        self.tagged(if sign == Sign::Minus { b'-' } else { b'+' }, bytes.len() / 2);
        self.out.extend(bytes);
    }

    fn object(&mut self, object: Value) -> Result<()> {
        let vm = self.vm;
        if vm.responds_to(object, "marshal_dump", true)? {
            self.register(object);
            let stand_in = vm.call(object, "marshal_dump", &[])?;
            self.class(tag::USER_VALUE, vm.class_of(object).real())?;
            return self.value(stand_in);
        }
        if vm.responds_to(object, "_dump", true)? {
            return self.user_bytes(object);
        }
        self.register(object);
        if let Some(number) = object.as_float() {
            self.out.push(tag::FLOAT);
            self.bytes(float_text(number).as_bytes());
        } else if let Some(number) = object.as_bignum() {
            self.big_integer(&number);
        } else if let Some(module) = object.as_class() {
            if module.attached().is_some() {
                return Err(vm.type_error("singleton class can't be dumped"));
            }
            let name = self.path(module)?;
            self.name(if module.is_module() { tag::MODULE } else { tag::CLASS }, name.bytes(), name.encoding());
        } else {
            self.instance(object)?;
        }
        Ok(())
    }

    fn user_bytes(&mut self, object: Value) -> Result<()> {
        let vm = self.vm;
        if self.underway.contains(&object) {
            return Err(vm.runtime_error("can't dump recursive object using _dump interface"));
        }
        let text = vm.call(object, "_dump", &[Value::fixnum(self.depth_left.max(-1))])?;
        let text = text.as_string().ok_or_else(|| vm.type_error("_dump() must return string"))?;
        let variables = vm.array_from(vm.ivars(text).into_iter().flat_map(|(name, value)| [name.value(), value]));
        self.underway.push(object);
        self.with_variables(variables, text.encoding(), |this| {
            this.class(tag::USER_BYTES, vm.class_of(object).real()).map(|()| this.bytes(text.bytes()))
        })?;
        self.underway.pop();
        self.register(object);
        Ok(())
    }

    /// Writes what comes before the contents of a string, regexp, array or hash.
    fn built_in(&mut self, object: Value, usual: Class) -> Result<()> {
        let class = self.extensions(object)?;
        if class == usual { Ok(()) } else { self.class(tag::SUBCLASS, class) }
    }

    fn instance(&mut self, object: Value) -> Result<()> {
        let (vm, classes, variables) = (self.vm, &self.vm.classes, self.variables_of(object));
        if let Some(text) = object.as_string() {
            self.with_variables(variables, text.encoding(), |this| {
                this.built_in(object, classes.string)?;
                this.out.push(tag::STRING);
                this.bytes(text.bytes());
                Ok(())
            })
        } else if let Some(array) = object.as_array() {
            self.with_variables(variables, Encoding::BINARY, |this| this.array(array))
        } else if let Some(hash) = object.as_hash() {
            if hash.ruby2_keywords {
                variables.splice(0..0, &[vm.symbol("K").value(), Value::TRUE]);
            }
            self.with_variables(variables, Encoding::BINARY, |this| this.hash(hash))
        } else if let Some(pattern) = object.downcast::<RegexpData>() {
            let (source, options) = (regexp::source(vm, pattern)?, regexp::options(vm, pattern)?);
            self.with_variables(variables, source.encoding(), |this| {
                this.built_in(object, classes.regexp)?;
                this.out.push(tag::REGEXP);
                this.bytes(source.bytes());
                this.out.push(options as u8);
                Ok(())
            })
        } else if is_record(vm, vm.class_of(object)) {
            self.with_variables(variables, Encoding::BINARY, |this| this.record(vm.convert(object)?))
        } else {
            self.add_hidden_parts(object, variables)?;
            let class = self.extensions(object)?;
            self.class(tag::OBJECT, class)?;
            self.variables(variables, None)
        }
    }

    fn array(&mut self, array: Array) -> Result<()> {
        self.built_in(array.value(), self.vm.classes.array)?;
        let length = array.len();
        self.tagged(tag::ARRAY, length);
        array.iter().try_for_each(|element| {
            self.value(element)?;
            if array.len() == length { Ok(()) } else { Err(self.vm.runtime_error("array modified during dump")) }
        })
    }

    fn hash(&mut self, hash: Hash) -> Result<()> {
        self.built_in(hash.value(), self.vm.classes.hash)?;
        if hash.has_default_proc {
            return Err(self.vm.type_error("can't dump hash with default proc"));
        }
        if hash.by_identity {
            self.class(tag::SUBCLASS, self.vm.classes.hash)?;
        }
        let default = hash.default.non_nil();
        self.tagged(if default.is_some() { tag::HASH_WITH_DEFAULT } else { tag::HASH }, hash.len());
        let entries = self.vm.array_from(hash.iter().flat_map(|(key, value)| [key, value]).chain(default));
        entries.iter().try_for_each(|part| self.value(part))
    }

    fn record(&mut self, record: Record) -> Result<()> {
        let (class, values) = (self.extensions(record.object)?, record.values(self.vm)?);
        self.class(tag::STRUCT, class)?;
        let members = record.layout.names().zip(values.iter()).flat_map(|(name, value)| [name.value(), value]);
        self.variables(self.vm.array_from(members), None)
    }

    /// Adds what a range, set or exception holds besides instance variables, and refuses other native objects.
    fn add_hidden_parts(&self, object: Value, variables: Array) -> Result<()> {
        let (vm, class, mut added) = (self.vm, self.vm.class_of(object).real(), 0);
        let mut add = |name, value| {
            variables.splice(added..added, &[vm.symbol(name).value(), value]);
            added += 2;
        };
        if let Some(range) = object.as_range() {
            add("excl", range.exclusive.into());
            add("begin", range.begin);
            add("end", range.end);
        } else if let Some(set) = object.downcast::<SetData>() {
            let members = set.table.copy(vm);
            members.edit().default = Value::FALSE;
            add("@hash", members.value());
        } else if class.inherits(vm.classes.exception) {
            add("mesg", vm.ivar(object, "message"));
            add("bt", vm.call(object, "backtrace", &[])?);
            // What lacked a name may be anything at all.
            let is_kept = |name: &&str| *name != "receiver" || !class.inherits(vm.classes.name_error);
            for name in EXCEPTION_DETAILS.into_iter().filter(is_kept) {
                if let Some(value) = vm.ivar(object, name).non_nil() {
                    add(name, value);
                }
            }
        } else if class.inherits(vm.classes.io) {
            return Err(vm.type_error("instance of IO needed"));
        } else if class.inherits(vm.classes.match_data) {
            return Err(vm.type_error("can't dump MatchData"));
        } else if !matches!(class.allocator, Allocator::Plain) {
            return Err(vm.type_error(format!("no _dump_data is defined for class {}", vm.class_name(object))));
        }
        Ok(())
    }
}

#[method(Marshal, "dump", module_function)]
fn dump(vm: &Vm, _: Value, value: Value, second: Option<Value>, third: Option<Value>) -> Result {
    let (io, limit) = match second {
        Some(limit) if third.is_none() && limit.is_integer() => (None, second),
        _ => (second, third.and_then(Value::non_nil)),
    };
    let depth_left = limit.map_or(Ok(-1), |limit| crate::support::to_i32(vm, limit))?.into();
    io.map_or(Ok(()), |io| prepare_io(vm, io, &["write"]))?;
    let (symbols, numbers, encoding_names, underway) = Default::default();
    let objects = vm.array(&[]);
    let mut dumper = Dumper {
        vm,
        out: VERSION.into(),
        symbols,
        written_symbols: vm.array(&[]),
        numbers,
        objects,
        encoding_names,
        underway,
        depth_left,
    };
    dumper.value(value)?;
    crate::support::check_size(vm, dumper.out.len())?;
    let bytes = vm.string_in(dumper.out, Encoding::BINARY).value();
    io.map_or(Ok(bytes), |io| vm.call(io, "write", &[bytes]).map(|_| io))
}
