//! `Marshal.load`.

use std::borrow::Cow;

use vernacular_numeric::{BigInt, Sign};
use vernacular_vm::{Allocator, RangeData};

use super::{EXCEPTION_DETAILS, VERSION, is_record, module_at, prepare_io, tag};
use crate::{
    numeric::{complex, rational},
    prelude::*,
    record::Record,
    regexp::{self, search::snapshot},
    set::SetData,
};

enum Input<'a> {
    Bytes(&'a [u8]),
    Io(Value),
}

/// What the tags in front of a value say about it.
#[derive(Clone, Copy, Default)]
struct Prefix {
    has_variables: bool,
    extensions: Option<Array>,
    subclass: Option<Class>,
    by_identity: bool,
}

struct Loader<'a> {
    vm: &'a Vm,
    input: Input<'a>,
    symbols: Array,
    objects: Array,
    /// Whether a link to each object goes to the callback: not until it is complete, and never if it loaded itself.
    finished: Vec<bool>,
    callback: Option<Value>,
    freezes: bool,
}

impl<'a> Loader<'a> {
    fn too_short(&self) -> Raised {
        self.vm.argument_error("marshal data too short")
    }

    fn malformed(&self, why: &str) -> Raised {
        self.vm.argument_error(format!("dump format error{why}"))
    }

    fn byte(&mut self) -> Result<u8> {
        let Input::Io(io) = self.input else { return Ok(self.take(1)?[0]) };
        let byte = self.vm.call(io, "getbyte", &[])?.non_nil();
        Ok(self.vm.to_i64(byte.ok_or_else(|| self.vm.error(self.vm.classes.eof_error, "end of file reached"))?)? as u8)
    }

