//! `Dir.glob`: walking directories for the paths that match a pattern.

use std::{ffi::CString, os::unix::ffi::OsStringExt};

use super::{
    DirData,
    pattern::{Flags, expand_braces, first_wildcard_end, literal, matches_name},
};
use crate::{
    io::{encoding::default_external, file::ToPath},
    prelude::*,
    system::files as sys,
};

enum Step<'a> {
    Name(Vec<u8>),
    Wildcard(&'a [u8]),
    /// `**/`
    AnyDirectories,
    /// The end of one of the patterns that are matched together.
    End,
}

struct Walk<'a> {
    vm: &'a Vm,
    /// What relative paths start from, with a slash at its end.
    base: &'a [u8],
    steps: Vec<Step<'a>>,
    flags: Flags,
    found: Vec<Vec<u8>>,
}

impl Walk<'_> {
    fn is_end(&self, step: usize) -> bool {
        matches!(self.steps[step], Step::End)
    }

    fn full_path(&self, path: &[u8]) -> Option<CString> {
        CString::new([if path.starts_with(b"/") { b"" } else { self.base }, path].concat()).ok()
    }

    fn kind(&self, path: &[u8], follow: bool) -> Option<libc::mode_t> {
        Some(sys::stat_at(libc::AT_FDCWD, &self.full_path(path)?, follow).ok()?.st_mode & libc::S_IFMT)
    }

    /// Goes on from a path that has matched all the steps before each of `next`.
    fn arrive(&mut self, path: Vec<u8>, mut next: Vec<usize>, is_listed: bool, below_wildcard: bool) -> Result<()> {
        next.sort_unstable();
        next.dedup();
        let ends = next.extract_if(.., |step| matches!(self.steps[*step], Step::End)).count();
        if ends > 0 && (is_listed || self.kind(&path, false).is_some()) {
            self.found.push(path.clone());
        }
        if next.is_empty() { Ok(()) } else { self.enter(&[&path[..], b"/"].concat(), next, below_wildcard) }
    }

    /// Matches the entries of a directory, whose path is empty or ends in a slash, against some of the steps.
    fn enter(&mut self, directory: &[u8], mut active: Vec<usize>, below_wildcard: bool) -> Result<()> {
        self.vm.safepoint()?;
        // No such path can be opened, and this bounds the recursion.
        if directory.len() > libc::PATH_MAX as usize {
            return Ok(());
        }
        let is_recursive = |step: &usize| matches!(self.steps[*step], Step::AnyDirectories);
        active.extend(active.iter().copied().filter(is_recursive).map(|step| step + 1).collect::<Vec<_>>());
        let must_list = active.iter().any(|&step| !matches!(self.steps[step], Step::Name(_)));
        for &step in &active {
            // A listing has neither the empty name nor a use for the dots.
            if let Step::Name(name) = &self.steps[step]
                && (!must_list || matches!(&name[..], b"" | b".."))
            {
                let path = [directory, name].concat();
                if path.is_empty() && step > 0 && !self.is_end(step - 1) {
                    self.found.extend((self.base != b"./" && self.is_end(step + 1)).then(|| b"/".to_vec()));
                } else {
                    self.arrive(path, vec![step + 1], false, below_wildcard)?;
                }
            }
        }
        let listing = self.full_path(directory).filter(|_| must_list);
        let Some(Ok(listing)) = listing.map(|path| sys::Directory::open(libc::AT_FDCWD, &path)) else { return Ok(()) };
        let mut entries: Vec<_> = listing.map(|entry| (entry.name.into_vec(), entry.kind)).collect();
        entries.sort_unstable();
        let recurses = active.iter().any(|&step| matches!(self.steps[step], Step::AnyDirectories));
        for (name, kind) in entries {
            if name == b".." || name == b"." && (below_wildcard || recurses && !self.flags.has(Flags::DOT_MATCH)) {
                continue;
            }
            let path = [directory, &name].concat();
            let is_plain_directory =
                || kind == libc::DT_DIR || kind == libc::DT_UNKNOWN && self.kind(&path, false) == Some(libc::S_IFDIR);
            let advance = |&step: &usize| match &self.steps[step] {
                Step::Name(wanted) => (*wanted == name).then_some(step + 1),
                Step::Wildcard(pattern) => matches_name(pattern, &name, self.flags).then_some(step + 1),
                Step::End => None,
                Step::AnyDirectories => {
                    (name != b"." && matches_name(b"*", &name, self.flags) && is_plain_directory()).then_some(step)
                }
            };
            let next = active.iter().filter_map(advance).filter(|&step| kind != libc::DT_REG || self.is_end(step));
            self.arrive(path.clone(), next.collect(), true, true)?;
        }
        Ok(())
    }
}

