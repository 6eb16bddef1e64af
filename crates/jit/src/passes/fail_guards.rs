//! Makes every guard and poll fail on one of its visits, whatever its condition, to test its exit and snapshot. It
//! runs last, so that those are the ones that the other passes leave.

use crate::ir::{Cfg, Comparison, Field, Graph, Id, IntOp, Node, Op, Region, Rep, Type};

/// When a unit's guards fail.
#[derive(Clone, Copy)]
pub struct Stress {
    /// The address of a word for each exit, which counts the visits to its guard.
    pub visits: usize,
    /// The visit that fails, counting from 1.
    pub failing: u64,
}

pub fn run(graph: &mut Graph, stress: Stress) {
    for block in Cfg::of(graph).order {
        for id in std::mem::take(&mut graph[block].nodes) {
            if let Some(exit) = graph[id].op.exit() {
                let count = Field { offset: 8 * exit.number, bytes: 8, region: Region::OUTGOING };
                let [visits, one, failing] = [stress.visits as u64, 1, stress.failing].map(|bits| graph.word(bits));
                let (never, guarded) = (graph.cond(false), graph[id].clone());
                let mut add = |op, args: &[Id], rep| {
                    let id = graph.add(Node { op, args: args.into(), rep, ty: Type::NONE });
                    graph[block].nodes.push(id);
                    id
                };
                let earlier = add(Op::Load(count), &[visits], Rep::Word);
                let visit = add(Op::Int(IntOp::Add), &[earlier, one], Rep::Word);
                add(Op::Store(count), &[visits, visit], Rep::Nothing);
                let is_due = add(Op::Compare(Comparison::Equal), &[visit, failing], Rep::Cond);
                if let Op::Guard(_) = guarded.op {
                    let holds = add(Op::Select, &[is_due, never, guarded.args[0]], Rep::Cond);
                    graph.nodes[id.0 as usize].args[0] = holds;
                } else {
                    let holds = add(Op::Not, &[is_due], Rep::Cond);
                    add(Op::Guard(exit), &[holds], Rep::Nothing);
                }
            }
            graph[block].nodes.push(id);
        }
    }
}
