//! The builder, the binary format and the verifier, on sound programs and on damaged ones.

use vernacular_bytecode::*;

const TOP: FunctionId = FunctionId(0);

/// A loop that calls a method with a block, under a handler.
fn sample() -> Program {
    let mut program = ProgramBuilder::default();
    let (top, block) = (program.reserve(), program.reserve());
    let mut code = FunctionBuilder::new(FunctionKind::File, None, 1);
    let text = code.local(Some(program.name(b"text", TextEncoding::Source)));
    let result = code.temporary();
    let (head, handler) = (code.label(), code.label());

    let literal =
        code.literal(Literal::String(Text { bytes: b"caf\xC3\xA9\xFF\n".into(), encoding: TextEncoding::Source }));
    code.emit(Op::NewString { dst: text, literal, chilled: true }, 1);
    let start = code.position();
    code.bind_loop(head, 2);
    let block_arg = BlockArg::Literal(code.child(block));
    let name = program.name(b"each", TextEncoding::Source);
    let (kind, keywords) = (CallKind::Public, Keywords::None);
    let call = code.call(CallInfo { kind, name, positional: 0, splat: false, keywords, block: block_arg });
    code.emit(Op::Call { dst: result, args: Span::one(text), call }, 2);
    code.emit(Op::JumpIf { cond: result, target: head }, 2);
    code.emit(Op::Return { src: text }, 3);
    code.handler(start..code.position(), handler, result, false);
    code.bind(handler);
    code.emit(Op::Rethrow { src: result }, 4);
    *program.function_mut(top) = code.finish().unwrap();

    let mut code = FunctionBuilder::new(FunctionKind::Block, None, 2);
    let item = code.local(None);
    code.set_params(Params { required: 1, ..Params::default() });
    code.emit(Op::SetOuter { local: Outer { depth: 1, reg: text }, src: item }, 2);
    code.emit(Op::Return { src: item }, 2);
    *program.function_mut(block) = code.finish().unwrap();
    program.finish(Header { encoding: "UTF-8".into(), data_length: Some(7), warnings: Vec::new() })
}

fn fault(damage: impl FnOnce(&mut Function)) -> String {
    let mut program = sample();
    damage(&mut program.functions[0]);
    Image::open(program.encode()).unwrap().function(TOP).unwrap_err().to_string()
}

#[test]
fn an_image_gives_back_its_program() {
    let program = sample();
    let image = Image::open(program.encode()).unwrap();
    assert_eq!(*image.header(), program.header);
    assert_eq!(image.name(NameId(1)).unwrap(), (&b"each"[..], TextEncoding::UsAscii));
    assert_eq!(*image.function(FunctionId(1)).unwrap(), program.functions[1]);
    assert_eq!(image.function(TOP).unwrap().loops(), [Loop { header: 1, last: 3 }]);
    assert!(image.function(FunctionId(2)).is_err() && image.name(NameId(2)).is_err());
}

#[test]
fn disassembly_names_everything() {
    let expected = r#"function 0: file, line 1, 3 registers
  locals: text
    0  NewString    text, "café\xff\n", true    ; line 1
    1  Loop                                     ; line 2
    2  Call         r2, [text], .each { function 1 }
    3  JumpIf       r2, -> 1
    4  Return       text                        ; line 3
    5  Rethrow      r2                          ; line 4
  rescue 1...5 -> 5, in r2

function 1: block(r1), line 2, 2 registers
  locals: r1
    0  SetOuter     r1^1, r1                    ; line 2
    1  Return       r1
"#;
    let listing = Image::open(sample().encode()).unwrap().disassemble().unwrap();
    assert_eq!(listing, expected);
}

#[test]
fn the_builder_leaves_out_what_cannot_matter() {
    let mut code = FunctionBuilder::new(FunctionKind::File, None, 1);
    let (idle_head, next, reg) = (code.label(), code.label(), code.temporary());
    code.bind_loop(idle_head, 1);
    let needless = code.position();
    code.emit(Op::LoadInt { dst: reg, value: 1 }, 1);
    code.retract(needless);
    code.emit(Op::Jump { target: next }, 1);
    code.emit(Op::LoadInt { dst: reg, value: 2 }, 2);
    code.bind(next);
    code.emit(Op::Return { src: reg }, 3);
    let function = code.finish().unwrap();
    assert_eq!((function.ops, function.lines), (vec![Op::Return { src: reg }], vec![3]));
}

#[test]
fn the_builder_refuses_too_many_registers() {
    let mut code = FunctionBuilder::new(FunctionKind::File, None, 1);
    let mark = code.mark();
    code.temporaries(u16::MAX as usize);
    code.release(mark);
    assert_eq!(code.finish(), Err(TooManyRegisters));
}

#[test]
fn the_verifier_refuses_bad_operands() {
    let reg = Reg(1);
    for op in [
        Op::Move { dst: Reg::SELF, src: reg },
        Op::Move { dst: reg, src: Reg(3) },
        Op::NewArray { dst: reg, items: Span { first: reg, count: 3 } },
        Op::NewHash { dst: reg, pairs: Span::one(reg) },
        Op::JumpIf { cond: reg, target: Label(6) },
        Op::GetIvar { dst: reg, name: NameId(2) },
        Op::LoadLiteral { dst: reg, literal: LiteralId(1) },
        Op::NewLambda { dst: reg, body: ChildId(1) },
        Op::StoreOnce { slot: OnceId(0), src: reg },
        Op::Call { dst: reg, args: Span { first: reg, count: 2 }, call: CallId(0) },
        Op::Destructure { targets: Span::one(reg), src: reg, before: 1, rest: true },
        Op::GetOuter { dst: reg, local: Outer { depth: 0, reg } },
    ] {
        assert!(fault(|function| function.ops[0] = op).contains("a bad operand"), "{op:?}");
    }
}

#[test]
fn the_verifier_refuses_bad_control_and_tables() {
    type Damage = fn(&mut Function);
    let cases: [(Damage, &str); 8] = [
        (|function| function.ops[5] = Op::Loop {}, "control runs off the end"),
        (|function| function.ops[3] = Op::Jump { target: Label(0) }, "a backward jump lands on no loop"),
        (|function| function.ops[0] = Op::Jump { target: Label(2) }, "a jump enters the middle of a loop"),
        (|function| function.handlers[0].target = Label(2), "a handler is malformed"),
        (|function| function.children[0] = TOP, "a child is out of range"),
        (|function| function.params.required = 2, "there are more parameters than locals"),
        (|function| function.calls[0].splat = true, "a call is malformed"),
        (|function| function.lines.clear(), "the lines do not match the instructions"),
    ];
    for (damage, reason) in cases {
        assert_eq!(fault(damage), format!("invalid bytecode: {reason}"));
    }
}

#[test]
fn no_cut_of_an_image_is_whole() {
    let bytes = sample().encode();
    for length in 0..bytes.len() {
        assert!(Image::open(bytes[..length].to_vec()).and_then(|image| image.disassemble()).is_err(), "{length}");
    }
}
