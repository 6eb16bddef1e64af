//! Reading YAML, and telling a handler of each event.

use std::mem::MaybeUninit;

use unsafe_libyaml::*;
use vernacular_core::{encoding, prelude::*};

use super::c_bytes;

fn number(value: impl TryInto<i32>) -> Value {
    Value::fixnum(value.try_into().unwrap_or(i32::MAX).into())
}

/// The library's parser, which points into itself and into the text.
struct Reader {
    parser: Box<MaybeUninit<yaml_parser_t>>,
    _text: Vec<u8>,
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: `new` initialised it.
        unsafe { yaml_parser_delete(self.parser.as_mut_ptr()) }
    }
}

impl Reader {
    fn new(text: Vec<u8>) -> Reader {
        let mut parser = Box::new_uninit();
        // SAFETY: neither the box's contents nor the vector's move. Initialising cannot fail, as allocation aborts.
        unsafe {
            let _ = yaml_parser_initialize(parser.as_mut_ptr());
            yaml_parser_set_input_string(parser.as_mut_ptr(), text.as_ptr(), text.len() as _);
        }
        Reader { parser, _text: text }
    }

    /// Where the next event starts and ends, the handler's method for it, and that method's arguments.
    fn next(&mut self, vm: &Vm, path: Value) -> Result<([yaml_mark_t; 2], &'static str, Array)> {
        let (parser, mut event) = (self.parser.as_mut_ptr(), MaybeUninit::uninit());
        // SAFETY: the event is read only after a parse that succeeds, and before it is deleted. The parser's messages
        // are static.
        unsafe {
            if yaml_parser_parse(parser, event.as_mut_ptr()).fail {
                let parser = &*parser;
                let [problem, context] = [parser.problem, parser.context].map(|it| c_bytes(it).map(|it| vm.string(it)));
                let (line, column) = (number(parser.context_mark.line + 1), number(parser.context_mark.column + 1));
                let details = [path, line, column, number(parser.problem_offset), problem.into(), context.into()];
                return Err(vm.raise(vm.call(vm.constant_at("Psych::SyntaxError")?, "new", &details)?));
            }
            let event = event.assume_init_mut();
            let (marks, (name, args)) = ([event.start_mark, event.end_mark], describe(vm, event));
            yaml_event_delete(event);
            Ok((marks, name, args))
        }
    }
}

/// # Safety
/// The event is as the parser made it.
unsafe fn describe(vm: &Vm, event: &yaml_event_t) -> (&'static str, Array) {
    let text = |bytes: &[u8]| {
        let string = vm.string(bytes);
        encoding::default_internal(vm).and_then(|to| encoding::try_transcode(vm, string, to)).unwrap_or(string).value()
    };
    let call = |name, args: &[Value]| (name, vm.array(args));
    // SAFETY: the event's type says which part of the union it uses, and it owns what it points to.
    unsafe {
        let optional = |pointer: *mut u8| c_bytes(pointer).map_or(Value::NIL, text);
        match event.type_ {
            YAML_STREAM_START_EVENT => call("start_stream", &[number(event.data.stream_start.encoding as u32)]),
            YAML_DOCUMENT_START_EVENT => {
                let start = event.data.document_start;
                let version = start.version_directive.as_ref().into_iter().flat_map(|it| [it.major, it.minor]);
                let (tags, mut tag) = (vm.array(&[]), start.tag_directives.start);
                while tag != start.tag_directives.end {
                    tags.push(vm.array(&[optional((*tag).handle), optional((*tag).prefix)]));
                    tag = tag.add(1);
                }
                call(
                    "start_document",
                    &[vm.array_from(version.map(number)).value(), tags.value(), start.implicit.into()],
                )
            }
            YAML_DOCUMENT_END_EVENT => call("end_document", &[event.data.document_end.implicit.into()]),
            YAML_ALIAS_EVENT => call("alias", &[optional(event.data.alias.anchor)]),
            YAML_SCALAR_EVENT => {
                let it = event.data.scalar;
                let value = text(std::slice::from_raw_parts(it.value, it.length as usize));
                let (plain, quoted) = (it.plain_implicit.into(), it.quoted_implicit.into());
                call("scalar", &[value, optional(it.anchor), optional(it.tag), plain, quoted, number(it.style as u32)])
            }
            YAML_SEQUENCE_START_EVENT => {
                let it = event.data.sequence_start;
                call(
                    "start_sequence",
                    &[optional(it.anchor), optional(it.tag), it.implicit.into(), number(it.style as u32)],
                )
            }
            YAML_MAPPING_START_EVENT => {
                let it = event.data.mapping_start;
                call(
                    "start_mapping",
                    &[optional(it.anchor), optional(it.tag), it.implicit.into(), number(it.style as u32)],
                )
            }
            YAML_SEQUENCE_END_EVENT => call("end_sequence", &[]),
            YAML_MAPPING_END_EVENT => call("end_mapping", &[]),
            _ => call("end_stream", &[]),
        }
    }
}

/// Parses UTF-8 text. `mark` is kept up to date with the index, line and column that have been reached.
#[primitive]
fn psych_parse(vm: &Vm, handler: Value, source: Str, path: Value, mark: Array) -> Result<()> {
    let mut reader = Reader::new(source.bytes().strip_prefix("\u{feff}".as_bytes()).unwrap_or(source.bytes()).to_vec());
    loop {
        let ([start, end], name, args) = reader.next(vm, path)?;
        mark.splice(0..mark.len(), &[end.index, end.line, end.column].map(number));
        vm.call(handler, "event_location", &[start.line, start.column, end.line, end.column].map(number))?;
        vm.call(handler, name, args.as_slice())?;
        if name == "end_stream" {
            return Ok(());
        }
    }
}