fn steps(pattern: &[u8], flags: Flags) -> Vec<Step<'_>> {
    let (mut parts, mut steps) = (pattern.split(|&byte| byte == b'/').peekable(), Vec::new());
    while let Some(part) = parts.next() {
        let is_last = parts.peek().is_none();
        match part {
            b"**" | b"" if !is_last && matches!(steps.last(), Some(Step::AnyDirectories)) => {}
            b"**" if !is_last => steps.push(Step::AnyDirectories),
            _ => steps.push(literal(part, flags).map_or(Step::Wildcard(part), Step::Name)),
        }
    }
    steps.push(Step::End);
    steps
}

fn search(vm: &Vm, patterns: Value, flags: Flags, [base, sort]: [Option<Value>; 2]) -> Result<Array> {
    if let Some(sort) = sort.filter(|sort| !matches!(*sort, Value::TRUE | Value::FALSE)) {
        return Err(vm.argument_error(format!("expected true or false as sort: {}", vm.inspect(sort)?)));
    }
    let base = base.and_then(Value::non_nil).map(|base| base.downcast::<DirData>().map_or(base, |dir| dir.path.into()));
    let base = base.map(|base| vm.convert::<ToPath>(base)).transpose()?.filter(|base| !base.bytes().is_empty());
    let base = base.map_or(b"./".to_vec(), |base| [base.bytes(), b"/./"].concat());
    let (patterns, paths) = (vm.try_array(patterns)?.unwrap_or_else(|| vm.array(&[patterns])), vm.array(&[]));
    for pattern in patterns.iter() {
        if pattern.as_string().is_some_and(|text| text.encoding().is_ascii_compatible() && text.bytes().contains(&0)) {
            return Err(vm.argument_error("nul-separated glob pattern is deprecated"));
        }
        let pattern: ToPath = vm.convert(pattern)?;
        let encoding = Some(pattern.text.encoding()).filter(|&encoding| encoding != Encoding::US_ASCII);
        // Alternatives below a wildcard are matched in one walk, and so come in the order of their paths.
        let (head, tail) = pattern.bytes().split_at(first_wildcard_end(pattern.bytes(), flags));
        for head in expand_braces(vm, head, flags)?.iter().filter(|head| !head.is_empty()) {
            let alternatives = expand_braces(vm, &[head, tail].concat(), flags)?;
            let (mut walk, mut starts) =
                (Walk { vm, base: &base, steps: Vec::new(), flags, found: Vec::new() }, Vec::new());
            for plain in &alternatives {
                starts.push(walk.steps.len());
                walk.steps.extend(steps(plain, flags));
            }
            walk.enter(b"", starts, false)?;
            let encoding = encoding.unwrap_or_else(|| default_external(vm));
            walk.found.iter().for_each(|path| paths.push(vm.string_in(path, encoding)));
        }
    }
    Ok(paths)
}

#[method(Dir, "glob", singleton)]
fn glob(
    vm: &Vm,
    _: Value,
    patterns: Value,
    flags: Option<Value>,
    keywords: Keywords,
    block: Block,
) -> Result<Option<Array>> {
    let [base, sort, named_flags] = keywords.only(vm, ["base", "sort", "flags"])?;
    let flags = named_flags.or(flags).map_or(Ok(0), |flags| vm.to_i64(flags))? as i32;
    let paths = search(vm, patterns, Flags(flags & !Flags::CASE_FOLD), [base, sort])?;
    if !block.is_given() {
        return Ok(Some(paths));
    }
    paths.iter().try_for_each(|path| block.call(vm, &[path]).map(drop)).map(|()| None)
}

#[method(Dir, "[]", singleton)]
fn glob_each(vm: &Vm, _: Value, patterns: Args, keywords: Keywords) -> Result<Array> {
    let patterns = if let [only] = patterns[..] { only } else { vm.array(&patterns).value() };
    search(vm, patterns, Flags(0), keywords.only(vm, ["base", "sort"])?)
}
