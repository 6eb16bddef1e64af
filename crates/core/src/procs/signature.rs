//! What procs and methods say of their parameters and their place in the source.

use vernacular_vm::{Code, Method, MethodBody};

use super::MethodObject;
use crate::prelude::*;

/// A parameter's kind, as `parameters` names it, and its name.
type Parameter = (&'static str, Option<Symbol>);

/// What finally runs when a proc or a method is called.
#[derive(Clone, Copy)]
pub(super) enum Body {
    /// The program's own code.
    Written(Code),
    /// Something built in, with its arity, and where a program asked for it if it is an attribute.
    Builtin(i32, Option<(Str, i32)>),
}

impl Body {
    pub fn of_method(vm: &Vm, method: Method) -> Result<Body> {
        vm.check_stack()?;
        match (&method.body, method.code()) {
            (_, Some(code)) if !code.source.is_core => Ok(Body::Written(code)),
            (&MethodBody::Hosted { data, .. }, _) if let Some(proc) = data.as_proc() => Body::of_proc(vm, proc),
            _ => {
                let place = method.defined_at.map(|(code, line)| (code.source.path, line));
                Ok(Body::Builtin(method.arity(vm)?.max(-1), place))
            }
        }
    }

    pub fn of_proc(vm: &Vm, proc: Proc) -> Result<Body> {
        match (proc.closure.code, proc.native.and_then(|native| native.data.downcast::<MethodObject>())) {
            (Some(code), _) if !code.source.is_core => Ok(Body::Written(code)),
            (_, Some(object)) => Body::of_method(vm, object.method),
            _ => Ok(Body::Builtin(proc.arity(vm)?, None)),
        }
    }

    /// The arity, as a method.
    pub fn arity(self, vm: &Vm) -> Result<i32> {
        match self {
            Body::Written(code) => code.arity(vm, true),
            Body::Builtin(arity, _) => Ok(arity),
        }
    }

    pub fn place(self, vm: &Vm) -> Result<Option<(Str, i32)>> {
        match self {
            Body::Written(code) => Ok(Some((code.source.path, vm.link(code)?.function.line))),
            Body::Builtin(_, place) => Ok(place),
        }
    }

    pub fn source_location(self, vm: &Vm) -> Result<Option<Array>> {
        Ok(self.place(vm)?.map(|place| location_pair(vm, place)))
    }

    /// A proc that is not `strict` does not require any positional argument.
    fn parameter_list(self, vm: &Vm, strict: bool) -> Result<Vec<Parameter>> {
        let code = match self {
            Body::Written(code) => code,
            Body::Builtin(arity, _) => {
                let required = std::iter::repeat_n(("req", None), if arity < 0 { !arity } else { arity } as usize);
                return Ok(required.chain((arity < 0).then_some(("rest", None))).collect());
            }
        };
        let function = &vm.link(code)?.function;
        let (params, required) = (&function.params, if strict { "req" } else { "opt" });
        let runs = [
            (required, params.required),
            ("opt", params.optional),
            ("rest", params.rest.into()),
            (required, params.post),
        ];
        let positional = runs.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count.into()));
        let keywords = params.keywords.iter().map(|keyword| if keyword.required { "keyreq" } else { "key" });
        let kinds = positional.chain(keywords).chain(params.keyword_rest.then_some("keyrest"));
        let kinds = kinds.chain(params.block.then_some("block"));
        let named = kinds
            .zip(&function.locals)
            .map(|(kind, name)| Ok((kind, name.map(|name| code.source.symbol(vm, name)).transpose()?)));
        let mut list = named.collect::<Result<Vec<_>>>()?;
        list[params.positional()..][..params.keywords.len()].sort_by_key(|&(kind, _)| kind == "key");
        if params.refuses_keywords {
            list.insert(params.passed(), ("nokey", None));
        } else if code.ruby2_keywords.get() {
            list.insert(params.passed(), ("keyrest", Some(vm.symbol("**"))));
        }
        Ok(list)
    }

    pub fn parameters(self, vm: &Vm, strict: bool) -> Result<Array> {
        let pair = |(kind, name): Parameter| vm.array_from(std::iter::once(vm.symbol(kind)).chain(name));
        Ok(vm.array_from(self.parameter_list(vm, strict)?.into_iter().map(pair)))
    }

    /// The parameters as `Method#inspect` shows them.
    pub fn describe_parameters(self, vm: &Vm) -> Result<String> {
        let shown = self.parameter_list(vm, true)?.into_iter().map(|(kind, name)| {
            let name = name.map(|name| name.text(vm)).filter(|name| !name.starts_with(['*', '&'])).unwrap_or_default();
            match kind {
                "req" if name.is_empty() => "_".into(),
                "req" => name.into(),
                "opt" => format!("{name}=..."),
                "rest" => format!("*{name}"),
                "keyreq" => format!("{name}:"),
                "key" => format!("{name}: ..."),
                "keyrest" => format!("**{name}"),
                "nokey" => "**nil".into(),
                _ => format!("&{name}"),
            }
        });
        let list = shown.collect::<Vec<String>>().join(", ");
        let forwarded = list.strip_suffix("*, **, &").or_else(|| list.strip_suffix('&'));
        Ok(forwarded.map(|leading| format!("{leading}...")).unwrap_or(list))
    }
}

/// `[path, line]`
pub fn location_pair(vm: &Vm, (path, line): (Str, i32)) -> Array {
    vm.array(&[path.copy(vm).value(), Value::fixnum(line.into())])
}

/// Has the code keep keywords as a flagged hash in its splat, and says whether its parameters allow that.
pub fn pass_keywords_through(vm: &Vm, code: Code) -> Result<bool> {
    let params = &vm.link(code)?.function.params;
    let is_allowed = params.rest && params.post == 0 && !params.takes_keywords();
    code.ruby2_keywords.set(is_allowed);
    Ok(is_allowed)
}
