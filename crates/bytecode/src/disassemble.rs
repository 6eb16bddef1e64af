//! A program as text. The text holds no addresses or table positions, so it changes only when the code does.
//!
//! ```text
//! function 1: method twice(n), line 1, 3 registers
//!   locals: n
//!     0  Binary       +, r2, n, n                 ; line 1
//!     1  Return       r2
//! ```

use std::fmt::Write;

use crate::{
    BlockArg, CallInfo, CallKind, Function, FunctionId, Image, Invalid, Keywords, Literal, NameId, Op, Operand, Outer,
    Reg, Span, TextEncoding,
};

impl Image {
    /// Every function as text.
    pub fn disassemble(&self) -> Result<String, Invalid> {
        let ids = (0..self.function_count() as u32).map(FunctionId);
        Ok(ids.map(|id| self.disassemble_function(id)).collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    /// One function as text.
    pub fn disassemble_function(&self, id: FunctionId) -> Result<String, Invalid> {
        let function = self.function(id)?;
        Listing { image: self, function: &function }.text(id)
    }
}

type Printed = Result<String, Invalid>;

struct Listing<'a> {
    image: &'a Image,
    function: &'a Function,
}

impl Listing<'_> {
    fn text(&self, id: FunctionId) -> Printed {
        let function = self.function;
        let mut lines = vec![self.heading(id)?];
        if !function.locals.is_empty() {
            lines.push(format!("  locals: {}", list((1..=function.locals.len()).map(|index| self.register(index)))?));
        }
        for (pc, op) in function.ops.iter().enumerate() {
            let mut text = format!("{pc:5}  {:12} {}", op.name(), self.operands(op)?);
            if pc == 0 || function.lines[pc - 1] != function.lines[pc] {
                text = format!("{text:47} ; line {}", function.lines[pc]);
            }
            lines.push(text.trim_end().to_owned());
        }
        for handler in &function.handlers {
            let kind = if handler.ensures { "ensure" } else { "rescue" };
            let caught = self.register(handler.caught.index())?;
            lines
                .push(format!("  {kind} {}...{} -> {}, in {caught}", handler.start.0, handler.end.0, handler.target.0));
        }
        Ok(lines.join("\n") + "\n")
    }

    fn heading(&self, id: FunctionId) -> Printed {
        let Function { kind, name, line, registers, reads_specials, .. } = self.function;
        let kind = format!("{kind:?}").to_lowercase();
        let name = name.map_or(Ok(String::new()), |name| Ok::<_, Invalid>(format!(" {}", self.name(name)?)))?;
        let specials = if *reads_specials { ", reads specials" } else { "" };
        Ok(format!("function {}: {kind}{name}{}, line {line}, {registers} registers{specials}", id.0, self.params()?))
    }

    fn params(&self) -> Printed {
        let params = &self.function.params;
        let run = |count: u16, marks| std::iter::repeat_n(marks, count as usize);
        let marks = (run(params.required, ("", "")).chain(run(params.optional, ("", " = ?"))))
            .chain(run(params.rest as u16, ("*", "")).chain(run(params.post, ("", ""))))
            .chain(params.keywords.iter().map(|keyword| ("", if keyword.required { ":" } else { ": ?" })))
            .chain(run(params.keyword_rest as u16, ("**", "")).chain(run(params.block as u16, ("&", ""))));
        let written = marks.enumerate().map(|(index, (before, after))| {
            Ok(format!("{before}{}{after}", self.register(index + 1)?.trim_start_matches(before)))
        });
        let text = list(written.chain(params.refuses_keywords.then(|| Ok("**nil".to_owned()))))?;
        let spreads = if params.spreads { " spreading" } else { "" };
        Ok(if text.is_empty() { text } else { format!("({text}){spreads}") })
    }

    fn operands(&self, op: &Op) -> Printed {
        let mut operands = Vec::new();
        op.each_operand(|operand| operands.push(self.operand(operand)));
        list(operands.into_iter())
    }

