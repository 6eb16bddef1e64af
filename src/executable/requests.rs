//! Reads from a file's bytecode which other files it may load.
//!
//! One forward pass over each function tracks the strings that a register may hold. It knows literals, `__dir__`,
//! `__FILE__`, the usual ways of joining paths, and `each` on a literal list. Reading bytecode serves every language.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use vernacular_bytecode::{
    BlockArg, CallInfo, CallKind, Function, FunctionId, Image, Invalid, Literal, NameId, Op, Operand, Operator, Reg,
    Span,
};

use super::IMAGINARY_ROOT;

/// A register that may hold more strings than this is taken as unknown.
const MOST_CHOICES: usize = 1024;

pub enum Need {
    /// What `require` would be given.
    Feature(OsString),
    /// A folder that joins `$LOAD_PATH`.
    Folder(OsString),
    /// A file that the code opens, and finds from its own place.
    Data(PathBuf),
    /// A file whose name cannot be worked out.
    Unknown,
}

pub struct Request {
    pub need: Need,
    pub line: i32,
    /// It is made whenever the file is loaded, and nothing there rescues a failure.
    pub is_certain: bool,
}

#[derive(Clone, PartialEq)]
enum Known {
    OneOf(Vec<OsString>),
    List(Vec<OsString>),
    /// The value of a constant or global.
    Named(String),
}

type Registers = HashMap<usize, Known>;

/// The requests of the file that is loaded as `path`.
pub fn find(image: &Image, path: &Path, real: &Path) -> Result<Vec<Request>, Invalid> {
    // The root tells a path that derives from these two from one that is written out, such as `/etc/hosts`.
    let [path, folder] =
        [path, real.parent().unwrap_or(real)].map(|path| concatenate(IMAGINARY_ROOT.as_ref(), path.as_ref()));
    let mut scan =
        Scan { image, path, folder, registers: Registers::new(), yielded: HashMap::new(), needs: Vec::new() };
    let mut requests = Vec::new();
    for id in (0..image.function_count() as u32).map(FunctionId) {
        let function = image.function(id)?;
        scan.registers = scan.yielded.remove(&id).map(|items| (1, Known::OneOf(items))).into_iter().collect();
        let (mut arriving, mut falls_in) = (HashMap::<usize, Registers>::new(), true);
        let mut uncertain_until = if id.index() == 0 { 0 } else { usize::MAX };
        for (pc, op) in function.ops.iter().enumerate() {
            match arriving.remove(&pc) {
                Some(registers) if falls_in => merge(&mut scan.registers, &registers),
                Some(registers) => scan.registers = registers,
                None => {}
            }
            let is_required = scan.step(op, &function);
            let is_covered = || function.handlers.iter().any(|it| (it.start.index()..it.end.index()).contains(&pc));
            for need in scan.needs.drain(..) {
                let is_certain = is_required && pc >= uncertain_until && !is_covered();
                requests.push(Request { need, line: function.lines[pc], is_certain });
            }
            if let Some(target) = op.target().map(|label| label.index()).filter(|&target| target > pc) {
                arriving
                    .entry(target)
                    .and_modify(|known| merge(known, &scan.registers))
                    .or_insert_with(|| scan.registers.clone());
                uncertain_until = uncertain_until.max(target);
            } else if matches!(op, Op::Return { .. }) {
                uncertain_until = usize::MAX;
            }
            falls_in = op.falls_through();
        }
    }
    Ok(requests)
}

/// Keeps what holds on both of two paths.
fn merge(ours: &mut Registers, theirs: &Registers) {
    ours.retain(|register, known| match (known, theirs.get(register)) {
        (Known::OneOf(ours), Some(Known::OneOf(theirs))) if ours != theirs => {
            ours.extend_from_slice(theirs);
            ours.sort();
            ours.dedup();
            ours.len() <= MOST_CHOICES
        }
        (ours, theirs) => Some(&*ours) == theirs,
    });
}

