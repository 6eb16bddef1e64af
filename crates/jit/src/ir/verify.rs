//! Checks that a graph is in SSA form. Debug builds run it after the builder and after each pass.

use super::{BlockId, Cfg, Graph, Id, Terminator};

impl Graph {
    pub fn verify(&self) -> Result<(), String> {
        let cfg = Cfg::of(self);
        let mut defined_in: Vec<Option<BlockId>> = vec![None; self.nodes.len()];
        for &block in &cfg.order {
            let check = |defined_in: &[Option<BlockId>], used: &[Id], snapshot: Option<u32>| {
                let saved = snapshot.map_or(&[][..], |snapshot| &self.snapshots[snapshot as usize]);
                let is_available = |&id: &Id| {
                    self[id].op.is_floating() || defined_in[id.0 as usize].is_some_and(|at| cfg.dominates(at, block))
                };
                used.iter()
                    .chain(saved)
                    .find(|id| !is_available(id))
                    .map_or(Ok(()), |id| Err(format!("{id:?} is not defined in {block:?}")))
            };
            for &id in self[block].phis.iter().chain(&self[block].nodes) {
                check(&defined_in, &self[id].args, self[id].op.exit().map(|exit| exit.snapshot))?;
                defined_in[id.0 as usize] = Some(block);
            }
            let end = &self[block].end;
            check(&defined_in, end.args(), if let Terminator::Leave(exit) = end { Some(exit.snapshot) } else { None })?;
            for target in end.successors() {
                let passed = if let Terminator::Jump(_, args) = end { &args[..] } else { &[] };
                if !passed.iter().map(|&id| self[id].rep).eq(self[target].phis.iter().map(|&id| self[id].rep)) {
                    return Err(format!("{block:?} passes the wrong values to {target:?}"));
                }
            }
            if matches!(end, Terminator::Unreachable) {
                return Err(format!("{block:?} has no end"));
            }
        }
        Ok(())
    }
}
