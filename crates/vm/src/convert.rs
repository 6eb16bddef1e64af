//! Ruby's protocols for converting and comparing values, and the types that apply them to a builtin's arguments.

use vernacular_numeric::BigInt;

use crate::{Array, Block, CodeRange, Gc, Hash, Name, Native, Raised, Result, Str, Symbol, Value, Visibility, Vm};

/// A type that a builtin can take as an argument.
pub trait FromValue: Sized {
    /// Converts, or raises as CRuby would.
    fn from_value(vm: &Vm, value: Value) -> Result<Self>;
}

/// A type that a builtin can return.
pub trait IntoValue {
    /// Converts.
    fn into_value(self, vm: &Vm) -> Result;
}

macro_rules! from_value {
    ($($type:ty: |$vm:pat_param, $value:ident| $body:expr;)*) => {$(
        impl FromValue for $type {
            #[inline(always)]
            fn from_value($vm: &Vm, $value: Value) -> Result<Self> {
                $body
            }
        }
    )*};
}

/// A machine integer, from an Integer, a Float or `to_int`.
pub struct ToInt(pub i64);
/// A float, from any Numeric.
pub struct ToFloat(pub f64);
/// A string, or the result of `to_str`.
pub struct ToStr(pub Str);
/// An array, or the result of `to_ary`.
pub struct ToArray(pub Array);
/// A hash, or the result of `to_hash`.
pub struct ToHash(pub Hash);
/// A name, from a symbol, a string or `to_str`.
pub struct ToSymbol(pub Symbol);

from_value! {
    Value: |_, value| Ok(value);
    bool: |_, value| Ok(value.is_truthy());
    f64: |vm, value| value.as_float().ok_or_else(|| vm.wrong_type(value, "Float"));
    Array: |vm, value| value.as_array().ok_or_else(|| vm.wrong_type(value, "Array"));
    Str: |vm, value| value.as_string().ok_or_else(|| vm.wrong_type(value, "String"));
    Symbol: |vm, value| value.as_symbol().ok_or_else(|| vm.wrong_type(value, "Symbol"));
    ToInt: |vm, value| vm.to_i64(value).map(ToInt);
    ToFloat: |vm, value| vm.to_f64(value).map(ToFloat);
    ToStr: |vm, value| vm.to_str(value).map(ToStr);
    ToArray: |vm, value| vm.to_array(value).map(ToArray);
    ToHash: |vm, value| vm.coerce(value, "Hash", "to_hash", Value::as_hash).map(ToHash);
    ToSymbol: |vm, value| vm.to_symbol(value).map(ToSymbol);
}

impl<T: Native> FromValue for Gc<T> {
    #[inline(always)]
    fn from_value(vm: &Vm, value: Value) -> Result<Gc<T>> {
        value.downcast().ok_or_else(|| vm.wrong_type(value, T::NAME))
    }
}

macro_rules! into_value {
    ($($($type:ty),*: |$vm:pat_param, $this:ident| $body:expr;)*) => {$($(
        impl IntoValue for $type {
            #[inline(always)]
            fn into_value(self, $vm: &Vm) -> Result {
                let $this = self;
                Ok($body)
            }
        }
    )*)*};
}

into_value! {
    Value: |_, this| this;
    bool, Array, Str, Symbol: |_, this| Value::from(this);
    (): |_, _this| Value::NIL;
    u8, u16, i32, u32: |_, this| Value::fixnum(this.into());
    i64: |vm, this| vm.integer(this);
    u64, usize: |vm, this| i64::try_from(this).map_or_else(|_| vm.big_integer(this.into()), |small| vm.integer(small));
    BigInt: |vm, this| vm.big_integer(this);
    f64: |vm, this| vm.float(this);
    String, &str: |vm, this| vm.string(this).value();
    std::cmp::Ordering: |_, this| Value::fixnum(this as i64);
}

impl<T> IntoValue for Gc<T> {
    #[inline(always)]
    fn into_value(self, _: &Vm) -> Result {
        Ok(self.value())
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    #[inline(always)]
    fn into_value(self, vm: &Vm) -> Result {
        self.map_or(Ok(Value::NIL), |value| value.into_value(vm))
    }
}

impl<T: IntoValue> IntoValue for Result<T> {
    #[inline(always)]
    fn into_value(self, vm: &Vm) -> Result {
        self?.into_value(vm)
    }
}

impl Vm {
    /// Converts a value as a builtin's argument of that type would be.
    #[inline(always)]
    pub fn convert<T: FromValue>(&self, value: Value) -> Result<T> {
        T::from_value(self, value)
    }