struct Scan<'a> {
    image: &'a Image,
    path: OsString,
    folder: OsString,
    registers: Registers,
    /// What the first parameter of a block may be. A block comes later in the image than its call.
    yielded: HashMap<FunctionId, Vec<OsString>>,
    needs: Vec<Need>,
}

impl Scan<'_> {
    fn name(&self, id: NameId) -> String {
        self.image.name(id).map(|(bytes, _)| String::from_utf8_lossy(bytes).into()).unwrap_or_default()
    }

    fn choices(&self, register: usize) -> Option<&[OsString]> {
        if let Some(Known::OneOf(choices)) = self.registers.get(&register) { Some(choices) } else { None }
    }

    /// Each way to combine the strings of some registers.
    fn combine(
        &self,
        registers: impl IntoIterator<Item = usize>,
        join: impl Fn(&OsStr, &OsStr) -> OsString,
    ) -> Option<Known> {
        let mut registers = registers.into_iter();
        let first: Vec<OsString> = self.choices(registers.next()?)?.to_vec();
        let all = registers.try_fold(first, |heads: Vec<OsString>, register| -> Option<Vec<OsString>> {
            let tails = self.choices(register).filter(|tails| heads.len() * tails.len() <= MOST_CHOICES)?;
            let pairs = heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail)));
            pairs.map(|(head, tail)| Some(join(head, tail)).filter(|text| could_be_path(text))).collect()
        });
        all.map(Known::OneOf)
    }

    /// Follows one instruction, and says whether it is a `require`.
    fn step(&mut self, op: &Op, function: &Function) -> bool {
        let mut is_required = false;
        let result = match *op {
            Op::Move { src, .. } | Op::ToString { src, .. } => self.registers.get(&src.index()).cloned(),
            Op::NewString { literal, .. } | Op::LoadLiteral { literal, .. } => {
                match &function.literals[literal.index()] {
                    Literal::String(text) => {
                        Some(OsStr::from_bytes(&text.bytes)).filter(|text| could_be_path(text)).map(one)
                    }
                    _ => None,
                }
            }
            Op::GetConst { name, .. } | Op::GetConstIn { name, .. } | Op::GetGlobal { name, .. } => {
                let name = self.name(name);
                // The VM autoloads it.
                self.needs.extend((name == "Gem").then(|| Need::Feature("rubygems".into())));
                Some(Known::Named(name))
            }
            Op::NewArray { items, .. } => items
                .indices()
                .map(|item| self.choices(item))
                .collect::<Option<Vec<_>>>()
                .map(|all| Known::List(all.concat())),
            Op::Interpolate { parts, .. } => self.combine(parts.indices(), concatenate),
            Op::Binary { operator: Operator::Add, lhs, rhs, .. } => {
                self.combine([lhs, rhs].map(Reg::index), concatenate)
            }
            Op::Binary { operator: Operator::ShiftLeft, lhs, rhs, .. } => self.add_folders(lhs.index(), [rhs.index()]),
            Op::Call { args, call, .. } => {
                let call = &function.calls[call.index()];
                is_required = self.name(call.name).starts_with("require");
                self.call(call, args, function)
            }
            _ => None,
        };
        op.each_operand(|operand| match (operand, &result) {
            (Operand::Write(dst), Some(known)) => drop(self.registers.insert(dst.index(), known.clone())),
            (Operand::Write(dst) | Operand::Update(dst), _) => drop(self.registers.remove(&dst.index())),
            (Operand::Writes(span), _) => span.indices().for_each(|dst| drop(self.registers.remove(&dst))),
            _ => {}
        });
        is_required
    }

    fn call(&mut self, call: &CallInfo, args: Span, function: &Function) -> Option<Known> {
        let (this, first) = (args.first.index(), args.first.index() + 1);
        let arguments = first..first + call.positional as usize;
        let receiver = match (call.kind, self.registers.get(&this)) {
            (CallKind::Private | CallKind::Variable | CallKind::Primitive, _) => "Kernel".into(),
            (_, Some(Known::Named(name))) => name.clone(),
            _ => String::new(),
        };
        let folder = self.folder.clone();
        match (&*receiver, &*self.name(call.name), arguments.len()) {
            ("Kernel", "require", 1) => self.ask(first, OsStr::to_owned),
            ("Kernel", "require_relative", 1) => self.ask(first, |name| expand(name, &folder)),
            // Programs often have a `load` of their own, or load their users' files.
            ("Kernel", "load", 1 | 2) if self.choices(first).is_some() => self.ask(first, OsStr::to_owned),
            (_, "autoload", 2) => self.ask(first + 1, OsStr::to_owned),
            ("Kernel", "__dir__", 0) => return Some(one(&folder)),
            ("Kernel", "source_file", 0) => return Some(one(&self.path)),
            (
                "File" | "IO",
                "open" | "new" | "read" | "binread" | "readlines" | "foreach" | "exist?" | "file?",
                1..,
            )
            | (_, "load_file" | "safe_load_file", 1..) => self.open(first),
            ("File", "realpath", 1) => {
                self.open(first);
                return self.registers.get(&first).cloned();
            }
            ("File", "join", _) => return self.combine(arguments, |head, tail| [head, tail].join(OsStr::new("/"))),
            ("File", "expand_path" | "absolute_path" | "realpath", 1 | 2) => return self.combine(arguments, expand),
            ("File", "dirname", 1) => {
                let parent = |path: &OsString| Some(Path::new(path).parent()?.into());
                return self.choices(first)?.iter().map(parent).collect::<Option<_>>().map(Known::OneOf);
            }
            (_, "unshift" | "prepend" | "push" | "append", _) => return self.add_folders(this, arguments),
            (_, "freeze" | "to_s", 0) => return self.registers.get(&this).cloned(),
            (_, "each", 0) => {
                if let (Some(Known::List(items)), BlockArg::Literal(block)) = (self.registers.get(&this), call.block) {
                    self.yielded.insert(function.children[block.index()], items.clone());
                }
            }
            _ => {}
        }
        None
    }

    fn ask(&mut self, register: usize, feature: impl Fn(&OsStr) -> OsString) {
        let features = |names: &[OsString]| names.iter().map(|name| Need::Feature(unrooted(&feature(name)))).collect();
        self.needs = self.choices(register).map_or_else(|| vec![Need::Unknown], features);
    }

    fn open(&mut self, register: usize) {
        let own = self.choices(register).unwrap_or_default().iter().filter_map(|path| below_root(path));
        self.needs = own.map(|path| Need::Data(expand(path, "/".as_ref()).into())).collect();
    }

    /// Notes what is added to `list`, if that is the load path.
    fn add_folders(&mut self, list: usize, added: impl IntoIterator<Item = usize>) -> Option<Known> {
        let is_load_path = |known: &&Known| matches!(known, Known::Named(name) if name == "$:" || name == "$LOAD_PATH");
        let list = self.registers.get(&list).filter(is_load_path)?.clone();
        self.needs = added
            .into_iter()
            .flat_map(|it| self.choices(it).unwrap_or_default())
            .map(|folder| Need::Folder(unrooted(folder)))
            .collect();
        Some(list)
    }
}

fn concatenate(head: &OsStr, tail: &OsStr) -> OsString {
    [head, tail].into_iter().collect()
}

fn one(text: &OsStr) -> Known {
    Known::OneOf(vec![text.into()])
}

fn below_root(path: &OsStr) -> Option<&OsStr> {
    path.as_bytes().strip_prefix(IMAGINARY_ROOT.as_bytes()).map(OsStr::from_bytes)
}

fn unrooted(path: &OsStr) -> OsString {
    below_root(path).unwrap_or(path).into()
}

fn could_be_path(text: &OsStr) -> bool {
    text.len() <= 4096 && !text.as_bytes().contains(&0)
}

/// As `File.expand_path` does it.
fn expand(name: &OsStr, base: &OsStr) -> OsString {
    let mut path = PathBuf::new();
    for part in Path::new(base).join(name).components() {
        match part {
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            part => path.push(part),
        }
    }
    path.into()
}
