//! Compiles Ruby 4.0 to bytecode, in one walk over Prism's tree.
//!
//! Each expression is compiled towards a destination: nowhere, a register, or the function's result. What has no
//! opcode becomes a call to one of the primitives in `vernacular-core`'s `language` module.
//!
//! ```
//! let program = vernacular_compiler::compile(b"def twice(n) = n + n", &Default::default())?;
//! assert_eq!(program.functions.len(), 2);
//! # Ok::<(), vernacular_compiler::SyntaxError>(())
//! ```

/// Picks the first arm whose cast accepts the node.
macro_rules! switch {
    ($node:expr, { $($cast:ident($binding:pat) => $arm:expr,)* _ => $otherwise:expr $(,)? }) => {
        $(if let Some($binding) = $node.$cast() { $arm } else)* { $otherwise }
    };
}

mod arguments;
mod assignment;
mod call;
mod collection;
mod compiler;
mod control;
mod defined;
mod definition;
mod exit;
mod expression;
mod function;
mod lines;
mod literal;
mod parameters;
mod parse;
mod pattern;
mod place;
mod unit;
mod variable;

use std::fmt;

use vernacular_bytecode::{Params, Program};

/// How to read a source.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Only for messages.
    pub path: String,
    /// The number of the first line; 1 if not given.
    pub line: Option<i32>,
    /// The encoding of an `eval` string or of `-e`. A magic comment overrides it.
    pub encoding: Option<String>,
    /// Whether string literals are frozen where no magic comment says.
    pub frozen_string_literal: Option<bool>,
    /// The source is part of the core library: `Primitive.name(...)` calls a primitive, `block_given?` cannot be
    /// redefined, and string literals are frozen.
    pub core: bool,
    /// What surrounds an `eval` string.
    pub eval: Option<EvalContext>,
    /// The source is the program's entry script, so its `#!` line counts.
    pub main_script: bool,
    /// The command line's switches.
    pub switches: Switches,
    /// For each line of a rewritten source, the line as written. Empty if no line moved.
    pub line_map: Vec<i32>,
}

/// The switches of `ruby` that change how the entry script is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    /// `-e`: the source came from the command line.
    pub inline: bool,
    /// `-n`: run it for each line of input.
    pub each_line: bool,
    /// `-p`: the same, and print the line afterwards.
    pub print: bool,
    /// `-l`: chomp each line.
    pub chomp: bool,
    /// `-a`: split each line into `$F`.
    pub split: bool,
    /// `-x`: skip what comes before the `#!` line.
    pub skip_preamble: bool,
}

/// The code around an `eval` string.
#[derive(Clone, Debug, Default)]
pub struct EvalContext {
    /// Each enclosing function's locals, innermost first. Entry `i` names register `i + 1`.
    pub scopes: Vec<Vec<Option<Vec<u8>>>>,
    /// The parameters of the outermost scope, if it is a method. Keywords take their names from that scope.
    pub method_params: Option<Params>,
}

/// Why a source cannot be compiled. It displays as CRuby's message.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    /// The class of exception that CRuby raises.
    pub class: ErrorClass,
    /// The line of the first fault.
    pub line: i32,
    /// The whole message, with its place and excerpt.
    pub message: String,
}

/// The exception that stands for a [`SyntaxError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    /// `SyntaxError`
    Syntax,
    /// `ArgumentError`, for a magic comment that names no usable encoding.
    Argument,
    /// `LoadError`, for an entry script with no Ruby in it, or a source that there is no memory for.
    Load,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Compiles a file, or with [`Options::eval`] a string. It needs little of the caller's stack.
pub fn compile(source: &[u8], options: &Options) -> Result<Program, SyntaxError> {
    stacker::grow(stack_for(source), || {
        parse::parse(source, options, |tree, header, lines| compiler::compile_tree(tree, header, lines, options))
    })
}

/// Whether a source is not valid, but more lines could make it so.
pub fn is_unfinished(source: &[u8], options: &Options) -> bool {
    stacker::grow(stack_for(source), || parse::is_unfinished(source, options))
}

/// The size of the stack that compiling maps. Prism recurses as deep as the source nests, and the caller may be a fiber.
/// Untouched pages cost nothing.
pub fn stack_for(source: &[u8]) -> usize {
    (512 << 10) + source.len().min(256 << 10) * 1024
}
