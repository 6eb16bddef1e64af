//! Reading JSON text, by recursive descent.

use vernacular_core::prelude::*;
use vernacular_numeric::parse;
use vernacular_vm::Allocator;

use super::{DEFAULT_NESTING, each_option, nesting_limit, warn_deprecated};

/// How many bytes of the text an error quotes.
const QUOTED: usize = 32;
/// How many recent keys are kept, so that the objects of a document share them.
const KEY_SLOTS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Config {
    max_nesting: i64,
    allow_nan: bool,
    allow_trailing_comma: bool,
    allow_control_characters: bool,
    /// `None` allows them with a warning.
    allow_duplicate_key: Option<bool>,
    symbolize_names: bool,
    freeze: bool,
    on_load: Option<Value>,
    /// Turns the text of a number with a fraction or an exponent into its value.
    on_decimal: Option<Value>,
}

impl Native for Config {
    const NAME: &'static str = "JSON parser configuration";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.on_load, self.on_decimal));
    }
}

impl Config {
    fn new(vm: &Vm, options: Value) -> Result<Config> {
        let mut config = Config { max_nesting: DEFAULT_NESTING, ..Config::default() };
        each_option(vm, options, |name, value| {
            let on = value.is_truthy();
            match name {
                b"max_nesting" => config.max_nesting = nesting_limit(vm, value)?,
                b"allow_nan" => config.allow_nan = on,
                b"allow_trailing_comma" => config.allow_trailing_comma = on,
                b"allow_control_characters" => config.allow_control_characters = on,
                b"allow_duplicate_key" => config.allow_duplicate_key = Some(on),
                b"symbolize_names" => config.symbolize_names = on,
                b"freeze" => config.freeze = on,
                b"on_load" => config.on_load = on.then_some(value),
                b"decimal_class" if on => {
                    config.on_decimal = Some(vm.call(vm.builtin_module("JSON"), "decimal_maker", &[value])?);
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(config)
    }

    fn parse(self, vm: &Vm, source: Str) -> Result {
        // Callbacks could change the source, so the parser reads a copy.
        let source = match source.encoding() {
            Encoding::UTF_8 | Encoding::BINARY | Encoding::US_ASCII => source.copy(vm),
            _ => vm.to_str(vm.call(source, "encode", &[vm.string("UTF-8").value()])?)?,
        };
        let mut parser = Parser { vm, config: self, text: source.bytes(), at: 0, keys: [None; KEY_SLOTS] };
        let value = parser.value(0)?;
        let result = match parser.next_token()? {
            Some(_) => Err(parser.unexpected("unexpected token at end of stream")),
            None => Ok(value),
        };
        std::hint::black_box(source);
        result
    }
}

struct Parser<'a> {
    vm: &'a Vm,
    config: Config,
    text: &'a [u8],
    at: usize,
    keys: [Option<Str>; KEY_SLOTS],
}

impl Parser<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn line_and_column(&self, at: usize) -> (usize, usize) {
        let before = &self.text[..at.min(self.text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        (memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1)
    }

    #[cold]
    fn fail(&self, message: &str) -> Raised {
        let (line, column) = self.line_and_column(self.at);
        let place = [("@line", Value::fixnum(line as i64)), ("@column", Value::fixnum(column as i64))];
        let class = self.vm.builtin_module("JSON::ParserError");
        self.vm.error_with(class, format!("{message} at line {line} column {column}"), &place)
    }

    /// Fails with a message that ends in the word at the position.
    #[cold]
    fn unexpected(&self, message: &str) -> Raised {
        let rest = self.rest();
        let length = rest.iter().take(QUOTED).take_while(|byte| !b" \t\r\n\0".contains(byte)).count();
        match rest[..length].utf8_chunks().next() {
            _ if rest.is_empty() => self.fail(&format!("{message} EOF")),
            word => self.fail(&format!("{message} '{}'", word.map_or("", |word| word.valid()))),
        }
    }

    /// Skips space and comments, and looks at the byte after them.
    #[inline]
    fn next_token(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                Some(b'/') => self.skip_comment()?,
                byte => return Ok(byte.copied()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<()> {
        self.at += match self.rest() {
            rest @ [_, b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [_, b'*', body @ ..] => {
                let length = memchr::memmem::find(body, b"*/");
                length.ok_or_else(|| self.fail("unterminated comment, expected closing '*/'"))? + 4
            }
            _ => return Err(self.unexpected("unexpected token")),
        };
        Ok(())
    }

    fn value(&mut self, depth: i64) -> Result {
        let value = match self.next_token()? {
            Some(b'"') => self.string()?.value(),
            Some(b'[') => self.array(self.deeper(depth)?)?,
            Some(b'{') => self.object(self.deeper(depth)?)?,
            Some(b'n') => self.word("null", Some(Value::NIL))?,
            Some(b't') => self.word("true", Some(Value::TRUE))?,
            Some(b'f') => self.word("false", Some(Value::FALSE))?,
            Some(b'N') => self.non_finite("NaN", f64::NAN)?,
            Some(b'I') => self.non_finite("Infinity", f64::INFINITY)?,
            Some(b'-') if self.rest().starts_with(b"-Infinity") => self.non_finite("-Infinity", f64::NEG_INFINITY)?,
            Some(b'-' | b'0'..=b'9') => self.number()?,
            Some(_) => return Err(self.unexpected("unexpected character:")),
            None => return Err(self.fail("unexpected end of input")),
        };
        self.loaded(if self.config.freeze { self.frozen(value) } else { value })
    }

    fn frozen(&self, value: Value) -> Value {
        let value = value
            .as_string()
            .map_or(value, |text| self.vm.unique_string_or(text.bytes(), text.encoding(), || text).value());
        self.vm.freeze(value);
        value
    }

    #[inline]
    fn loaded(&self, value: Value) -> Result {
        self.config.on_load.map_or(Ok(value), |callback| self.vm.call(callback, "call", &[value]))
    }

    fn deeper(&self, depth: i64) -> Result<i64> {
        self.vm.check_stack()?;
        if self.config.max_nesting != 0 && depth >= self.config.max_nesting {
            let class = self.vm.builtin_module("JSON::NestingError");
            return Err(self.vm.error(class, format!("nesting of {} is too deep", depth + 1)));
        }
        Ok(depth + 1)
    }

    fn word(&mut self, word: &str, value: Option<Value>) -> Result {
        let value = value.filter(|_| self.rest().starts_with(word.as_bytes()));
        let value = value.ok_or_else(|| self.unexpected("unexpected token"))?;
        self.at += word.len();
        Ok(value)
    }

    fn non_finite(&mut self, word: &str, number: f64) -> Result {
        self.word(word, self.config.allow_nan.then(|| self.vm.float(number)))
    }

    fn number(&mut self) -> Result {
        let rest = self.rest();
        let digits_at = |at: usize| rest[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let sign = usize::from(rest[0] == b'-');
        let whole = sign + digits_at(sign);
        let (mut end, mut is_valid) = (whole, whole == sign + 1 || whole > sign && rest[sign] != b'0');
        for markers in [&b"."[..], b"eE"] {
            if rest.get(end).is_some_and(|byte| markers.contains(byte)) {
                end += 1 + usize::from(rest[end] != b'.' && matches!(rest.get(end + 1), Some(b'+' | b'-')));
                is_valid &= digits_at(end) > 0;
                end += digits_at(end);
            }
        }
        let text = std::str::from_utf8(&rest[..end]).ok().filter(|_| is_valid);
        let (vm, text) = (self.vm, text.ok_or_else(|| self.unexpected("invalid number:"))?);
        let value = match self.config.on_decimal {
            _ if end == whole => text.parse().map_or_else(
                |_| vernacular_core::numeric::number_value(vm, parse::to_i(text.as_bytes(), Some(10))),
                |small| vm.integer(small),
            ),
            Some(maker) => vm.call(maker, "call", &[vm.string(text).value()])?,
            None => vm.float(text.parse().map_err(|_| self.unexpected("invalid number:"))?),
        };
        self.at += end;
        Ok(value)
    }

    /// The length of the run of bytes at an offset that stand for themselves in a string.
    #[inline]
    fn plain_run(&self, from: usize) -> usize {
        let rest = &self.text[from..];
        rest.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ').unwrap_or(rest.len())
    }

    fn string(&mut self) -> Result<Str> {
        self.at += 1;
        let run = self.plain_run(self.at);
        let string = self.vm.string(&self.rest()[..run]);
        self.at += run;
        loop {
            match self.rest() {
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(string);
                }
                [] | [b'\\'] => return Err(self.fail("unexpected end of input, expected closing \"")),
                [b'\\', ..] => string.push_bytes(self.escape()?.encode_utf8(&mut [0; 4]).as_bytes()),
                [..b' ', ..] if !self.config.allow_control_characters => {
                    return Err(self.unexpected("invalid ASCII control character in string:"));
                }
                rest => {
                    let run = 1 + self.plain_run(self.at + 1);
                    string.push_bytes(&rest[..run]);
                    self.at += run;
                }
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let character = match self.rest()[1] {
            b'u' => return self.unicode_escape(),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            _ => return Err(self.unexpected("invalid escape character in string:")),
        };
        self.at += 2;
        Ok(character)
    }

    fn unicode_escape(&mut self) -> Result<char> {
        let unit_at = |offset: usize| {
            let digits = self.rest().get(offset..offset + 6)?.strip_prefix(b"\\u")?;
            digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
        };
        let first = unit_at(0).ok_or_else(|| self.unexpected("incomplete unicode character escape sequence at"))?;
        let second = match first {
            0xd800..0xdc00 => Some(unit_at(6).ok_or_else(|| self.unexpected("incomplete surrogate pair at"))?),
            _ => None,
        };
        let character = char::decode_utf16([first].into_iter().chain(second)).next().and_then(|it| it.ok());
        let character = character.ok_or_else(|| self.unexpected("invalid surrogate pair at"))?;
        self.at += 6 * character.len_utf16();
        Ok(character)
    }

    fn key(&mut self) -> Result {
        let start = self.at + 1;
        let end = start + self.plain_run(start);
        let bytes = &self.text[start..end];
        let key = if self.text.get(end) == Some(&b'"') && self.config.on_load.is_none() {
            self.at = end + 1;
            if self.config.symbolize_names && bytes.is_ascii() {
                return Ok(self.vm.intern(bytes).value());
            }
            let slot = bytes.iter().take(16).fold(bytes.len(), |sum, &byte| sum * 3 + usize::from(byte)) % KEY_SLOTS;
            let known = self.keys[slot].filter(|key| key.bytes() == bytes);
            *self.keys[slot].insert(known.unwrap_or_else(|| self.vm.string(bytes).frozen()))
        } else {
            self.string()?.frozen()
        };
        self.loaded(if self.config.symbolize_names { self.vm.to_symbol(key.value())?.value() } else { key.value() })
    }

    /// Steps over an opening bracket or a comma, and over `closer` if it may come next and does.
    fn closes(&mut self, closer: u8, may_close: bool) -> Result<bool> {
        self.at += 1;
        let closes = self.next_token()? == Some(closer) && may_close;
        self.at += usize::from(closes);
        Ok(closes)
    }

    fn array(&mut self, depth: i64) -> Result {
        let array = self.vm.array_with_capacity(4);
        while !self.closes(b']', array.is_empty() || self.config.allow_trailing_comma)? {
            array.push(self.value(depth)?);
            self.vm.check_memory()?;
            match self.next_token()? {
                Some(b',') => {}
                Some(b']') => {
                    self.at += 1;
                    break;
                }
                _ => return Err(self.fail("expected ',' or ']' after array value")),
            }
        }
        Ok(array.value())
    }

    fn object(&mut self, depth: i64) -> Result {
        let (hash, start) = (self.vm.hash(), self.at);
        while !self.closes(b'}', hash.is_empty() || self.config.allow_trailing_comma)? {
            if self.rest().first() != Some(&b'"') {
                let message = if hash.is_empty() { "expected object key, got" } else { "expected object key, got:" };
                return Err(self.unexpected(message));
            }
            let key = self.key()?;
            if self.next_token()? != Some(b':') {
                return Err(self.fail("expected ':' after object key"));
            }
            self.at += 1;
            let (value, size) = (self.value(depth)?, hash.len());
            hash.insert(self.vm, key, value)?;
            self.vm.check_memory()?;
            if hash.len() == size {
                self.duplicate_key(key, start)?;
            }
            match self.next_token()? {
                Some(b',') => {}
                Some(b'}') => {
                    self.at += 1;
                    break;
                }
                _ => return Err(self.unexpected("expected ',' or '}' after object value, got:")),
            }
        }
        Ok(hash.value())
    }

    #[cold]
    fn duplicate_key(&mut self, key: Value, object_start: usize) -> Result<()> {
        let vm = self.vm;
        let shown = vm.inspect(vm.to_s(key)?)?;
        match self.config.allow_duplicate_key {
            Some(false) => {
                self.at = object_start;
                Err(self.fail(&format!("duplicate key {shown}")))
            }
            None if vm.ivar(vm.classes.warning, "deprecated").is_truthy() => {
                let (line, column) = self.line_and_column(object_start);
                let advice = "This will raise an error in json 3.0 unless enabled via `allow_duplicate_key: true`";
                let fault = format!("detected duplicate key {shown} in JSON object");
                warn_deprecated(vm, &format!("{fault}. {advice} at line {line} column {column}"))
            }
            _ => Ok(()),
        }
    }
}

#[setup]
fn define_config(vm: &Vm) -> Result<()> {
    let class = vm.define_class("JSON::Ext::ParserConfig", vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Config::default()).value()));
    Ok(())
}

#[method(JSON::Ext::ParserConfig, "initialize", private)]
fn initialize(vm: &Vm, this: Gc<Config>, options: Value) -> Result<()> {
    vm.check_frozen(this)?;
    let config = Config::new(vm, options)?;
    *this.edit() = config;
    Ok(())
}

#[method(JSON::Ext::ParserConfig, "parse")]
fn parse_as_configured(vm: &Vm, this: Gc<Config>, ToStr(source): ToStr) -> Result {
    this.parse(vm, source)
}

#[primitive]
fn json_parse(vm: &Vm, ToStr(source): ToStr, options: Value) -> Result {
    Config::new(vm, options)?.parse(vm, source)
}
