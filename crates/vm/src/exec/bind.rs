//! Binding a call's arguments to a function's parameters.

use vernacular_bytecode::Params;

use super::args::with_joined;
use crate::{Args, Closure, Code, Raised, Result, Value, Vm};

impl Vm {
    /// Fills `slots`, which are the parameters' registers, all but the block's.
    pub(crate) fn bind(&self, closure: &Closure, code: Code, args: Args, slots: &mut [Value]) -> Result<()> {
        let params = &code.linked().function.params;
        if args.has_keywords() && !params.takes_keywords() {
            if params.refuses_keywords {
                return Err(self.refuse_call(closure, code, "no keywords accepted".into()));
            }
            let hash = args.fresh_keywords(self)?;
            hash.inspect(|hash| hash.edit().ruby2_keywords = code.ruby2_keywords.get());
            return with_joined(self, &[args.positional(), &[hash.into()]], |all| {
                self.bind_positional(closure, code, all, slots)
            });
        }
        let spread = match *args.positional() {
            [only] if !closure.lambda && params.spreads && !args.has_keywords() => self.try_array(only)?,
            _ => None,
        };
        self.bind_positional(
            closure,
            code,
            spread.as_ref().map_or(args.positional(), |array| array.as_slice()),
            slots,
        )?;
        if params.takes_keywords() {
            self.bind_keywords(closure, code, args, &mut slots[params.positional()..])?;
        }
        Ok(())
    }

    fn bind_positional(&self, closure: &Closure, code: Code, given: &[Value], slots: &mut [Value]) -> Result<()> {
        let params = &code.linked().function.params;
        let (required, optional, post) = (params.required as usize, params.optional as usize, params.post as usize);
        if closure.lambda && (given.len() < required + post || !params.rest && given.len() > required + optional + post)
        {
            return Err(self.refuse_call(closure, code, self.arity_complaint(code, params, given.len())));
        }
        let spare = given.len().saturating_sub(required + post);
        let (mut given, mut slots) = (given.iter().copied(), slots.iter_mut());
        let mut fill = |value: Value| slots.next().into_iter().for_each(|slot| *slot = value);
        (0..required).for_each(|_| fill(given.next().unwrap_or_default()));
        (0..optional)
            .for_each(|index| fill(if index < spare { given.next().unwrap_or_default() } else { Value::UNSET }));
        if params.rest {
            fill(self.array_from(given.by_ref().take(spare.saturating_sub(optional))).value());
        }
        (0..post).for_each(|_| fill(given.next().unwrap_or_default()));
        Ok(())
    }

    fn bind_keywords(&self, closure: &Closure, code: Code, args: Args, slots: &mut [Value]) -> Result<()> {
        let (names, params) = (&code.linked().keywords, &code.linked().function.params);
        let (rest, mut unknown) = (params.keyword_rest.then(|| self.hash()), Vec::new());
        slots.fill(Value::UNSET);
        args.each_keyword(self, |key, value| {
            match (names.iter().position(|name| name.value() == key), rest) {
                (Some(index), _) => slots[index] = value,
                (None, Some(rest)) => _ = rest.insert(self, key, value)?,
                (None, None) => unknown.push(key),
            }
            Ok(())
        })?;
        let absent = (0..names.len()).filter(|&index| params.keywords[index].required && slots[index] == Value::UNSET);
        let missing: Vec<Value> = absent.map(|index| names[index].value()).collect();
        for (fault, keys) in [("missing", missing), ("unknown", unknown)] {
            if !keys.is_empty() {
                return Err(self.refuse_call(closure, code, self.keyword_complaint(fault, &keys)?));
            }
        }
        if let Some(rest) = rest {
            slots[names.len()] = rest.value();
        }
        Ok(())
    }

    #[cold]
    fn arity_complaint(&self, code: Code, params: &Params, given: usize) -> String {
        let least = (params.required + params.post) as usize;
        let mut message =
            crate::errors::arity_complaint(given, least, (!params.rest).then_some(least + params.optional as usize));
        let keywords = params.keywords.iter().zip(&code.linked().keywords);
        let required: Vec<_> =
            keywords.filter(|(keyword, _)| keyword.required).map(|(_, name)| name.text(self)).collect();
        if !required.is_empty() {
            message.pop();
            message +=
                &format!("; required keyword{}: {})", if required.len() == 1 { "" } else { "s" }, required.join(", "));
        }
        message
    }

    /// Raises an `ArgumentError` whose backtrace starts in the function that was not entered.
    #[cold]
    fn refuse_call(&self, closure: &Closure, code: Code, message: String) -> Raised {
        let exception = self.new_exception(self.classes.argument_error, message);
        self.init_ivar(exception, "backtrace_locations", self.backtrace_entering(code, closure.method));
        self.raise(exception)
    }
}
