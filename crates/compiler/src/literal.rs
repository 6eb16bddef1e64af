//! Numbers, strings, symbols, regexps and ranges.

use ruby_prism::{
    ImaginaryNode, Integer, InterpolatedStringNode, InterpolatedSymbolNode, InterpolatedXStringNode, Node, NodeList,
    RangeNode, RationalNode, SourceFileNode, StringNode, SymbolNode, XStringNode,
};
use ruby_prism_sys::pm_regular_expression_flags as RegexpFlag;
use vernacular_bytecode::{CallKind, Literal, NameId, Op, Reg, Span, Text, TextEncoding};

use crate::{collection::LONGEST_RUN, compiler::Compiler, expression::sole_statement, unit::Dest};

/// A part of an interpolated literal.
enum Piece<'a> {
    Text(Text),
    Code(Node<'a>),
}

fn encoding(forced_utf8: bool, forced_binary: bool) -> TextEncoding {
    match (forced_utf8, forced_binary) {
        (true, _) => TextEncoding::Utf8,
        (_, true) => TextEncoding::Binary,
        _ => TextEncoding::Source,
    }
}

fn text_of(string: &StringNode) -> Text {
    let encoding = encoding(string.is_forced_utf8_encoding(), string.is_forced_binary_encoding());
    Text { bytes: string.unescaped().to_vec(), encoding }
}

/// The parts, with neighbouring text joined. The first is always text, which gives the result its encoding.
fn pieces<'a>(parts: &NodeList<'a>) -> Vec<Piece<'a>> {
    fn add<'a>(pieces: &mut Vec<Piece<'a>>, parts: &NodeList<'a>) {
        for part in parts {
            switch!(part, {
                as_string_node(string) => match (pieces.last_mut(), text_of(&string)) {
                    (Some(Piece::Text(last)), text) if last.encoding == text.encoding || text.bytes.is_ascii() => {
                        last.bytes.extend(text.bytes);
                    }
                    (Some(Piece::Text(last)), text) if last.bytes.is_ascii() => {
                        last.bytes.extend(text.bytes);
                        last.encoding = text.encoding;
                    }
                    (_, text) => pieces.push(Piece::Text(text)),
                },
                as_interpolated_string_node(inner) => add(pieces, &inner.parts()),
                _ => pieces.push(Piece::Code(part)),
            })
        }
    }
    let mut pieces = vec![Piece::Text(Text { bytes: Vec::new(), encoding: TextEncoding::Source })];
    add(&mut pieces, parts);
    pieces
}

impl<'a> Compiler<'a> {
    /// Runs `make` the first time only.
    pub fn once(&mut self, dest: Dest, make: impl FnOnce(&mut Self, Dest)) {
        let (dst, slot, done) = (self.scratch(dest), self.unit.code.once_slot(), self.label());
        self.emit(Op::LoadOnce { dst, slot, done });
        self.with_temporaries(|this| make(this, Dest::Into(dst)));
        self.emit(Op::StoreOnce { slot, src: dst });
        self.bind(done);
        self.deliver(dst, dest);
    }

    pub fn integer(&mut self, integer: &Integer, dest: Dest) {
        let (negative, digits) = integer.to_u32_digits();
        let small = if let [digit] = *digits { i32::try_from(digit).ok() } else { None };
        match small {
            Some(value) => self.int(if negative { -value } else { value }, dest),
            None => self.literal(Literal::Integer { negative, digits: digits.to_vec() }, dest),
        }
    }

    pub fn rational(&mut self, rational: &RationalNode<'a>, dest: Dest) {
        self.once(dest, |this, dest| {
            let terms = [rational.numerator(), rational.denominator()];
            let terms = terms.map(|term| this.fresh(|this, dest| this.integer(&term, dest)));
            this.primitive("rational_literal", &terms, dest);
        });
    }

    pub fn imaginary(&mut self, imaginary: &ImaginaryNode<'a>, dest: Dest) {
        self.once(dest, |this, dest| {
            let factor = this.push(&imaginary.numeric());
            this.primitive("imaginary_literal", &[factor], dest);
        });
    }

