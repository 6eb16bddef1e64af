//! Prints a tree as Ruby. Code stays on its line, so that CRuby's backtraces point into the file as written.

use crate::tree::{Form, Local, Node, Scope};

/// Ruby's keywords that are plain names in Tuby.
const RESERVED: &str = "alias and begin break case class def do elsif end ensure for in module next not or redo rescue \
    retry return self super then undef unless until when yield __FILE __LINE __ENCODING __END _1 _2 _3 _4 _5 _6 _7 _8 _9";

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name.trim_end_matches('_'))
}

/// `end` becomes `end_`, and so `end_` becomes `end__`.
fn local_name(name: &str) -> String {
    if is_reserved(name) { format!("{name}{}", if name.starts_with("__") { "___" } else { "_" }) } else { name.into() }
}

/// Two constants are keywords in Ruby, unless they have a scope.
fn constant(path: &[&str]) -> String {
    format!("{}{}", if matches!(path, ["BEGIN" | "END", ..]) { "Object::" } else { "" }, path.join("::"))
}

pub fn ruby(file: &Scope) -> String {
    let mut printer = Printer { text: String::new(), line: 1, indent: 0 };
    printer.statements(&file.body);
    printer.text + "\n"
}

struct Printer {
    text: String,
    line: i32,
    indent: usize,
}

/// The line on which a node's text starts.
fn first_line(mut node: &Node) -> i32 {
    loop {
        node = match &node.form {
            Form::Binary(_, operands) => &operands[0],
            Form::Call { receiver: Some(receiver), .. } => receiver,
            _ => return node.line,
        };
    }
}

impl Printer {
    /// Goes down to a line. If it is there already, it writes `separator`.
    fn reach(&mut self, line: i32, separator: &str) {
        if line <= self.line {
            return self.text.push_str(separator);
        }
        self.text += &"\n".repeat((line - self.line) as usize);
        self.text += &"  ".repeat(self.indent.min(20));
        self.line = line;
    }

    fn statements(&mut self, statements: &[Node]) {
        for statement in statements {
            self.reach(first_line(statement), if self.text.is_empty() { "" } else { "; " });
            self.node(statement);
        }
    }

    fn block(&mut self, statements: &[Node]) {
        self.indent += 1;
        self.statements(statements);
        self.indent -= 1;
    }

    /// A node that follows an operator, a comma or an opening parenthesis, where Ruby lets a line end.
    fn continued(&mut self, node: &Node, separator: &str, print: fn(&mut Self, &Node)) {
        self.indent += 1;
        self.reach(first_line(node), separator);
        self.indent -= 1;
        print(self, node);
    }

    fn operand(&mut self, node: &Node) {
        match &node.form {
            Form::Nil | Form::Bool(_) | Form::Local(_) | Form::Constant(_) | Form::Call { .. } => self.node(node),
            Form::Number(number) if !number.literal().starts_with('-') => self.node(node),
            _ => {
                self.text.push('(');
                self.node(node);
                self.text.push(')');
            }
        }
    }

    fn condition(&mut self, keyword: &str, condition: &Node) {
        self.text += keyword;
        if matches!(condition.form, Form::Binary(..)) { self.node(condition) } else { self.operand(condition) }
    }

    fn node(&mut self, node: &Node) {
        match &node.form {
            Form::Nil => self.text += "nil",
            Form::Bool(truth) => self.text += &truth.to_string(),
            Form::Number(number) => self.text += &number.literal(),
            Form::Local(Local(name, _)) => self.text += &local_name(name),
            Form::Constant(path) => self.text += &constant(path),
            Form::Assign(Local(name, _), value) => {
                self.text += &format!("{} =", local_name(name));
                self.continued(value, " ", Self::node);
            }
            Form::Negate(operand) => {
                // Without these, `-(2.abs)` would read as `(-2).abs`.
                self.text += "-(";
                self.continued(operand, "", Self::node);
                self.text.push(')');
            }
            Form::Binary(operator, operands) => {
                self.operand(&operands[0]);
                self.text += &format!(" {operator}");
                self.continued(&operands[1], " ", Self::operand);
            }
            Form::Call { receiver, name, arguments } => self.call(receiver.as_deref(), name, arguments),
            Form::If { condition, then, otherwise } => {
                self.condition("if ", condition);
                self.block(then);
                if let Some(first) = otherwise.first() {
                    self.reach(first_line(first) - 1, "; ");
                    self.text += "else";
                    self.block(otherwise);
                }
                self.text += "; end";
            }
            Form::While { condition, body } => {
                self.condition("while ", condition);
                self.block(body);
                self.text += "; end";
            }
            Form::Impl { module, name, scope } => self.definition(module, name, scope),
        }
    }

    fn call(&mut self, receiver: Option<&Node>, name: &str, arguments: &[Node]) {
        match receiver {
            Some(receiver) => self.operand(receiver),
            None if is_reserved(name) => self.text += "self",
            None => {}
        }
        self.text += &format!("{}{name}(", if receiver.is_some() || is_reserved(name) { "." } else { "" });
        for (index, argument) in arguments.iter().enumerate() {
            self.text += if index > 0 { "," } else { "" };
            self.continued(argument, if index > 0 { " " } else { "" }, Self::node);
        }
        self.text.push(')');
    }

    fn definition(&mut self, module: &[&str], name: &str, scope: &Scope) {
        let mut path = String::new();
        for (index, part) in module.iter().enumerate() {
            let owner = if path.is_empty() { "Object" } else { &path };
            let test = format!("{owner}.const_defined?(:{part}, false)");
            path = constant(&module[..=index]);
            self.text += &format!("module {path}; end unless {test}; ");
        }
        let parameters: Vec<_> = scope.locals[..scope.parameters].iter().map(|name| local_name(name)).collect();
        // Ruby keeps `_1` to `_9` from `def`, but not from an alias.
        let mark = if matches!(name.as_bytes(), [b'_', b'1'..=b'9']) { "?" } else { "" };
        self.text += &format!("def ({path}).{name}{mark}({})", parameters.join(", "));
        self.block(&scope.body);
        self.reach(scope.end_line, "; ");
        self.text += "end";
        if !mark.is_empty() {
            self.text += &format!("; {path}.singleton_class.alias_method(:{name}, :{name}{mark})");
        }
    }
}