    fn operand(&self, operand: Operand) -> Printed {
        Ok(match operand {
            Operand::Read(reg) | Operand::Write(reg) | Operand::Update(reg) => self.register(reg.index())?,
            Operand::Reads(span) | Operand::Writes(span) => self.span(span)?,
            Operand::Outer(local) => self.outer(local)?,
            Operand::Label(label) => format!("-> {}", label.0),
            Operand::Name(name) => self.name(name)?,
            Operand::Literal(literal) => self.literal(&self.function.literals[literal.index()])?,
            Operand::Call(call) => self.call(&self.function.calls[call.index()])?,
            Operand::Child(child) => format!("function {}", self.function.children[child.index()].0),
            Operand::Once(slot) => format!("slot {}", slot.0),
            Operand::Int(value) => value.to_string(),
            Operand::Count(count) => count.to_string(),
            Operand::Flag(flag) => flag.to_string(),
            Operand::Operator(operator) => operator.text().to_owned(),
            Operand::Singleton(value) => format!("{value:?}"),
        })
    }

    fn name(&self, name: NameId) -> Printed {
        Ok(escape(self.image.name(name)?.0))
    }

    fn register(&self, index: usize) -> Printed {
        if index == Reg::SELF.index() {
            return Ok("self".to_owned());
        }
        self.function.locals.get(index - 1).copied().flatten().map_or(Ok(format!("r{index}")), |name| self.name(name))
    }

    fn span(&self, span: Span) -> Printed {
        Ok(format!("[{}]", list(span.indices().map(|index| self.register(index)))?))
    }

    fn outer(&self, Outer { depth, reg }: Outer) -> Printed {
        if depth == 0 { self.register(reg.index()) } else { Ok(format!("r{}^{depth}", reg.0)) }
    }

    fn literal(&self, literal: &Literal) -> Printed {
        Ok(match literal {
            Literal::Integer { negative, digits } => {
                let hex: String = digits.iter().rev().map(|digit| format!("{digit:08x}")).collect();
                format!("{}0x{:0>1}", if *negative { "-" } else { "" }, hex.trim_start_matches('0'))
            }
            Literal::Float(value) => format!("{value:?}"),
            Literal::Symbol(name) => format!(":{}", self.name(*name)?),
            Literal::String(text) if text.encoding == TextEncoding::Source => format!("\"{}\"", escape(&text.bytes)),
            Literal::String(text) => format!("\"{}\" in {:?}", escape(&text.bytes), text.encoding),
        })
    }

    fn call(&self, call: &CallInfo) -> Printed {
        let mut words = vec![match call.kind {
            CallKind::Public | CallKind::BlockParam => format!(".{}", self.name(call.name)?),
            CallKind::Private => format!("{}()", self.name(call.name)?),
            CallKind::Variable => self.name(call.name)?,
            CallKind::Primitive => format!("Primitive.{}", self.name(call.name)?),
            CallKind::Super => "super()".to_owned(),
            CallKind::ImplicitSuper => "super".to_owned(),
            CallKind::Yield => "yield".to_owned(),
        }];
        words.extend(call.splat.then(|| "*".to_owned()));
        match &call.keywords {
            Keywords::None => {}
            Keywords::Named(names) => words.push(list(names.iter().map(|name| Ok(self.name(*name)? + ":")))?),
            Keywords::Splat => words.push("**".to_owned()),
        }
        match call.block {
            BlockArg::None => {}
            BlockArg::Literal(child) => words.push(format!("{{ {} }}", self.operand(Operand::Child(child))?)),
            BlockArg::Value => words.push("&".to_owned()),
            BlockArg::Param(local) if local.depth == 0 => words.push(format!("&r{}", local.reg.0)),
            BlockArg::Param(local) => words.push(format!("&{}", self.outer(local)?)),
            BlockArg::Inherited => words.push("&inherited".to_owned()),
        }
        Ok(words.join(" "))
    }
}

fn list(items: impl Iterator<Item = Printed>) -> Printed {
    Ok(items.collect::<Result<Vec<_>, _>>()?.join(", "))
}

/// Keeps printable UTF-8, and escapes the rest.
fn escape(bytes: &[u8]) -> String {
    bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
        let _ = write!(text, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii());
        text
    })
}