    pub fn range(&mut self, range: &RangeNode<'a>, dest: Dest) {
        let make = |this: &mut Self, dest| {
            let [low, high] =
                [range.left(), range.right()].map(|end| this.fresh(|this, dest| this.optional(end, dest)));
            this.produce(dest, |dst| Op::NewRange { dst, low, high, exclusive: range.is_exclude_end() });
        };
        let is_fixed = |end| matches!(end, None | Some(Node::IntegerNode { .. } | Node::NilNode { .. }));
        if is_fixed(range.left()) && is_fixed(range.right()) { self.once(dest, make) } else { make(self, dest) }
    }

    pub fn symbol_name(&mut self, symbol: &SymbolNode) -> NameId {
        let encoding = encoding(symbol.is_forced_utf8_encoding(), symbol.is_forced_binary_encoding());
        self.program.name(symbol.unescaped(), encoding)
    }

    pub fn string(&mut self, string: &StringNode, dest: Dest) {
        self.text(text_of(string), string.is_frozen(), string.is_mutable(), dest);
    }

    /// Compiles an expression, sparing a string literal its copy.
    pub fn compile_frozen(&mut self, node: &Node<'a>, dest: Dest) {
        match node.as_string_node() {
            Some(string) => self.literal(Literal::String(text_of(&string)), dest),
            None => self.compile(node, dest),
        }
    }

    pub fn ascii_string(&mut self, text: &str, dest: Dest) {
        self.literal(Literal::String(Text { bytes: text.into(), encoding: TextEncoding::UsAscii }), dest);
    }

    fn text(&mut self, text: Text, frozen: bool, mutable: bool, dest: Dest) {
        if frozen || dest == Dest::Discard {
            return self.literal(Literal::String(text), dest);
        }
        let literal = self.unit.code.literal(Literal::String(text));
        self.produce(dest, |dst| Op::NewString { dst, literal, chilled: !mutable });
    }

    pub fn interpolated_string(&mut self, string: &InterpolatedStringNode<'a>, dest: Dest) {
        match <[Piece; 1]>::try_from(pieces(&string.parts())) {
            Ok([Piece::Text(text)]) => self.text(text, string.is_frozen(), string.is_mutable(), dest),
            Ok(only) => self.interpolate(only.into(), dest),
            Err(pieces) => self.interpolate(pieces, dest),
        }
    }

    fn interpolate(&mut self, pieces: Vec<Piece<'a>>, dest: Dest) {
        let parts = self.strings_of(pieces, dest);
        self.produce(dest, |dst| Op::Interpolate { dst, parts });
    }

    /// Puts the pieces' strings in a span of registers.
    fn strings_of(&mut self, pieces: Vec<Piece<'a>>, dest: Dest) -> Span {
        let first = self.first_of_span(dest);
        let mark = self.unit.code.mark();
        // Runs grow with the literal, so that the text so far is copied a bounded number of times.
        let longest_run = LONGEST_RUN.max(pieces.len() / 64).min(1 << 14);
        for (index, piece) in pieces.into_iter().enumerate() {
            let parts = self.unit.code.span_from(first);
            if parts.count as usize == longest_run {
                self.emit(Op::Interpolate { dst: first, parts });
                self.unit.code.release(mark);
            }
            let dst = if index == 0 { first } else { self.temporary() };
            match piece {
                Piece::Text(text) => self.literal(Literal::String(text), Dest::Into(dst)),
                Piece::Code(code) => {
                    let embedded = code.as_embedded_statements_node().and_then(|embedded| embedded.statements());
                    let sole = embedded.as_ref().and_then(sole_statement);
                    let src = sole.and_then(|sole| self.register_of(&sole)).unwrap_or_else(|| {
                        self.compile(&code, Dest::Into(dst));
                        dst
                    });
                    self.descend(&code, |this| this.emit(Op::ToString { dst, src }));
                }
            }
        }
        self.unit.code.span_from(first)
    }