    /// `value.respond_to?(name, include_private)`
    pub fn responds_to(&self, value: Value, name: impl Name, include_private: bool) -> Result<bool> {
        let name = name.symbol(self);
        match self.ask_respond_to(value, name, include_private)? {
            Some(answer) => Ok(answer),
            None => self.has_method(value, name, include_private),
        }
    }

    /// What the built-in `respond_to?` answers.
    pub fn has_method(&self, value: Value, name: Symbol, include_private: bool) -> Result<bool> {
        let found = self.find_method(self.class_of(value), name);
        Ok(found.is_some_and(|method| include_private || method.visibility == Visibility::Public)
            || self.ask_respond_to_missing(value, name, include_private)? == Some(true))
    }

    /// What an object's own `respond_to?` answers, if it has one.
    fn ask_respond_to(&self, value: Value, name: Symbol, include_private: bool) -> Result<Option<bool>> {
        let Some(method) = self.find_method(self.class_of(value), "respond_to?").filter(|method| !method.is_core)
        else {
            return Ok(None);
        };
        let args = [name.value(), Value::TRUE];
        let args = if include_private && method.arity(self)? != 1 { &args } else { &args[..1] };
        Ok(Some(self.invoke(method, value, args.into(), Block::NONE)?.is_truthy()))
    }

    fn ask_respond_to_missing(&self, value: Value, name: Symbol, include_private: bool) -> Result<Option<bool>> {
        let own = self.find_method(self.class_of(value), "respond_to_missing?").filter(|method| !method.is_core);
        let args = [name.value(), include_private.into()];
        own.map(|method| Ok(self.invoke(method, value, args[..].into(), Block::NONE)?.is_truthy())).transpose()
    }

    /// Calls a method if the object answers to it, by way of `method_missing` if need be.
    pub fn try_call(&self, value: Value, name: impl Name, args: &[Value]) -> Result<Option<Value>> {
        let (name, class) = (name.symbol(self), self.class_of(value));
        if self.ask_respond_to(value, name, true)? == Some(false) {
            return Ok(None);
        }
        if self.find_method(class, name).is_some() {
            return self.call(value, name, args).map(Some);
        }
        let promised = self.ask_respond_to_missing(value, name, true)?;
        if promised == Some(false) || self.find_method(class, "method_missing").is_none_or(|method| method.is_core) {
            return Ok(None);
        }
        match self.rescue(self.classes.no_method_error, self.call(value, name, args))? {
            Ok(result) => Ok(Some(result)),
            Err(error) if promised.is_none() && self.ivar(error, "name") == name.value() => Ok(None),
            Err(error) => Err(self.raise(error)),
        }
    }

    #[cold]
    fn bad_conversion(&self, value: Value, target: &str, method: &str, result: Value) -> Raised {
        let (class, gives) = (self.class_name(value), self.class_name(result));
        self.type_error(format!("can't convert {class} to {target} ({class}#{method} gives {gives})"))
    }

    /// The value as a `T`, by way of a method such as `to_ary`. It is `None` if that is absent or returns nil.
    #[inline]
    pub fn try_convert<T>(
        &self,
        value: Value,
        target: &str,
        method: &'static str,
        cast: impl Fn(Value) -> Option<T>,
    ) -> Result<Option<T>> {
        if let Some(already) = cast(value) {
            return Ok(Some(already));
        }
        match self.try_call(value, method, &[])?.and_then(Value::non_nil) {
            Some(result) => cast(result).map(Some).ok_or_else(|| self.bad_conversion(value, target, method, result)),
            None => Ok(None),
        }
    }

    /// The value as a `T`, by way of a method such as `to_str`, or else a `TypeError`.
    #[inline(always)]
    pub fn coerce<T>(
        &self,
        value: Value,
        target: &str,
        method: &'static str,
        cast: impl Fn(Value) -> Option<T>,
    ) -> Result<T> {
        cast(value).map_or_else(
            || {
                let result = self.call_converter(value, target, method)?;
                cast(result).ok_or_else(|| self.bad_conversion(value, target, method, result))
            },
            Ok,
        )
    }

    fn call_converter(&self, value: Value, target: &str, method: &'static str) -> Result {
        self.try_call(value, method, &[])?.ok_or_else(|| {
            let is_implicit =
                matches!(method, "to_int" | "to_ary" | "to_str" | "to_sym" | "to_hash" | "to_proc" | "to_io");
            let failure = if is_implicit { "no implicit conversion of" } else { "can't convert" };
            self.type_error(format!("{failure} {} into {target}", self.type_name(value)))
        })
    }

