//! From `lib-ruby-parser`'s nodes, each a type of its own, to ours.

use lib_ruby_parser::{Loc, Node as Ast};

use super::{Data, Form, Kind, Span};
use crate::Problem;
use crate::mask::Mask;
use crate::scan::Scan;
use crate::survey::Survey;

pub(super) fn flatten(
    root: Ast,
    file: &str,
    scan: &Scan,
    survey: &Survey,
    mask: &Mask,
) -> Result<Vec<Option<Data>>, Problem> {
    let mut nodes = vec![None];
    let mut waiting = vec![(root, 0, 0)];
    let mut children = Vec::new();
    while let Some((ast, id, parent)) = waiting.pop() {
        let mut data = Builder { text: file, children: &mut children, data: Data::at(ast.expression()) }.build(ast);
        // All later slicing relies on this. The two parsers do not always agree on where a token lies.
        let parts = [data.name, data.open, data.close, data.dot].into_iter().filter_map(Span::present);
        if parts.chain([data.range.range()]).any(|range| file.get(range).is_none()) {
            let at = data.range.range().start;
            return Err(super::prepare::unreadable(at..at + 1, "its parts cannot be told apart"));
        }
        unmask(&mut data, file, scan, survey, mask);
        if matches!(data.kind, Kind::Splat | Kind::Kwsplat | Kind::MatchRest) && data.range.range().len() <= 2 {
            children.retain(|_| file.as_bytes()[data.range.1 as usize - 1] != b'*');
        }
        data.parent = parent;
        data.children = Span(nodes.len() as u32, (nodes.len() + children.len()) as u32);
        for child in children.drain(..) {
            waiting.extend(child.map(|child| (child, nodes.len(), id as u32)));
            nodes.push(None);
        }
        nodes[id] = Some(data);
    }
    Ok(nodes)
}

/// Undoes the stand-ins, and takes Prism's word on locals that the older grammar does not know, such as `it`.
fn unmask(data: &mut Data, file: &str, scan: &Scan, survey: &Survey, mask: &Mask) {
    let masked = data.range.range();
    let mut range = mask.widen(masked.clone());
    if data.kind != Kind::Str && file.as_bytes().get(range.start) == Some(&b' ') && scan.is_code(range.start) {
        range.start = range.end - file[range.clone()].trim_start().len();
    }
    data.range = Span(range.start as u32, range.end as u32);
    let text = file.get(range.clone()).unwrap_or_default();
    let (kind, value) = match (data.kind, text) {
        (Kind::Int, _) if mask.is_stand_in(&masked) => (Kind::Sigil, text),
        (Kind::Send | Kind::Lvar | Kind::Lvasgn, "*") => (Kind::Splat, ""),
        (Kind::MatchVar, "*") => (Kind::MatchRest, ""),
        (Kind::Pair, "**") => (Kind::Kwsplat, ""),
        (Kind::Send, _)
            if survey.name_at(range.start).is_some_and(|name| name.binding.is_some() && name.range == range) =>
        {
            (Kind::Lvar, text)
        }
        _ => return,
    };
    (data.kind, data.value) = (kind, value.into());
}

impl Data {
    fn at(range: &Loc) -> Self {
        let none = Span::default();
        let range = span(*range);
        let (kind, form) = (Kind::Nil, Form::Plain);
        Self {
            kind,
            form,
            range,
            parent: 0,
            children: none,
            value: Vec::new(),
            name: none,
            open: none,
            close: none,
            dot: none,
        }
    }
}

fn span(location: impl Into<Option<Loc>>) -> Span {
    location.into().map_or(Span::default(), |location| Span(location.begin as u32, location.end as u32))
}

struct Builder<'a> {
    text: &'a str,
    children: &'a mut Vec<Option<Ast>>,
    data: Data,
}

