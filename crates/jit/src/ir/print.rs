//! A graph as text. It shows no addresses, so it is the same on every run.

use std::fmt::{Display, Formatter, Result};

use rustc_hash::FxHashMap;

use super::{Cfg, Graph, Id, Op, Rep, Terminator, Type};

struct Names<'a>(&'a Graph, FxHashMap<Id, usize>);

impl Names<'_> {
    fn of(&mut self, id: Id) -> String {
        match (self.0[id].op, self.0[id].rep) {
            (Op::Const(bits), Rep::Float) => format!("{:?}", f64::from_bits(bits)),
            (Op::Const(bits), Rep::Cond) => (bits == 1).to_string(),
            (Op::Const(bits), _) if i32::try_from(bits as i64).is_ok() => (bits as i64).to_string(),
            (Op::Const(_), _) => "const".into(),
            (Op::Address(area, offset), _) => format!("{area:?}+{offset}"),
            (Op::Param(index), _) => format!("p{index}"),
            _ => {
                let next = self.1.len();
                format!("v{}", self.1.entry(id).or_insert(next))
            }
        }
    }

    fn list(&mut self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.of(id)).collect::<Vec<_>>().join(", ")
    }
}

fn describe(op: Op) -> String {
    match op {
        Op::Load(field) => format!("Load+{}", field.offset),
        Op::Store(field) => format!("Store+{}", field.offset),
        Op::Initialize(field) => format!("Initialize+{}", field.offset),
        Op::HasType(ty) => format!("HasType({ty})"),
        Op::Math(name, _) | Op::Call(name, _) => format!("Call({name})"),
        Op::Allocate(size, _) => format!("Allocate({size})"),
        Op::Guard(_) => "Guard".into(),
        Op::Poll { .. } => "Poll".into(),
        other => format!("{other:?}"),
    }
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (order, mut names) = (Cfg::of(self).order, Names(self, FxHashMap::default()));
        let labels: FxHashMap<_, _> =
            order.iter().enumerate().map(|(index, &block)| (block, format!("b{index}"))).collect();
        for &block in &order {
            writeln!(
                out,
                "{}({}):{}",
                labels[&block],
                names.list(&self[block].phis),
                if self[block].is_cold { " cold" } else { "" }
            )?;
            for &id in &self[block].nodes {
                let node = &self[id];
                let result = match node.rep {
                    Rep::Nothing => String::new(),
                    _ if [Type::NONE, Type::ANY].contains(&node.ty) => format!("{} = ", names.of(id)),
                    _ => format!("{}: {} = ", names.of(id), node.ty),
                };
                writeln!(out, "  {}", format!("{result}{} {}", describe(node.op), names.list(&node.args)).trim_end())?;
            }
            match &self[block].end {
                Terminator::Jump(target, args) => writeln!(out, "  Jump {}({})", labels[target], names.list(args))?,
                Terminator::Branch(cond, yes, no) => {
                    writeln!(out, "  Branch {}, {}, {}", names.of(*cond), labels[yes], labels[no])?
                }
                Terminator::Return(value) => writeln!(out, "  Return {}", names.of(*value))?,
                Terminator::Leave(_) => writeln!(out, "  Leave")?,
                Terminator::Unreachable => writeln!(out, "  Unreachable")?,
            }
        }
        Ok(())
    }
}
