//! Runs Prism. Its Rust binding leaves out the source's encoding, warnings' levels and CRuby's layout of errors, so
//! this module asks the C library for those.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};

use ruby_prism::{CommandLineFlag, Node, ParseOptions, ParseResult, ProgramNode, Scope, ScopeForwardingFlag, Version};
use ruby_prism_sys::{
    pm_diagnostic_next, pm_diagnostic_warning_level, pm_error_level_t, pm_parser_t, pm_parser_warnings_first,
    pm_warning_level_t,
};
use vernacular_bytecode::{Header, Warning};

use crate::{ErrorClass, Options, SyntaxError, lines::Lines};

const PLAIN_FORMAT: c_int = 1;

/// Laying out errors takes time in proportion to their number and to their lines, so past this only the first is told.
const MOST_ERRORS_SHOWN: usize = 200;

unsafe extern "C" {
    fn pm_parser_encoding_name(parser: *const pm_parser_t) -> *const c_char;
    fn pm_parser_continuable(parser: *const pm_parser_t) -> bool;
    fn pm_errors_format(parser: *const pm_parser_t, buffer: *mut c_void, format: c_int) -> pm_error_level_t;
    fn pm_buffer_new() -> *mut c_void;
    fn pm_buffer_value(buffer: *const c_void) -> *const u8;
    fn pm_buffer_length(buffer: *const c_void) -> usize;
    fn pm_buffer_free(buffer: *mut c_void);
}

/// Parses a source, and lends its tree to `then` if it is valid.
pub(crate) fn parse<T>(
    source: &[u8],
    options: &Options,
    then: impl for<'a> FnOnce(&ProgramNode<'a>, Header, &'a [u32]) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    if i32::try_from(source.len()).is_err() {
        let message = format!("{}: the source is larger than 2 GB", options.path);
        return Err(SyntaxError { class: ErrorClass::Syntax, line: 1, message });
    }
    let prism_options = prism_options(options);
    let parsed = vernacular_prism::parse(source, &prism_options).map_err(|error| SyntaxError {
        class: ErrorClass::Load,
        line: 1,
        message: format!("{}: {error}", options.path),
    })?;
    let root = parsed.node();
    let (Node::ProgramNode { parser, .. }, Some(tree)) = (&root, root.as_program_node()) else {
        unreachable!("Prism's root is a program")
    };
    let mut report = Report { parsed: &parsed, parser: *parser, lines: Lines::new(parsed.line_offsets(), options) };
    report.check(&options.path)?;
    let header = Header { encoding: report.encoding(), data_length: data_length(&parsed), warnings: report.warnings() };
    then(&tree, header, parsed.line_offsets())
}

pub(crate) fn is_unfinished(source: &[u8], options: &Options) -> bool {
    let prism_options = prism_options(options);
    let parsed = ruby_prism::parse_with_options(source, &prism_options);
    // SAFETY: the parser belongs to `parsed`, which is alive.
    matches!(parsed.node(), Node::ProgramNode { parser, .. } if unsafe { pm_parser_continuable(parser) })
        && parsed.errors().next().is_some()
}

fn prism_options(options: &Options) -> ParseOptions {
    let switches = options.switches;
    let flags = [
        (switches.inline, CommandLineFlag::E),
        (switches.each_line, CommandLineFlag::N),
        (switches.print, CommandLineFlag::P),
        (switches.chomp, CommandLineFlag::L),
        (switches.split, CommandLineFlag::A),
        (switches.skip_preamble, CommandLineFlag::X),
    ];
    let mut prism = ruby_prism::Options::default()
        .version(Version::CRuby4_0)
        .filepath(&options.path.replace('\0', "\\0"))
        .line(options.line.unwrap_or(1))
        .main_script(options.main_script)
        .frozen_string_literal(if options.core { Some(true) } else { options.frozen_string_literal })
        .command_line(flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect());
    if let Some(encoding) = options.encoding.as_ref().filter(|name| !name.contains('\0')) {
        prism = prism.encoding(encoding);
    }
    if let Some(eval) = &options.eval {
        // The last scope is the string's own.
        prism = prism.scopes(eval.scopes.iter().rev().map(|locals| scope(locals)).chain([Scope::default()]).collect());
    }
    prism.build()
}

