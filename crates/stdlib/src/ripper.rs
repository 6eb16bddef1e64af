//! What `Ripper` is built from: Prism's tokens and the outline of its tree.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};

use ruby_prism_sys::{
    pm_arena_free, pm_arena_new, pm_node_t, pm_parse, pm_parser_errors_size, pm_parser_free, pm_parser_new, pm_parser_t,
};
use vernacular_core::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
struct Token {
    kind: c_int,
    start: *const u8,
    end: *const u8,
}

// Prism exports these, and its bindings leave them out.
unsafe extern "C" {
    fn pm_parser_lex_callback_set(
        parser: *mut pm_parser_t,
        callback: extern "C" fn(*mut pm_parser_t, &Token, &mut Vec<Token>),
        data: *mut c_void,
    );
    fn pm_visit_child_nodes(
        node: *const pm_node_t,
        visitor: extern "C" fn(*const pm_node_t, &mut Vec<*const pm_node_t>) -> bool,
        data: *mut c_void,
    );
    fn pm_token_type(kind: c_int) -> *const c_char;
    fn pm_node_type(kind: u16) -> *const c_char;
}

extern "C" fn note_token(_: *mut pm_parser_t, token: &Token, tokens: &mut Vec<Token>) {
    tokens.push(*token);
}

extern "C" fn note_child(node: *const pm_node_t, children: &mut Vec<*const pm_node_t>) -> bool {
    children.push(node);
    false
}

/// The tokens, and the root node unless the source has an error. Each is `[kind, start, end, children]`, in bytes.
#[primitive]
fn ripper_outline(vm: &Vm, source: Str) -> Array {
    let row = |name: &CStr, start: usize, end: usize| {
        let [start, end] = [start, end].map(|offset| Value::fixnum(offset as i64));
        vm.array(&[vm.intern(name.to_bytes()).value(), start, end, vm.array(&[]).value()])
    };
    let (text, mut tokens, roots) = (source.bytes(), Vec::<Token>::new(), vm.array(&[]));
    let offset = |pointer: *const u8| pointer.addr().saturating_sub(text.as_ptr().addr());
    // SAFETY: the text and the lists outlive the calls that are given them, nodes are read only before their arena is
    // freed, and the names of kinds are static strings.
    unsafe {
        let arena = pm_arena_new();
        let parser = pm_parser_new(arena, text.as_ptr(), text.len(), std::ptr::null());
        pm_parser_lex_callback_set(parser, note_token, (&raw mut tokens).cast());
        let mut pending = vec![(pm_parse(parser).cast_const(), roots)];
        pending.retain(|_| pm_parser_errors_size(parser) == 0);
        while let Some((node, siblings)) = pending.pop() {
            let (start, length) = ((*node).location.start as usize, (*node).location.length as usize);
            let described = row(CStr::from_ptr(pm_node_type((*node).type_)), start, start + length);
            siblings.push(described);
            let mut children = Vec::<*const pm_node_t>::new();
            pm_visit_child_nodes(node, note_child, (&raw mut children).cast());
            pending.extend(children.into_iter().rev().filter_map(|child| Some((child, described.at(3).as_array()?))));
        }
        pm_parser_free(parser);
        pm_arena_free(arena);
        let rows =
            tokens.iter().map(|it| row(CStr::from_ptr(pm_token_type(it.kind)), offset(it.start), offset(it.end)));
        vm.array(&[vm.array_from(rows).value(), roots.at(0)])
    }
}
