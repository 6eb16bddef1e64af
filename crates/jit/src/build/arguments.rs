//! A call's arguments and block, and binding them to parameters while compiling.

use vernacular_bytecode::BlockArg;
use vernacular_vm::{
    Code, Symbol, Value,
    heap::Kind,
    jit::{CallSite, SiteKeywords},
};

use super::{
    BlockRef, Builder,
    guards::Otherwise,
    state::{Slot, Slots},
};
use crate::{ir::Type, unit::Reason};

/// A splat of more elements than this is left to the runtime.
const MAX_SPREAD: u8 = 8;

/// A call, with any splat spread.
#[derive(Clone)]
pub struct Invocation {
    pub receiver: Slot,
    /// The positional arguments, and then the keywords' values.
    pub args: Slots,
    pub keywords: std::rc::Rc<[Symbol]>,
    pub block: BlockRef,
}

impl Builder<'_> {
    /// The block that a site passes, unless only the interpreter can tell. It takes `&value` off `values`.
    pub(super) fn block_argument(&mut self, site: &CallSite, values: &mut Slots) -> Option<BlockRef> {
        let passed = match site.block {
            BlockArg::None => return Some(BlockRef::None),
            BlockArg::Literal(_) => return Some(BlockRef::WrittenIn(self.levels.len() - 1)),
            BlockArg::Inherited => return Some(self.method_block()),
            BlockArg::Param(local) if site.kind == vernacular_bytecode::CallKind::BlockParam => {
                return Some(self.block_at(local.depth.into()));
            }
            BlockArg::Value => values.pop()?,
            BlockArg::Param(local) => {
                let param = self.get_outer(local);
                // A parameter that is set is nearly always the Proc of that same block.
                if param == Slot::Const(Value::UNSET) || !self.is_block_param_assigned(local) {
                    return Some(self.block_at(local.depth.into()));
                }
                return None;
            }
        };
        match passed {
            Slot::Const(Value::NIL) => Some(BlockRef::None),
            Slot::Const(value) if let Some(symbol) = value.as_symbol() => {
                let method = self.look_up(self.vm.classes.symbol, self.vm.symbol("to_proc"))?;
                (method.is_core && self.code().scope.refinements.is_empty())
                    .then(|| self.block_of_proc(Slot::Const(self.vm.symbol_proc(symbol).value())))
            }
            Slot::Const(value) => value.as_proc().map(|_| self.block_of_proc(passed)),
            _ if self.is_misjudged() => None,
            _ => {
                let proc = self.narrow_to_class(passed, self.vm.classes.proc, Otherwise::Blame(Reason::Class));
                Some(self.block_of_proc(proc))
            }
        }
    }

    /// Whether a `&block` parameter may have come to hold something else.
    fn is_block_param_assigned(&self, local: vernacular_bytecode::Outer) -> bool {
        self.code().nesting().nth(local.depth.into()).is_none_or(|owner| {
            let mut is_assigned =
                owner.escapes.get() || self.analysis(owner).written_by_blocks.contains(local.reg.index());
            for op in &owner.linked().function.ops {
                crate::analysis::each_written(op, |register| is_assigned |= register == local.reg.index());
            }
            is_assigned
        })
    }

    /// The call that a site makes, unless its arguments cannot be known while compiling.
    pub(super) fn invocation(
        &mut self,
        site: &'static CallSite,
        values: &[Slot],
        block: BlockRef,
    ) -> Option<Invocation> {
        let mut args = Slots::from_slice(&values[1..]);
        let keywords = match site.keywords {
            SiteKeywords::None => Default::default(),
            SiteKeywords::Named(names) => self.vm.keyword_names(names),
            SiteKeywords::Splat => {
                let pairs = self.spread_keywords(args.pop()?)?;
                args.extend(pairs.iter().skip(1).step_by(2).copied());
                pairs
                    .iter()
                    .step_by(2)
                    .filter_map(|key| if let Slot::Const(key) = key { key.as_symbol() } else { None })
                    .collect()
            }
        };
        if site.splat {
            let at = site.positional as usize - 1;
            let spread = self.spread(args[at], site, matches!(site.keywords, SiteKeywords::None))?;
            args.remove(at);
            args.insert_from_slice(at, &spread);
        }
        Some(Invocation { receiver: values[0], args, keywords, block })
    }

    /// The keys and values of `**hash`. One that was made elsewhere is taken to be empty, as most that are passed on are.
    fn spread_keywords(&mut self, hash: Slot) -> Option<Slots> {
        self.virtual_pairs(hash).or_else(|| {
            if hash != Slot::NIL {
                let otherwise = (!self.is_misjudged()).then_some(Otherwise::Blame(Reason::Bounds))?;
                let hash = self.narrow_to_class(hash, self.vm.classes.hash, otherwise);
                let length = self.hash_length(hash);
                let is_empty = self.equals(length, 0);
                self.require(is_empty, otherwise);
            }
            Some(Slots::new())
        })
    }

    fn spread(&mut self, array: Slot, site: &CallSite, is_last: bool) -> Option<Slots> {
        let length = match self.state.as_virtual(array) {
            Some((_, items)) => items.len(),
            None => site.splat_length.get().filter(|&length| length <= MAX_SPREAD)?.into(),
        };
        if self.is_misjudged() {
            return None;
        }
        let items = self.elements(array, length, false, Otherwise::Blame(Reason::Bounds));
        // A hash at the end may be marked to pass as keywords.
        if let Some(&last) = items
            .last()
            .filter(|&&last| is_last && last.ty().may_be(Type::OBJECT) && self.state.as_virtual(last).is_none())
        {
            let (is_on_heap, last, harmless) =
                (self.has_type(last, Type::HEAP), self.boxed(last), self.constant(self.vm.main));
            let object =
                self.emit(crate::ir::Op::Select, &[is_on_heap, last, harmless], crate::ir::Rep::Word, Type::HEAP);
            let is_hash = self.has_kind(object, Kind::Hash);
            self.require_not(is_hash, Otherwise::Blame(Reason::Operand));
        }
        Some(items)
    }

    /// The slots of a function's parameters for a call, unless binding them would raise.
    pub(super) fn bind(&mut self, code: Code, lambda: bool, call: &Invocation) -> Option<Slots> {
        let (linked, params) = (code.linked(), &code.linked().function.params);
        let (required, optional, post) = (params.required as usize, params.optional as usize, params.post as usize);
        let (positional, keyword_values) = call.args.split_at(call.args.len() - call.keywords.len());
        let mut given: Slots = positional.iter().map(|&arg| self.knowing(arg, Type::ANY - Type::UNSET)).collect();
        let unclaimed = call.keywords.iter().zip(keyword_values).filter(|(name, _)| !linked.keywords.contains(name));
        let unclaimed: Slots = unclaimed.flat_map(|(name, &value)| [Slot::Const(name.value()), value]).collect();
        if !unclaimed.is_empty() && !params.keyword_rest {
            if params.takes_keywords() || params.refuses_keywords || params.rest {
                return None;
            }
            given.push(self.new_hash(&unclaimed)?);
        }
        if let [only] = given[..]
            && !lambda
            && params.spreads
            && call.keywords.is_empty()
        {
            given = match self.state.as_virtual(only) {
                Some((crate::snapshot::Layout::Array, items)) => items.clone(),
                _ if params.positional() != required || self.is_misjudged() => return None,
                _ => self.elements(only, required, true, Otherwise::Blame(Reason::Bounds)),
            };
        }
        if lambda && (given.len() < required + post || !params.rest && given.len() > required + optional + post) {
            return None;
        }

        let (spare, mut given, nil) = (given.len().saturating_sub(required + post), given.into_iter(), Slot::NIL);
        let mut slots: Slots = (0..required).map(|_| given.next().unwrap_or(nil)).collect();
        slots.extend(
            (0..optional)
                .map(|index| if index < spare { given.next().unwrap_or(nil) } else { Slot::Const(Value::UNSET) }),
        );
        if params.rest {
            slots.push(self.new_array(given.by_ref().take(spare.saturating_sub(optional)).collect()));
        }
        slots.extend((0..post).map(|_| given.next().unwrap_or(nil)));
        for (keyword, name) in params.keywords.iter().zip(&linked.keywords) {
            slots.push(match call.keywords.iter().position(|given| given == name) {
                Some(index) => self.knowing(keyword_values[index], Type::ANY - Type::UNSET),
                None if keyword.required => return None,
                None => Slot::Const(Value::UNSET),
            });
        }
        if params.keyword_rest {
            slots.push(self.new_hash(&unclaimed)?);
        }
        Some(slots)
    }
}