    /// A string, by way of `to_str`.
    #[inline(always)]
    pub fn to_str(&self, value: Value) -> Result<Str> {
        self.coerce(value, "String", "to_str", Value::as_string)
    }

    /// A string by way of `to_str`, if there is one.
    pub fn try_str(&self, value: Value) -> Result<Option<Str>> {
        self.try_convert(value, "String", "to_str", Value::as_string)
    }

    /// An array, by way of `to_ary`.
    #[inline(always)]
    pub fn to_array(&self, value: Value) -> Result<Array> {
        self.coerce(value, "Array", "to_ary", Value::as_array)
    }

    /// An array by way of `to_ary`, if there is one.
    #[inline]
    pub fn try_array(&self, value: Value) -> Result<Option<Array>> {
        self.try_convert(value, "Array", "to_ary", Value::as_array)
    }

    /// An Integer of any size, by way of `to_int`.
    #[inline]
    pub fn to_integer(&self, value: Value) -> Result {
        self.coerce(value, "Integer", "to_int", |value| value.is_integer().then_some(value))
    }

    /// A machine integer, from an Integer, a Float or `to_int`.
    #[inline(always)]
    pub fn to_i64(&self, value: Value) -> Result<i64> {
        value.as_fixnum().map_or_else(|| self.to_i64_slowly(value), Ok)
    }

    fn to_i64_slowly(&self, value: Value) -> Result<i64> {
        if value.is_nil() {
            return Err(self.type_error("no implicit conversion from nil to integer"));
        }
        if let Some(number) = value.as_float() {
            return vernacular_numeric::float::to_i64(number).ok_or_else(|| {
                let shown = vernacular_numeric::float::to_string(number).replace("Infinity", "Inf").replace(".0e", "e");
                self.range_error(format!("float {shown} out of range of integer"))
            });
        }
        let integer = self.to_integer(value)?;
        let number = integer.as_fixnum().or_else(|| i64::try_from(&*integer.as_bignum()?).ok());
        number.ok_or_else(|| self.range_error("bignum too big to convert into 'long'"))
    }

    /// A float, from any Numeric.
    #[inline(always)]
    pub fn to_f64(&self, value: Value) -> Result<f64> {
        match (value.as_float(), value.as_fixnum()) {
            (Some(number), _) => Ok(number),
            (_, Some(number)) => Ok(number as f64),
            _ if self.is_a(value, self.classes.numeric) => self.coerce(value, "Float", "to_f", Value::as_float),
            _ => Err(self.type_error(format!("can't convert {} into Float", self.type_name(value)))),
        }
    }

    /// A name, from a symbol, a string or `to_str`.
    #[inline]
    pub fn to_symbol(&self, value: Value) -> Result<Symbol> {
        if let Some(symbol) = value.as_symbol() {
            return Ok(symbol);
        }
        match self.try_str(value)? {
            Some(text) if text.code_range() == CodeRange::Broken => {
                let message = format!("invalid symbol in encoding {} :{}", text.encoding().name(), self.inspect(text)?);
                Err(self.error(self.classes.encoding_error, message))
            }
            Some(text) => Ok(self.intern_in(text.bytes(), text.encoding())),
            None => Err(self.type_error(format!("{} is not a symbol nor a string", self.inspect(value)?))),
        }
    }

    /// `"#{value}"`, without copying a string.
    pub fn to_s(&self, value: impl Into<Value>) -> Result<Str> {
        let value = value.into();
        let text = if value.as_string().is_some() { value } else { self.call(value, "to_s", &[])? };
        Ok(text.as_string().unwrap_or_else(|| self.string(self.describe(value))))
    }

    /// `value.inspect`
    pub fn inspect(&self, value: impl Into<Value>) -> Result<Str> {
        self.to_s(self.call(value, "inspect", &[])?)
    }

    /// `left.equal?(right) || left == right`
    #[inline]
    pub fn equal(&self, left: Value, right: Value) -> Result<bool> {
        let is_plain = |value: Value| value.is_immediate() && value.as_flonum().is_none();
        if left == right || is_plain(left) && is_plain(right) && self.redefined_operators.get() == 0 {
            return Ok(left == right);
        }
        Ok(self.call(left, "==", &[right])?.is_truthy())
    }

    /// `left.equal?(right) || left.eql?(right)`
    #[inline]
    pub fn eql(&self, left: Value, right: Value) -> Result<bool> {
        if left == right || left.is_immediate() && right.is_immediate() {
            return Ok(left == right);
        }
        Ok(self.call(left, "eql?", &[right])?.is_truthy())
    }
}
