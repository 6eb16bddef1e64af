//! The order of a graph's blocks, and which dominate which.

use super::{BlockId, Graph};

const UNREACHABLE: u32 = u32::MAX;

pub struct Cfg {
    /// The reachable blocks. Each comes after all its predecessors, but for those that close a loop.
    pub order: Vec<BlockId>,
    position: Vec<u32>,
    predecessors: Vec<Vec<BlockId>>,
    dominator: Vec<BlockId>,
    /// The span of each block's subtree in a walk of the dominator tree.
    subtree: Vec<std::ops::Range<u32>>,
}

impl Cfg {
    pub fn of(graph: &Graph) -> Cfg {
        let count = graph.blocks.len();
        let (mut order, mut seen, mut stack) =
            (Vec::new(), vec![false; count], vec![(BlockId(0), graph[BlockId(0)].end.successors())]);
        while let Some((block, successors)) = stack.last_mut() {
            match successors.pop() {
                Some(next) if std::mem::replace(&mut seen[next.0 as usize], true) => {}
                Some(next) => stack.push((next, graph[next].end.successors())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        let (mut position, mut predecessors) = (vec![UNREACHABLE; count], vec![Vec::new(); count]);
        for (index, &block) in order.iter().enumerate() {
            position[block.0 as usize] = index as u32;
            graph[block].end.successors().iter().for_each(|next| predecessors[next.0 as usize].push(block));
        }
        let mut cfg =
            Cfg { order, position, predecessors, dominator: vec![BlockId(0); count], subtree: vec![0..1; count] };
        cfg.find_dominators();
        cfg
    }

    /// One pass is enough, as loops are entered only at their heads.
    fn find_dominators(&mut self) {
        for &block in &self.order[1..] {
            let forward = self.predecessors(block).iter().copied().filter(|&from| !self.is_back_edge(from, block));
            let common = forward.reduce(|mut left, mut right| {
                while left != right {
                    let later = if self.is_back_edge(left, right) { &mut left } else { &mut right };
                    *later = self.dominator[later.0 as usize];
                }
                left
            });
            self.dominator[block.0 as usize] = common.unwrap_or(BlockId(0));
        }
        for &block in self.order[1..].iter().rev() {
            self.subtree[self.dominator[block.0 as usize].0 as usize].end += self.subtree[block.0 as usize].end;
        }
        let mut next_free = vec![1; self.subtree.len()];
        for &block in &self.order[1..] {
            let (index, parent) = (block.0 as usize, self.dominator[block.0 as usize].0 as usize);
            let (start, size) = (next_free[parent], self.subtree[index].end);
            (self.subtree[index], next_free[parent], next_free[index]) = (start..start + size, start + size, start + 1);
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.0 as usize]
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position[from.0 as usize] >= self.position[to.0 as usize]
    }

    /// Whether every path to `block` passes `dominator`.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.subtree[dominator.0 as usize].contains(&self.subtree[block.0 as usize].start)
    }

    /// The blocks of the loop that `header` heads, if it heads one.
    pub fn loop_body(&self, header: BlockId) -> Vec<BlockId> {
        let mut pending: Vec<_> =
            self.predecessors(header).iter().copied().filter(|&from| self.is_back_edge(from, header)).collect();
        let mut body = rustc_hash::FxHashSet::default();
        while let Some(block) = pending.pop() {
            if body.insert(block) && block != header {
                pending.extend(self.predecessors(block));
            }
        }
        body.into_iter().collect()
    }
}
