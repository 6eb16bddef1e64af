//! Exceptions as they are shown to people: `detailed_message`, `full_message`, and the report of an uncaught one.

use super::backtrace::Settings;
use crate::prelude::*;

const BOLD: &str = "\x1b[1m";
const UNDERLINED: &str = "\x1b[1;4m";
const PLAIN: &str = "\x1b[m";

/// How much of a stack overflow's backtrace is shown, from each end.
const OVERFLOW_HEAD: usize = 8;
const OVERFLOW_TAIL: usize = 4;

fn styled(highlight: bool, style: &str, text: &[u8]) -> Vec<u8> {
    if highlight && !text.is_empty() { [style.as_bytes(), text, PLAIN.as_bytes()].concat() } else { text.to_vec() }
}

fn highlight_option(vm: &Vm, keywords: Keywords) -> Result<Option<bool>> {
    match keywords.get(vm, "highlight")?.unwrap_or_default() {
        Value::NIL => Ok(None),
        flag @ (Value::TRUE | Value::FALSE) => Ok(Some(flag.is_truthy())),
        other => Err(vm.argument_error(format!("expected true or false as highlight: {}", vm.inspect(other)?))),
    }
}

#[method(Exception, "detailed_message")]
fn detailed_message(vm: &Vm, this: Value, keywords: Keywords) -> Result<Str> {
    let highlight = highlight_option(vm, keywords)?.unwrap_or(false);
    let message = vm.try_str(vm.call(this, "message", &[])?)?.filter(|message| !message.is_empty());
    let class = vm.class_name(this);
    let Some(message) = message else {
        let is_vague = vm.class_of(this).real() == vm.classes.runtime_error;
        return Ok(vm.string(styled(
            highlight,
            UNDERLINED,
            if is_vague { "unhandled exception" } else { &class }.as_bytes(),
        )));
    };
    let mut lines: Vec<Vec<u8>> = message.bytes().split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
    if !class.starts_with('#') {
        let suffix = if highlight { format!(" ({UNDERLINED}{class}{PLAIN}{BOLD})") } else { format!(" ({class})") };
        lines[0].extend(suffix.bytes());
        if lines.len() == 2 && lines[1].is_empty() {
            lines.pop();
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| styled(highlight, BOLD, line)).collect();
    Ok(vm.string_in(lines.join(&b'\n'), if class.is_ascii() { message.encoding() } else { Encoding::UTF_8 }))
}

#[method(Exception, "to_tty?", singleton)]
fn reports_to_terminal(vm: &Vm, _: Value) -> Result<bool> {
    let stream = vm.global("$stderr")?;
    let original = vm.classes.object.own_constant(vm.symbol("STDERR")).map(|constant| constant.value);
    Ok(Some(stream) == original && vm.try_call(stream, "tty?", &[])?.is_some_and(Value::is_truthy))
}

struct Report<'a> {
    vm: &'a Vm,
    highlight: bool,
    /// The outermost frame and the first cause come first.
    reversed: bool,
    /// The keywords for `detailed_message`.
    options: Hash,
    text: Vec<u8>,
}