    fn take(&mut self, count: usize) -> Result<Cow<'a, [u8]>> {
        let taken = match &mut self.input {
            Input::Bytes(rest) => rest.split_off(..count).map(Cow::from),
            Input::Io(io) => {
                let text = self.vm.call(*io, "read", &[Value::fixnum(count as i64)])?.as_string();
                text.filter(|text| text.len() == count).map(|text| text.bytes().to_vec().into())
            }
        };
        taken.ok_or_else(|| self.too_short())
    }

    fn number(&mut self) -> Result<i64> {
        Ok(match i64::from(self.byte()? as i8) {
            small @ (5.. | ..=-5) => small - 5 * small.signum(),
            length => {
                let mut bytes = [if length < 0 { 0xff } else { 0 }; 8];
                bytes[..length.unsigned_abs() as usize]
                    .iter_mut()
                    .try_for_each(|byte| self.byte().map(|it| *byte = it))?;
                i64::from_le_bytes(bytes)
            }
        })
    }

    fn count(&mut self) -> Result<usize> {
        usize::try_from(self.number()?).map_err(|_| self.malformed(" (negative size)"))
    }

    fn bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        self.count().and_then(|count| self.take(count))
    }

    fn string(&mut self) -> Result<Str> {
        Ok(self.vm.string_in(self.bytes()?, Encoding::BINARY))
    }

    fn new_symbol(&mut self, has_variables: bool) -> Result<Symbol> {
        let (name, number) = (self.string()?, self.symbols.len());
        self.symbols.push(self.vm.symbol(""));
        if has_variables {
            self.variables(name.value(), false)?;
        }
        self.vm.to_symbol(name.value()).inspect(|symbol| self.symbols.set(number, symbol.value()))
    }

    fn linked_symbol(&mut self) -> Result<Symbol> {
        let number = self.count()?;
        self.symbols.get(number).and_then(Value::as_symbol).ok_or_else(|| self.vm.argument_error("bad symbol"))
    }

    fn symbol(&mut self) -> Result<Symbol> {
        self.vm.check_stack()?;
        let first = self.byte()?;
        match if first == tag::WITH_VARIABLES { self.byte()? } else { first } {
            tag::SYMBOL => self.new_symbol(first == tag::WITH_VARIABLES),
            tag::SYMBOL_LINK if first == tag::SYMBOL_LINK => self.linked_symbol(),
            tag::SYMBOL_LINK => Err(self.malformed(" (symlink with encoding)")),
            other => Err(self.malformed(&format!(" for symbol(0x{other:x})"))),
        }
    }

    fn module_of_kind(&self, name: Str, tag: u8) -> Result<Class> {
        let encoding = if name.encoding() == Encoding::BINARY { Encoding::UTF_8 } else { name.encoding() };
        let module = module_at(self.vm, name.bytes(), encoding)?;
        match (tag, module.is_module()) {
            (tag::CLASS, true) => Err(self.vm.argument_error(format!("{name} does not refer to class"))),
            (tag::MODULE, false) => Err(self.vm.argument_error(format!("{name} does not refer to module"))),
            _ => Ok(module),
        }
    }

    fn module(&mut self, tag: u8) -> Result<Class> {
        let name = self.symbol()?.to_str(self.vm);
        self.module_of_kind(name, tag)
    }

    /// Gives the next number to an object, which may be replaced once it is complete.
    fn register(&mut self, object: impl Into<Value>) -> usize {
        self.objects.push(object);
        self.finished.push(false);
        self.objects.len() - 1
    }

    /// The encoding that a variable stands for, if it is one of those that do.
    fn encoding_from(&self, name: Symbol, value: Value) -> Result<Option<Encoding>> {
        match name.bytes(self.vm) {
            b"E" => Ok(Some(if value.is_truthy() { Encoding::UTF_8 } else { Encoding::US_ASCII })),
            b"encoding" => {
                let name = self.vm.to_str(value)?;
                let unknown = || self.vm.argument_error(format!("encoding \"{name}\" is not registered"));
                Encoding::named(name.bytes()).map(Some).ok_or_else(unknown)
            }
            _ => Ok(None),
        }
    }

    /// Reads variables into an object. Hidden ones are the VM's own business, so most objects do not get them.
    fn variables(&mut self, object: Value, keeps_hidden: bool) -> Result<()> {
        let vm = self.vm;
        for _ in 0..self.count()? {
            let (name, value) = (self.symbol()?, self.value()?);
            if let Some(encoding) = self.encoding_from(name, value)? {
                let refuse = || vm.argument_error(format!("{} is not enc_capable", vm.describe(object)));
                object.as_string().ok_or_else(refuse)?.set_encoding(encoding);
                continue;
            }
            match (name.bytes(vm), object.as_hash(), object.as_class()) {
                (b"K", Some(hash), _) => hash.edit().ruby2_keywords = true,
                (b"K", ..) => {
                    let message = format!("ruby2_keywords flag is given but {} is not a Hash", vm.describe(object));
                    return Err(vm.argument_error(message));
                }
                (.., Some(module)) => return Err(self.variable_on_module(module)),
                ([b'@', ..], ..) => vm.set_ivar(object, name, value)?,
                _ if keeps_hidden => vm.set_ivar(object, name, value)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn variable_on_module(&self, module: Class) -> Raised {
        let kind = if module.is_module() { "module" } else { "class" };
        self.vm.argument_error(format!("instance variable to {kind} \"{}\"", self.vm.module_name(module)))
    }

    fn announce(&self, value: Value) -> Result {
        self.callback.map_or(Ok(value), |callback| self.vm.call(callback, "call", &[value]))
    }

    fn value(&mut self) -> Result {
        let (vm, mut prefix) = (self.vm, Prefix::default());
        vm.check_stack()?;
        vm.check_memory()?;
        let plain = loop {
            match self.byte()? {
                tag::WITH_VARIABLES => prefix.has_variables = true,
                tag::EXTENDED => {
                    let module = self.module(tag::MODULE)?;
                    prefix.extensions.get_or_insert_with(|| vm.array(&[])).push(module);
                }
                tag::SUBCLASS => match self.module(tag::CLASS)? {
                    class if class == vm.classes.hash => prefix.by_identity = true,
                    class => prefix.subclass = Some(class),
                },
                tag::NIL => break Value::NIL,
                tag::TRUE => break Value::TRUE,
                tag::FALSE => break Value::FALSE,
                tag::FIXNUM => break Value::fixnum(self.number()?),
                tag::SYMBOL => break self.new_symbol(prefix.has_variables)?.value(),
                tag::SYMBOL_LINK => return self.linked_symbol().map(Symbol::value),
                tag::LINK => {
                    let number = self.count()?;
                    let object = self.objects.get(number).ok_or_else(|| self.malformed(" (unlinked)"))?;
                    if self.finished[number] { break object } else { return Ok(object) }
                }
                other => break self.object(other, prefix)?,
            }
        };
        if prefix.subclass.is_some_and(|class| vm.class_of(plain).real() != class) {
            return Err(self.malformed(" (user class)"));
        }
        self.announce(plain)
    }

    /// Reads one of the values that are numbered.
    fn object(&mut self, tag: u8, mut prefix: Prefix) -> Result {
        let (vm, mut number) = (self.vm, self.objects.len());
        let mut object = match tag {
            tag::FLOAT => self.float().map(|float| self.registered(float))?,
            tag::BIGNUM => {
                let sign = if self.byte()? == b'-' { Sign::Minus } else { Sign::Plus };
                let digits = self.count().and_then(|count| self.take(2 * count))?;
                self.registered(vm.big_integer(BigInt::from_bytes_le(sign, &digits)))
            }
            tag::STRING => {
                let text = self.string()?;
                let own = prefix.subclass.map(|_| self.allocate(prefix, vm.classes.string)).transpose()?;
                self.registered(own.map_or(text, |own| crate::support::overwrite(own, text)).value())
            }
            tag::REGEXP => self.regexp(&mut prefix)?,
            tag::ARRAY => {
                let array: Array = self.allocate(prefix, vm.classes.array)?;
                self.register(array);
                (0..self.count()?).try_for_each(|_| self.value().map(|element| array.push(element)))?;
                array.value()
            }
            tag::HASH | tag::HASH_WITH_DEFAULT => self.hash(prefix, tag)?,
            tag::CLASS | tag::MODULE | tag::CLASS_OR_MODULE => self.named_module(tag, &mut prefix)?,
            tag::STRUCT => self.record()?,
            tag::OBJECT => self.instance()?,
            tag::USER_VALUE | tag::USER_DATA => self.user_value(tag, &mut prefix)?,
            tag::USER_BYTES => {
                let object = self.user_bytes(&mut prefix)?;
                number = self.register(object);
                object
            }
            _ => return Err(self.malformed(&format!("(0x{tag:x})"))),
        };
        if prefix.has_variables {
            self.variables(object, false)?;
        }
        self.extend(object, prefix.extensions)?;
        let is_bare = || vm.class_of(object) == vm.classes.string && vm.ivars(object).is_empty();
        match object.as_string() {
            Some(text) if self.freezes && is_bare() => object = vm.unique_string(text.bytes(), text.encoding()).value(),
            _ if self.freezes && object.as_class().is_none() => vm.freeze(object),
            _ if vm.class_of(object) == vm.classes.range || vm.is_a(object, vm.classes.data) => vm.freeze(object),
            _ => {}
        }
        self.objects.set(number, object);
        self.finished[number] = !matches!(tag, tag::USER_BYTES | tag::USER_VALUE);
        Ok(object)
    }

    fn registered(&mut self, object: Value) -> Value {
        self.register(object);
        object
    }

    fn extend(&self, object: Value, modules: Option<Array>) -> Result<()> {
        while let Some(module) = modules.and_then(Array::pop) {
            self.vm.include(self.vm.singleton_class(object)?, self.vm.convert(module)?)?;
        }
        Ok(())
    }

    /// An empty instance of a built-in class, or of the subclass that came before it.
    fn allocate<T: vernacular_vm::FromValue>(&self, prefix: Prefix, usual: Class) -> Result<T> {
        let class = prefix.subclass.unwrap_or(usual);
        if !class.inherits(usual) {
            return Err(self.malformed(" (user class)"));
        }
        self.vm.convert(self.vm.allocate(class)?)
    }

    fn float(&mut self) -> Result {
        // Old versions follow the digits with a zero byte and more bits.
        let bytes = self.bytes()?;
        let digits = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
        Ok(self.vm.float(digits.parse().unwrap_or(0.0)))
    }

    fn regexp(&mut self, prefix: &mut Prefix) -> Result {
        let (vm, source, options) = (self.vm, self.string()?, self.byte()?);
        let pattern: regexp::Regexp = self.allocate(*prefix, vm.classes.regexp)?;
        self.register(pattern);
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(source.value(), false)?;
        }
        regexp::compile_into(vm, pattern, source, options.into())?;
        crate::support::copying::copy_variables(vm, pattern.value(), source.value());
        Ok(pattern.value())
    }

    fn hash(&mut self, prefix: Prefix, tag: u8) -> Result {
        let hash: Hash = self.allocate(prefix, self.vm.classes.hash)?;
        hash.edit().by_identity = prefix.by_identity;
        self.register(hash);
        for _ in 0..self.count()? {
            let (vm, key, value) = (self.vm, self.value()?, self.value()?);
            // A key would be copied anyway, and hashes that shared one before share it again.
            let is_copied = !prefix.by_identity && !key.is_frozen() && vm.class_of(key) == vm.classes.string;
            let text = key.as_string().filter(|_| is_copied);
            hash.insert(vm, text.map_or(key, |text| vm.unique_string(text.bytes(), text.encoding()).value()), value)?;
        }
        if tag == tag::HASH_WITH_DEFAULT {
            let default = self.value()?;
            hash.edit().default = default;
        }
        Ok(hash.value())
    }

    fn named_module(&mut self, tag: u8, prefix: &mut Prefix) -> Result {
        let name = self.string()?;
        self.register(name);
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(name.value(), true)?;
        }
        let module = self.module_of_kind(name, tag)?;
        if self.vm.ivars(name).is_empty() { Ok(module.value()) } else { Err(self.variable_on_module(module)) }
    }

    fn record(&mut self) -> Result {
        let (vm, number) = (self.vm, self.register(Value::NIL));
        let (class, count) = (self.module(tag::CLASS)?, self.count()?);
        let name = vm.module_name(class);
        if !is_record(vm, class) {
            return Err(vm.type_error(format!("class {name} not a struct")));
        }
        let (record, values) = (vm.convert::<Record>(vm.allocate(class)?)?, vm.array(&[]));
        if record.layout.names().len() != count {
            return Err(vm.type_error(format!("struct {name} not compatible (struct size differs)")));
        }
        self.objects.set(number, record.object);
        for expected in record.layout.names() {
            let found = self.symbol()?;
            if found != expected {
                let (found, expected) = (found.text(vm), expected.text(vm));
                return Err(vm.type_error(format!("struct {name} not compatible (:{found} for :{expected})")));
            }
            values.push(self.value()?);
        }
        record.fill(vm, values.as_slice()).map(|()| record.object)
    }

    fn instance(&mut self) -> Result {
        let (vm, number) = (self.vm, self.register(Value::NIL));
        let class = self.module(tag::CLASS)?;
        let has_parts = [vm.classes.range, vm.classes.set, vm.classes.exception].iter().any(|&it| class.inherits(it));
        if !has_parts && (!matches!(class.allocator, Allocator::Plain) || is_record(vm, class)) {
            return Err(self.malformed(""));
        }
        let object = vm.allocate(class)?;
        self.objects.set(number, object);
        if !has_parts {
            return self.variables(object, false).map(|()| object);
        }
        let parts = vm.object(vm.classes.object);
        self.variables(parts, true)?;
        if let Some(range) = object.as_range() {
            let (begin, end) = (vm.ivar(parts, "begin"), vm.ivar(parts, "end"));
            vm.check_range_ends(begin, end)?;
            *range.edit() = RangeData { begin, end, exclusive: vm.ivar(parts, "excl").is_truthy() };
        } else if let Some(set) = object.downcast::<SetData>() {
            let members = vm.convert::<Hash>(vm.remove_ivar(parts, "@hash").unwrap_or_default())?.copy(vm);
            set.edit().table = members;
        } else {
            vm.init_ivar(object, "message", vm.ivar(parts, "mesg"));
            vm.init_ivar(object, "backtrace", vm.ivar(parts, "bt").as_array());
            for name in EXCEPTION_DETAILS {
                vm.find_ivar(parts, name).inspect(|&value| vm.init_ivar(object, name, value));
            }
        }
        let visible = vm.ivars(parts).into_iter().filter(|(name, _)| name.bytes(vm).starts_with(b"@"));
        visible.for_each(|(name, value)| vm.init_ivar(object, name, value));
        Ok(object)
    }

    fn user_value(&mut self, tag: u8, prefix: &mut Prefix) -> Result {
        let (vm, number) = (self.vm, self.register(Value::NIL));
        let class = self.module(tag::CLASS)?;
        if class == vm.classes.rational || class == vm.classes.complex {
            return self.value().and_then(|pair| self.number_from(class, pair));
        }
        if tag == tag::USER_DATA && matches!(class.allocator, Allocator::Plain) {
            return Err(self.malformed(""));
        }
        let (object, method) = (vm.allocate(class)?, if tag == tag::USER_DATA { "_load_data" } else { "marshal_load" });
        self.extend(object, prefix.extensions.take())?;
        if !vm.responds_to(object, method, true)? {
            return Err(vm.type_error(format!("instance of {} needs to have method '{method}'", vm.module_name(class))));
        }
        self.objects.set(number, object);
        vm.call(object, method, &[self.value()?]).map(|_| object)
    }

    fn number_from(&self, class: Class, pair: Value) -> Result {
        let (vm, pair) = (self.vm, self.vm.convert::<Array>(pair)?);
        let &[first, second] = pair.as_slice() else {
            let kind = vm.module_name(class).to_lowercase();
            let message = format!("marshaled {kind} must have an array whose length is 2 but {}", pair.len());
            return Err(vm.argument_error(message));
        };
        if class == vm.classes.complex {
            return Ok(complex::new(vm, first, second));
        }
        rational::from_terms(vm, vm.convert(first)?, vm.convert(second)?)
    }

    fn user_bytes(&mut self, prefix: &mut Prefix) -> Result {
        let (vm, name) = (self.vm, self.symbol()?.to_str(self.vm));
        // CRuby puts off building the message of a NameError, and dumps it under this class.
        let is_message = name.bytes() == b"NameError::message";
        let (class, text) = ((!is_message).then(|| self.module_of_kind(name, tag::CLASS)).transpose()?, self.string()?);
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(text.value(), true)?;
        }
        match class {
            None => Ok(text.value()),
            Some(class) if class == vm.classes.encoding => vm.call(class, "find", &[text.value()]),
            Some(class) if vm.responds_to(class.value(), "_load", true)? => vm.call(class, "_load", &[text.value()]),
            Some(_) => Err(vm.type_error(format!("class {name} needs to have method '_load'"))),
        }
    }
}

#[method(Marshal, "load", "restore", singleton)]
fn load(vm: &Vm, _: Value, source: Value, callback: Option<Value>, keywords: Keywords) -> Result {
    let freezes = keywords.only(vm, ["freeze"])?[0].is_some_and(Value::is_truthy);
    let text = vm.try_str(source)?.map(|text| snapshot(vm, text));
    let input = match &text {
        Some(text) => Input::Bytes(text.bytes()),
        None => prepare_io(vm, source, &["getbyte", "read"]).map(|()| Input::Io(source))?,
    };
    let (objects, callback) = (vm.array(&[]), callback.and_then(Value::non_nil));
    let mut loader = Loader { vm, input, symbols: vm.array(&[]), objects, finished: Vec::new(), callback, freezes };
    let ([major, minor], [our_major, our_minor]) = ([loader.byte()?, loader.byte()?], VERSION);
    if major != our_major || minor > our_minor {
        let versions = format!("format version {our_major}.{our_minor} required; {major}.{minor} given");
        return Err(vm.type_error(format!("incompatible marshal file format (can't be read)\n\t{versions}")));
    }
    loader.value()
}