    fn fresh_interpolation(&mut self, parts: &NodeList<'a>) -> Reg {
        self.fresh(|this, dest| this.interpolate(pieces(parts), dest))
    }

    pub fn interpolated_symbol(&mut self, symbol: &InterpolatedSymbolNode<'a>, dest: Dest) {
        let text = self.fresh_interpolation(&symbol.parts());
        self.primitive("symbol_literal", &[text], dest);
    }

    pub fn command(&mut self, command: &XStringNode<'a>, dest: Dest) {
        let encoding = encoding(command.is_forced_utf8_encoding(), command.is_forced_binary_encoding());
        let text = Literal::String(Text { bytes: command.unescaped().to_vec(), encoding });
        let text = self.fresh(|this, dest| this.literal(text, dest));
        self.invoke(CallKind::Private, b"`", &[Reg::SELF, text], dest);
    }

    pub fn interpolated_command(&mut self, command: &InterpolatedXStringNode<'a>, dest: Dest) {
        let text = self.fresh_interpolation(&command.parts());
        self.invoke(CallKind::Private, b"`", &[Reg::SELF, text], dest);
    }

    pub fn regexp(&mut self, source: &[u8], flags: u16, dest: Dest) {
        self.once(dest, |this, dest| {
            let source = Literal::String(Text { bytes: source.to_vec(), encoding: TextEncoding::Source });
            let source = this.fresh(|this, dest| this.literal(source, dest));
            this.make_regexp(source, flags, dest);
        });
    }

    pub fn interpolated_regexp(&mut self, parts: &NodeList<'a>, flags: u16, dest: Dest) {
        let make = |this: &mut Self, dest| {
            // The pieces stay apart, since each one's escapes are in its own encoding.
            let source = this.fresh(|this, dest| {
                let items = this.strings_of(pieces(parts), dest);
                this.produce(dest, |dst| Op::NewArray { dst, items });
            });
            this.make_regexp(source, flags, dest);
        };
        let is_once = flags & RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ONCE as u16 != 0;
        if is_once { self.once(dest, make) } else { make(self, dest) }
    }

    /// Passes the options as `Regexp#options` numbers them, and the name of the encoding that a letter asks for.
    fn make_regexp(&mut self, source: Reg, flags: u16, dest: Dest) {
        let letters = [
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_IGNORE_CASE, 1, None),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EXTENDED, 2, None),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_MULTI_LINE, 4, None),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_UTF_8, 16, Some("UTF-8")),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EUC_JP, 16, Some("EUC-JP")),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_WINDOWS_31J, 16, Some("Windows-31J")),
            (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ASCII_8BIT, 32, Some("ASCII-8BIT")),
        ];
        let given = letters.into_iter().filter(|&(flag, ..)| flags & flag as u16 != 0);
        let (options, encoding) =
            given.fold((0, None), |(all, named), (_, option, name)| (all | option, name.or(named)));
        let options = self.fresh_int(options);
        let encoding = self.fresh(|this, dest| match encoding {
            Some(name) => this.ascii_string(name, dest),
            None => this.nil(dest),
        });
        self.primitive("regexp_literal", &[source, options, encoding], dest);
    }

    /// A regexp as a condition, which is matched against `$_`.
    pub fn match_last_line(&mut self, dest: Dest, regexp: impl FnOnce(&mut Self, Dest)) {
        self.note_specials();
        let operands = [self.fresh(regexp), self.fresh_global("$_")];
        self.send("=~", &operands, dest);
    }

    pub fn fresh_global(&mut self, name: &str) -> Reg {
        let name = self.name(name);
        self.fresh(|this, dest| this.produce(dest, |dst| Op::GetGlobal { dst, name }))
    }

    pub fn source_file(&mut self, file: &SourceFileNode, dest: Dest) {
        let frozen = self.fresh(|this, dest| this.boolean(file.is_frozen(), dest));
        self.primitive("source_file", &[frozen], dest);
    }

    pub fn source_encoding(&mut self, dest: Dest) {
        self.once(dest, |this, dest| this.primitive("source_encoding", &[Reg::SELF], dest));
    }
}