impl Report<'_> {
    /// Where an exception that has no backtrace is said to be from.
    fn present_place(&self) -> Result<Str> {
        let vm = self.vm;
        match vm.backtrace_top(1).0.first() {
            Some(location) => {
                Ok(vm.string(format!("{}:{}:in '{}'", location.path(), location.line, location.base_label(vm))))
            }
            None => vm.to_s(vm.global("$0")?),
        }
    }

    fn headline(&mut self, exception: Value, place: Option<Value>) -> Result<()> {
        let vm = self.vm;
        self.text.extend(place.map_or_else(|| self.present_place(), |place| vm.to_s(place))?.bytes());
        self.text.extend(b": ");
        let mut message = None;
        if vm.responds_to(exception, "detailed_message", true)? {
            let options = [self.options.value()];
            message =
                vm.try_str(vm.call_with(exception, "detailed_message", Args::new(&options, true), Block::NONE)?)?;
        }
        match message.filter(|message| !message.is_empty()) {
            Some(message) => self.text.extend(message.bytes()),
            None => self.text.extend(styled(self.highlight, UNDERLINED, vm.class_name(exception).as_bytes())),
        }
        if !self.text.ends_with(b"\n") {
            self.text.push(b'\n');
        }
        Ok(())
    }

    fn callers(&mut self, exception: Value, lines: Array) {
        let (vm, count) = (self.vm, lines.len());
        let omitted = match vm.state::<Settings>().limit {
            Some(limit) if count > limit.saturating_add(2) => limit + 1..count,
            _ if vm.is_a(exception, vm.classes.system_stack_error) && count > OVERFLOW_HEAD + OVERFLOW_TAIL + 6 => {
                OVERFLOW_HEAD + 1..count - OVERFLOW_TAIL
            }
            _ => 0..0,
        };
        let width = (count.max(2) - 1).to_string().len();
        for step in 1..count {
            let index = if self.reversed { count - step } else { step };
            if step == omitted.start {
                self.text.extend(format!("\t ... {} levels...\n", omitted.len()).bytes());
            } else if let Some(line) = lines.at(index as i64).as_string().filter(|_| !omitted.contains(&step)) {
                let number = if self.reversed { format!("{index:width$}: ") } else { String::new() };
                self.text.extend([b"\t", number.as_bytes(), b"from ", line.bytes(), b"\n"].concat());
            }
        }
    }

    fn render(mut self, exception: Value) -> Result<Str> {
        let (vm, mut seen) = (self.vm, rustc_hash::FxHashSet::default());
        let causes = std::iter::successors(Some(exception), |&later| vm.ivar(later, "cause").non_nil());
        let chain = vm.array_from(causes.take_while(|&cause| seen.insert(cause)));
        self.options.insert(vm, vm.symbol("highlight"), self.highlight)?;
        if self.reversed {
            chain.edit().reverse();
            self.text = [&styled(self.highlight, BOLD, b"Traceback")[..], b" (most recent call last):\n"].concat();
        }
        for exception in chain.iter() {
            let lines = vm.call(exception, "backtrace", &[])?.as_array().unwrap_or_else(|| vm.array(&[]));
            if self.reversed {
                self.callers(exception, lines);
            }
            self.headline(exception, lines.at(0).non_nil())?;
            if !self.reversed {
                self.callers(exception, lines);
            }
        }
        let message = vm.ivar(exception, "message").as_string().map(Str::encoding);
        Ok(vm.string_in(
            self.text,
            message.filter(|it| it.is_ascii_compatible() && *it != Encoding::US_ASCII).unwrap_or(Encoding::UTF_8),
        ))
    }
}

#[method(Exception, "full_message")]
fn full_message(vm: &Vm, this: Value, keywords: Keywords) -> Result<Str> {
    let highlight = highlight_option(vm, keywords)?.map_or_else(|| reports_to_terminal(vm, this), Ok)?;
    let reversed = match keywords.get(vm, "order")?.and_then(Value::non_nil) {
        Some(order) if order == vm.symbol("bottom").value() => true,
        Some(order) if order != vm.symbol("top").value() => {
            return Err(vm.argument_error(format!("expected :top or :bottom as order: {}", vm.inspect(order)?)));
        }
        _ => false,
    };
    Report { vm, highlight, reversed, options: keywords.0.unwrap_or_else(|| vm.hash()), text: Vec::new() }.render(this)
}

/// What CRuby prints for an exception that nothing rescued. If the exception's own methods fail, it says less.
pub fn render_uncaught(vm: &Vm, exception: Value) -> Str {
    full_message(vm, exception, Keywords(None)).unwrap_or_else(|raised| {
        vm.take_unwind(raised);
        let backtrace = vm.ivar(exception, "backtrace_locations").downcast::<vernacular_vm::Backtrace>();
        let place = backtrace.and_then(|backtrace| Some(format!("{}: ", backtrace.0.first()?.to_str(vm))));
        vm.string(format!("{}{}\n", place.unwrap_or_default(), vm.class_name(exception)))
    })
}

/// Writes [`render_uncaught`] to `$stderr`, or to the process's own if that fails.
pub fn report_uncaught(vm: &Vm, exception: Value) {
    let text = render_uncaught(vm, exception);
    if let Err(raised) = vm.global("$stderr").and_then(|stream| vm.call(stream, "write", &[text.value()])) {
        vm.take_unwind(raised);
        _ = std::io::Write::write_all(&mut std::io::stderr(), text.bytes());
    }
}
