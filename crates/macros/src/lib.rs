//! The attributes that make Rust functions part of the Ruby runtime.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, FnArg, Ident, ItemFn, LitStr, Path, Token, Type, parse::ParseStream, parse::Parser};

/// Makes a function a Ruby method: `#[method(Array, "size", "length")]`.
///
/// After the names may come `singleton`, `private`, `protected` or `module_function`; and `frame`, if it needs its
/// caller's frame for more than `$~` and `$_`. The owner `main` means the top-level object.
///
/// The function takes `&Vm`, the receiver, and then the arguments, each of any type that is `FromValue`. In order:
/// required ones, optional ones as `Option<T>`, the rest as `Args`, then `Keywords`, then `Block`. It returns any type
/// that is `IntoValue`.
#[proc_macro_attribute]
pub fn method(attribute: TokenStream, item: TokenStream) -> TokenStream {
    declare(attribute, item, false).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a function a primitive, named after it unless a name is given: `#[primitive]`, `#[primitive("name", frame)]`.
///
/// The signature is as for [`macro@method`], with the first argument in the receiver's place.
#[proc_macro_attribute]
pub fn primitive(attribute: TokenStream, item: TokenStream) -> TokenStream {
    declare(attribute, item, true).unwrap_or_else(Error::into_compile_error).into()
}

/// Has a `fn(&Vm) -> Result<()>` run before the methods of its library are defined.
#[proc_macro_attribute]
pub fn setup(_: TokenStream, item: TokenStream) -> TokenStream {
    let function = syn::parse_macro_input!(item as ItemFn);
    let name = &function.sig.ident;
    quote! {
        #function
        const _: () = {
            #[::vernacular_vm::registry::linkme::distributed_slice(::vernacular_vm::registry::SETUPS)]
            #[linkme(crate = ::vernacular_vm::registry::linkme)]
            static SETUP: ::vernacular_vm::Setup = ::vernacular_vm::Setup { module: module_path!(), run: #name };
        };
    }
    .into()
}

#[derive(Default)]
struct Declaration {
    owner: String,
    names: Vec<String>,
    options: Vec<String>,
}

fn parse_declaration(input: ParseStream, is_primitive: bool) -> syn::Result<Declaration> {
    const OPTIONS: [&str; 5] = ["singleton", "private", "protected", "module_function", "frame"];
    let mut declaration = Declaration::default();
    if !is_primitive {
        declaration.owner = input.parse::<Path>()?.to_token_stream().to_string().replace(' ', "");
    }
    while !input.is_empty() {
        input.parse::<Option<Token![,]>>()?;
        if input.peek(LitStr) {
            declaration.names.push(input.parse::<LitStr>()?.value());
        } else if !input.is_empty() {
            let option: Ident = input.parse()?;
            if !OPTIONS.iter().any(|known| option == known) {
                return Err(Error::new(option.span(), format!("expected one of {}", OPTIONS.join(", "))));
            }
            declaration.options.push(option.to_string());
        }
    }
    Ok(declaration)
}

fn type_name(input: &FnArg) -> String {
    match input {
        FnArg::Typed(typed) => match &*typed.ty {
            Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default(),
            _ => String::new(),
        },
        FnArg::Receiver(_) => String::new(),
    }
}

fn declare(attribute: TokenStream, item: TokenStream, is_primitive: bool) -> syn::Result<proc_macro2::TokenStream> {
    let function: ItemFn = syn::parse(item)?;
    let name = &function.sig.ident;
    let Declaration { owner, mut names, options } =
        (|input: ParseStream| parse_declaration(input, is_primitive)).parse(attribute)?;
    if names.is_empty() {
        names.push(name.to_string());
    }
    if function.sig.inputs.len() < 2 {
        return Err(Error::new_spanned(&function.sig, "a builtin takes the VM and the receiver first"));
    }

    let (mut required, mut positional, mut has_rest, mut takes_keywords) = (0_usize, 0_usize, false, None);
    let mut arguments = Vec::new();
    for input in function.sig.inputs.iter().skip(2) {
        arguments.push(match type_name(input).as_str() {
            "Block" => quote!(block),
            "Keywords" => {
                takes_keywords = Some(quote!(let mut args = args; let keywords = args.take_keywords();));
                quote!(keywords)
            }
            "Args" => {
                has_rest = true;
                quote!(args.starting_at(#positional))
            }
            "Option" => {
                positional += 1;
                quote!(match values.get(#positional - 1) { Some(&value) => Some(vm.convert(value)?), None => None })
            }
            _ if required < positional || has_rest => {
                return Err(Error::new_spanned(input, "required arguments come first"));
            }
            _ => {
                (required, positional) = (required + 1, positional + 1);
                quote!(vm.convert(values[#positional - 1])?)
            }
        });
    }

    let has = |option: &str| options.iter().any(|given| given == option);
    let placement = match (has("singleton") || owner == "main", has("private")) {
        _ if is_primitive => quote!(Primitive),
        _ if has("module_function") => quote!(ModuleFunction),
        _ if has("protected") => quote!(Protected),
        (true, true) => quote!(PrivateSingleton),
        (true, false) => quote!(Singleton),
        (false, true) => quote!(Private),
        (false, false) => quote!(Public),
    };
    let most = if has_rest { quote!(None) } else { quote!(Some(#positional)) };
    let arity = if has_rest || required < positional || takes_keywords.is_some() { -1 } else { required as i32 };
    let uses_frame = has("frame");
    Ok(quote! {
        #function
        const _: () = {
            use ::vernacular_vm as runtime;
            #[allow(unused_variables)]
            extern "C" fn entry_of_builtin(
                vm: &runtime::Vm,
                this: runtime::Value,
                args: runtime::Args,
                block: runtime::Block,
            ) -> runtime::Result {
                #takes_keywords
                let values = args;
                vm.check_arity(values.len(), #required, #most)?;
                runtime::IntoValue::into_value(self::#name(vm, vm.convert(this)?, #(#arguments),*), vm)
            }
            #[runtime::registry::linkme::distributed_slice(runtime::registry::BUILTINS)]
            #[linkme(crate = runtime::registry::linkme)]
            static BUILTIN: runtime::Builtin = runtime::Builtin {
                owner: #owner,
                names: &[#(#names),*],
                function: entry_of_builtin,
                arity: #arity,
                placement: runtime::Placement::#placement,
                uses_frame: #uses_frame,
                module: module_path!(),
            };
        };
    })
}