fn scope(locals: &[Option<Vec<u8>>]) -> Scope {
    let anonymous = [
        ("*", ScopeForwardingFlag::Positionals),
        ("**", ScopeForwardingFlag::Keywords),
        ("&", ScopeForwardingFlag::Block),
    ];
    let names: Vec<Vec<u8>> = locals.iter().flatten().cloned().collect();
    let declared = anonymous.into_iter().filter(|(mark, _)| names.iter().any(|name| name == mark.as_bytes()));
    let mut forwarding: Vec<_> = declared.map(|(_, flag)| flag).collect();
    if forwarding.len() == 3 {
        forwarding.push(ScopeForwardingFlag::All);
    }
    Scope::default().locals(names).forwarding(forwarding)
}

fn data_length(parsed: &ParseResult) -> Option<u64> {
    let location = parsed.data_loc()?;
    let marker_and_data = location.as_slice();
    Some(marker_and_data.splitn(2, |&byte| byte == b'\n').nth(1).map_or(0, |data| data.len() as u64))
}

/// What the parser has to say. `parser` belongs to `parsed`, and lives as long.
struct Report<'a> {
    parsed: &'a ParseResult<'a>,
    parser: *const pm_parser_t,
    lines: Lines<'a>,
}

impl Report<'_> {
    fn check(&mut self, path: &str) -> Result<(), SyntaxError> {
        let Some(first) = self.parsed.errors().next() else { return Ok(()) };
        let line = self.lines.at(first.location().start());
        if self.parsed.errors().nth(MOST_ERRORS_SHOWN).is_some() {
            let message = format!("{path}:{line}: syntax errors found\n{}", String::from_utf8_lossy(first.message()));
            return Err(SyntaxError { class: ErrorClass::Syntax, line, message });
        }
        // SAFETY: the parser is alive and has an error, as the formatter requires. Every message has text, so the
        // buffer's pointer is not null, and the text is copied before the buffer is freed.
        let (level, message) = unsafe {
            let buffer = pm_buffer_new();
            let level = pm_errors_format(self.parser, buffer, PLAIN_FORMAT);
            let text = std::slice::from_raw_parts(pm_buffer_value(buffer), pm_buffer_length(buffer));
            let message = String::from_utf8_lossy(text).into_owned();
            pm_buffer_free(buffer);
            (level, message)
        };
        let class = match level {
            pm_error_level_t::PM_ERROR_LEVEL_ARGUMENT => ErrorClass::Argument,
            pm_error_level_t::PM_ERROR_LEVEL_LOAD => ErrorClass::Load,
            _ => ErrorClass::Syntax,
        };
        Err(SyntaxError { class, line, message })
    }

    fn encoding(&self) -> String {
        // SAFETY: the parser is alive, and its encoding's name is a static C string.
        unsafe { CStr::from_ptr(pm_parser_encoding_name(self.parser)) }.to_string_lossy().into_owned()
    }

    fn warnings(&mut self) -> Vec<Warning> {
        // SAFETY: the parser is alive.
        let mut raw = unsafe { pm_parser_warnings_first(self.parser) };
        let warnings = self.parsed.warnings().map(|warning| {
            // SAFETY: `raw` walks the same list as the iterator, so it points at this warning.
            let (level, next) = unsafe { (pm_diagnostic_warning_level(raw), pm_diagnostic_next(raw)) };
            raw = next;
            Warning {
                line: self.lines.at(warning.location().start()),
                message: String::from_utf8_lossy(warning.message()).into_owned(),
                verbose: matches!(level, pm_warning_level_t::PM_WARNING_LEVEL_VERBOSE),
            }
        });
        warnings.collect()
    }
}