impl Builder<'_> {
    fn kind(&mut self, kind: Kind) -> &mut Self {
        self.data.kind = kind;
        self
    }

    fn form(&mut self, form: Form, applies: bool) -> &mut Self {
        if applies {
            self.data.form = form;
        }
        self
    }

    fn child(&mut self, child: impl Into<Option<Box<Ast>>>) -> &mut Self {
        self.children.push(child.into().map(|child| *child).filter(|child| !matches!(child, Ast::EmptyElse(_))));
        self
    }

    fn list(&mut self, children: Vec<Ast>) -> &mut Self {
        self.children.extend(children.into_iter().map(Some));
        self
    }

    fn value(&mut self, value: impl Into<Vec<u8>>) -> &mut Self {
        self.data.value = value.into();
        self
    }

    fn name(&mut self, name: impl Into<Option<String>>, at: impl Into<Option<Loc>>) -> &mut Self {
        self.data.name = span(at);
        self.value(name.into().unwrap_or_default())
    }

    /// Names the node by the token at a place.
    fn token(&mut self, at: Loc) -> &mut Self {
        self.name(self.slice(at).to_string(), at)
    }

    fn slice(&self, at: impl Into<Option<Loc>>) -> &str {
        self.text.get(span(at).range()).unwrap_or_default()
    }

    fn within(&mut self, open: impl Into<Option<Loc>>, close: impl Into<Option<Loc>>) -> &mut Self {
        (self.data.open, self.data.close) = (span(open), span(close));
        self
    }

    fn dot(&mut self, dot: impl Into<Option<Loc>>) -> &mut Self {
        self.data.dot = span(dot);
        self
    }

    /// The branches in the order that they are written.
    fn branches(&mut self, keyword: Loc, if_true: Option<Box<Ast>>, if_false: Option<Box<Ast>>) -> &mut Self {
        let (first, second) = if self.slice(keyword) == "unless" { (if_false, if_true) } else { (if_true, if_false) };
        self.token(keyword).child(first).child(second)
    }

    fn range(&mut self, kind: Kind, from: Option<Box<Ast>>, to: Option<Box<Ast>>) -> &mut Self {
        self.kind(kind).child(from).child(to)
    }

    fn number(&mut self, kind: Kind, digits: String) -> &mut Self {
        self.kind(kind).value(if digits.contains('_') { digits.replace('_', "") } else { digits })
    }

    fn build(mut self, ast: Ast) -> Data {
        use Kind::*;
        let b = &mut self;
        match ast {
            Ast::Alias(n) => b.kind(Alias).child(n.to).child(n.from),
            Ast::And(n) => b.kind(And).child(n.lhs).child(n.rhs).dot(n.operator_l),
            Ast::AndAsgn(n) => b.kind(OpAsgn).value("&&").child(n.recv).child(n.value),
            Ast::Arg(n) => b.kind(Arg).name(n.name, n.expression_l),
            Ast::Args(n) => b.kind(Args).list(n.args).within(n.begin_l, n.end_l),
            Ast::Array(n) => {
                let is_words = b.slice(n.begin_l).starts_with('%');
                b.kind(Array).form(Form::Words, is_words).list(n.elements).within(n.begin_l, n.end_l)
            }
            Ast::ArrayPattern(n) => b.kind(ArrayPattern).list(n.elements),
            Ast::ArrayPatternWithTail(n) => b.kind(ArrayPatternWithTail).list(n.elements),
            Ast::BackRef(n) => b.kind(BackRef).value(n.name),
            Ast::Begin(n) => {
                let form = if b.slice(n.begin_l) == "(" { Form::Parenthesized } else { Form::Interpolation };
                b.kind(Begin).form(form, n.begin_l.is_some()).list(n.statements).within(n.begin_l, n.end_l)
            }
            Ast::Block(n) => b.kind(Block).child(n.call).child(n.args).child(n.body).within(n.begin_l, n.end_l),
            Ast::BlockPass(n) => b.kind(BlockPass).child(n.value),
            Ast::Blockarg(n) => b.kind(Blockarg).name(n.name, n.name_l),
            Ast::Break(n) => b.kind(Break).list(n.args),
            Ast::Case(n) => b.kind(Case).child(n.expr).child(n.else_body).list(n.when_bodies),
            Ast::CaseMatch(n) => {
                // An empty `else` keeps the `case` from raising.
                let has_else = if n.else_l.is_some() { "else" } else { "" };
                b.kind(CaseMatch).value(has_else).child(n.expr).child(n.else_body).list(n.in_bodies)
            }
            Ast::Casgn(n) => b.kind(Casgn).name(n.name, n.name_l).child(n.scope).child(n.value),
            Ast::Cbase(_) => b.kind(Cbase),
            Ast::Class(n) => b.kind(Class).child(n.name).child(n.superclass).child(n.body),
            Ast::Complex(n) => b.number(Complex, n.value),
            Ast::Const(n) => b.kind(Const).name(n.name, n.name_l).child(n.scope),
            Ast::ConstPattern(n) => b.kind(ConstPattern).child(n.const_).child(n.pattern),
            Ast::CSend(n) => {
                b.kind(Csend).name(n.method_name, n.selector_l).dot(n.dot_l).within(n.begin_l, n.end_l);
                b.child(n.recv).list(n.args)
            }
            Ast::Cvar(n) => b.kind(Cvar).name(n.name, n.expression_l),
            Ast::Cvasgn(n) => b.kind(Cvasgn).name(n.name, n.name_l).child(n.value),
            Ast::Def(n) => {
                b.kind(Def).form(Form::Endless, n.end_l.is_none()).name(n.name, n.name_l).child(n.args).child(n.body)
            }
            Ast::Defined(n) => b.kind(Defined).child(n.value).within(n.begin_l, n.end_l),
            Ast::Defs(n) => {
                b.kind(Defs).form(Form::Endless, n.end_l.is_none()).name(n.name, n.name_l);
                b.child(n.definee).child(n.args).child(n.body)
            }
            Ast::Dstr(n) => b.kind(Dstr).list(n.parts).within(n.begin_l, n.end_l),
            Ast::Dsym(n) => b.kind(Dsym).list(n.parts),
            Ast::EFlipFlop(n) => b.range(Erange, n.left, n.right),
            Ast::Encoding(_) => b.kind(Encoding),
            Ast::Ensure(n) => b.kind(Ensure).child(n.body).child(n.ensure),
            Ast::Erange(n) => b.range(Erange, n.left, n.right),
            Ast::False(_) => b.kind(False),
            Ast::File(_) => b.kind(File),
            Ast::FindPattern(n) => b.kind(FindPattern).list(n.elements),
            Ast::Float(n) => b.number(Float, n.value),
            Ast::For(n) => b.kind(For).child(n.iterator).child(n.iteratee).child(n.body),
            Ast::ForwardArg(_) => b.kind(ForwardArg),
            Ast::ForwardedArgs(_) => b.kind(ForwardedArgs),
            Ast::Gvar(n) => b.kind(Gvar).name(n.name, n.expression_l),
            Ast::Gvasgn(n) => b.kind(Gvasgn).name(n.name, n.name_l).child(n.value),
            Ast::Hash(n) => {
                b.kind(if n.begin_l.is_some() { Hash } else { Kwargs }).list(n.pairs).within(n.begin_l, n.end_l)
            }
            Ast::HashPattern(n) => b.kind(HashPattern).list(n.elements),
            Ast::Heredoc(mut n) => match n.parts.as_mut_slice() {
                [Ast::Str(only)] => b.kind(Str).value(only.value.as_raw().as_slice()),
                _ => b.kind(Dstr).list(n.parts),
            },
            Ast::If(n) => b.kind(If).dot(n.else_l).child(n.cond).branches(n.keyword_l, n.if_true, n.if_false),
            Ast::IfGuard(n) => b.kind(IfGuard).child(n.cond),
            Ast::IFlipFlop(n) => b.range(Irange, n.left, n.right),
            Ast::IfMod(n) => {
                b.kind(If).form(Form::Modifier, true).child(n.cond).branches(n.keyword_l, n.if_true, n.if_false)
            }
            Ast::IfTernary(n) => b.kind(If).form(Form::Ternary, true).child(n.cond).child(n.if_true).child(n.if_false),
            Ast::Index(n) => b.kind(Index).child(n.recv).list(n.indexes).within(n.begin_l, n.end_l),
            Ast::IndexAsgn(n) => {
                b.kind(IndexAsgn).child(n.recv).child(n.value).list(n.indexes).within(n.begin_l, n.end_l)
            }
            Ast::InPattern(n) => b.kind(InPattern).child(n.pattern).child(n.guard).child(n.body),
            Ast::Int(n) => b.number(Int, n.value),
            Ast::Irange(n) => b.range(Irange, n.left, n.right),
            Ast::Ivar(n) => b.kind(Ivar).name(n.name, n.expression_l),
            Ast::Ivasgn(n) => b.kind(Ivasgn).name(n.name, n.name_l).child(n.value),
            Ast::Kwarg(n) => b.kind(Kwarg).name(n.name, n.name_l),
            Ast::Kwargs(n) => b.kind(Kwargs).list(n.pairs),
            Ast::KwBegin(n) => b.kind(Kwbegin).child(body(n.statements)),
            Ast::Kwnilarg(_) => b.kind(Kwnilarg),
            Ast::Kwoptarg(n) => b.kind(Kwoptarg).name(n.name, n.name_l).child(n.default),
            Ast::Kwrestarg(n) => b.kind(Kwrestarg).name(n.name, n.name_l),
            Ast::Kwsplat(n) => b.kind(Kwsplat).child(n.value),
            Ast::Lambda(_) => b.kind(Lambda),
            Ast::Line(_) => b.kind(Line),
            Ast::Lvar(n) => {
                let at = n.expression_l.with_end(n.expression_l.begin + n.name.len());
                b.data.range = span(at);
                b.kind(Lvar).name(n.name, at)
            }
            Ast::Lvasgn(n) => b.kind(Lvasgn).name(n.name, n.name_l).child(n.value),
            Ast::Masgn(n) => b.kind(Masgn).child(n.lhs).child(n.rhs),
            Ast::MatchAlt(n) => b.kind(MatchAlt).child(n.lhs).child(n.rhs),
            Ast::MatchAs(n) => b.kind(MatchAs).child(n.value).child(n.as_),
            Ast::MatchCurrentLine(n) => return self.build(*n.re),
            Ast::MatchNilPattern(_) => b.kind(MatchNilPattern),
            Ast::MatchPattern(n) => b.kind(MatchPattern).child(n.value).child(n.pattern),
            Ast::MatchPatternP(n) => b.kind(MatchPatternP).child(n.value).child(n.pattern),
            Ast::MatchRest(n) => b.kind(MatchRest).child(n.name),
            Ast::MatchVar(n) => b.kind(MatchVar).name(n.name, n.name_l),
            Ast::MatchWithLvasgn(n) => b.kind(Send).token(n.operator_l).child(n.re).child(n.value),
            Ast::Mlhs(n) => b.kind(Mlhs).list(n.items),
            Ast::Module(n) => b.kind(Module).child(n.name).child(n.body),
            Ast::Next(n) => b.kind(Next).list(n.args),
            Ast::Nil(_) | Ast::EmptyElse(_) | Ast::RegOpt(_) => b.kind(Nil),
            Ast::NthRef(n) => b.kind(NthRef).value(n.name),
            Ast::Numblock(n) => b.kind(Block).child(n.call).child(None).child(n.body).within(n.begin_l, n.end_l),
            Ast::OpAsgn(n) => b.kind(OpAsgn).value(n.operator).child(n.recv).child(n.value),
            Ast::Optarg(n) => b.kind(Optarg).name(n.name, n.name_l).child(n.default),
            Ast::Or(n) => b.kind(Or).child(n.lhs).child(n.rhs).dot(n.operator_l),
            Ast::OrAsgn(n) => b.kind(OpAsgn).value("||").child(n.recv).child(n.value),
            Ast::Pair(n) => b.kind(Pair).token(n.operator_l).child(n.key).child(n.value),
            Ast::Pin(n) => b.kind(Pin).child(n.var),
            Ast::Postexe(n) => b.kind(Postexe).child(n.body),
            Ast::Preexe(n) => b.kind(Preexe).child(n.body),
            Ast::Procarg0(n) => b.kind(Procarg0).list(n.args).within(n.begin_l, n.end_l),
            Ast::Rational(n) => b.number(Rational, n.value),
            Ast::Redo(_) => b.kind(Redo),
            Ast::Regexp(n) => {
                let options =
                    if let Some(Ast::RegOpt(options)) = n.options.map(|o| *o) { options.options } else { None };
                b.kind(Regexp).value(options.unwrap_or_default()).list(n.parts)
            }
            Ast::Rescue(n) => {
                let keyword = n.rescue_bodies.first().map_or(0, |clause| clause.expression().begin);
                let gap = n.body.as_ref().and_then(|body| b.text.get(body.expression().end..keyword));
                let is_modifier =
                    gap.is_some_and(|gap| !gap.replace("\\\r\n", "").replace("\\\n", "").contains(['\n', ';']));
                b.kind(Rescue).form(Form::Modifier, is_modifier).child(n.body).child(n.else_).list(n.rescue_bodies)
            }
            Ast::RescueBody(n) => b.kind(Resbody).child(n.exc_list).child(n.exc_var).child(n.body),
            Ast::Restarg(n) => b.kind(Restarg).name(n.name, n.name_l),
            Ast::Retry(_) => b.kind(Retry),
            Ast::Return(n) => b.kind(Return).list(n.args),
            Ast::SClass(n) => b.kind(Sclass).child(n.expr).child(n.body),
            Ast::Self_(_) => b.kind(Self_),
            // The `~` that stands in for the space in `f (a; b)`.
            Ast::Send(lib_ruby_parser::nodes::Send { recv: Some(operand), selector_l, .. })
                if b.slice(selector_l) == " " =>
            {
                b.data = Data::at(operand.expression());
                return self.build(*operand);
            }
            Ast::Send(n) => {
                if n.recv.is_none() && n.args.is_empty() && n.begin_l.is_none() {
                    // The value that `{ key: }` leaves out is located at the key, with its colon.
                    b.data.range.1 = b.data.range.0 + n.method_name.len() as u32;
                }
                b.kind(Send).name(n.method_name, n.selector_l).dot(n.dot_l).within(n.begin_l, n.end_l);
                b.child(n.recv).list(n.args)
            }
            Ast::Shadowarg(n) => b.kind(Shadowarg).name(n.name, n.expression_l),
            Ast::Splat(n) => b.kind(Splat).child(n.value),
            Ast::Str(n) => b.kind(Str).value(n.value.into_raw()).within(n.begin_l, n.end_l),
            Ast::Super(n) => b.kind(Super).list(n.args).within(n.begin_l, n.end_l),
            Ast::Sym(n) => {
                b.data.name =
                    span(n.expression_l.with_begin(n.begin_l.map_or(n.expression_l.begin, |colon| colon.end)));
                b.kind(Sym).value(n.name.into_raw()).within(n.begin_l, n.end_l)
            }
            Ast::True(_) => b.kind(True),
            Ast::Undef(n) => b.kind(Undef).list(n.names),
            Ast::UnlessGuard(n) => b.kind(UnlessGuard).child(n.cond),
            Ast::Until(n) => b.kind(Until).form(Form::Modifier, n.end_l.is_none()).child(n.cond).child(n.body),
            Ast::UntilPost(n) => b.kind(Until).form(Form::Modifier, true).value("post").child(n.cond).child(n.body),
            Ast::When(n) => b.kind(When).child(n.body).list(n.patterns),
            Ast::While(n) => b.kind(While).form(Form::Modifier, n.end_l.is_none()).child(n.cond).child(n.body),
            Ast::WhilePost(n) => b.kind(While).form(Form::Modifier, true).value("post").child(n.cond).child(n.body),
            Ast::XHeredoc(n) => b.kind(Xstr).list(n.parts),
            Ast::Xstr(n) => b.kind(Xstr).list(n.parts),
            Ast::Yield(n) => b.kind(Yield).list(n.args).within(n.begin_l, n.end_l),
            Ast::ZSuper(_) => b.kind(Zsuper),
        };
        self.data
    }
}

/// Statements as one node, as every other body is.
fn body(mut statements: Vec<Ast>) -> Option<Box<Ast>> {
    let expression_l = statements.first()?.expression().join(statements.last()?.expression());
    if statements.len() == 1 {
        return statements.pop().map(Box::new);
    }
    Some(Box::new(Ast::Begin(lib_ruby_parser::nodes::Begin { statements, begin_l: None, end_l: None, expression_l })))
}
