//! The arguments of `spawn` and its kin: a program, its environment, and how its process is to be prepared.

use std::{
    ffi::{CString, OsStr, OsString},
    io,
    os::{
        fd::RawFd,
        unix::{ffi::OsStrExt, process::CommandExt},
    },
    path::PathBuf,
    process,
};

use libc::{EBADF, ENOEXEC, O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY};

use super::{identity, limits, sys};
use crate::{
    io::{
        control::settle,
        file::{ToPath, to_u32},
        open::{Opening, open_path},
        try_io,
    },
    prelude::*,
    support::to_i32,
    system::{errno::OrRaise, files},
};

/// A command line with any of these needs a shell.
const SHELL_CHARACTERS: &[u8] = b"*?{}[]<>()~&|\\$;'`\"\n#";
/// So does one that starts with any of these.
const SHELL_WORDS: &str = "! . : alias bg break case cd command continue do done elif else esac eval exec exit \
    export fc fg fi for getopts hash if in jobs read readonly return set shift then times trap type ulimit umask \
    unalias unset until wait while";

/// What one of the child's descriptors is to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Parent(RawFd),
    /// Another of the child's own.
    Child(RawFd),
    Closed,
}

/// What the child does between `fork` and `exec`.
#[derive(Clone, Default)]
struct Preparation {
    descriptors: Vec<(RawFd, Source)>,
    /// Inheritable descriptors that are not to be inherited.
    hidden: Vec<RawFd>,
    process_group: Option<i32>,
    limits: Vec<(i32, libc::rlimit)>,
    umask: Option<libc::mode_t>,
    directory: Option<CString>,
    user: Option<u32>,
    group: Option<u32>,
}

impl Preparation {
    /// The parent's descriptor for each standard stream, if choosing those and a directory is all there is to do.
    fn only_streams(&self) -> Option<[RawFd; 3]> {
        let Preparation {
            descriptors, hidden, process_group: None, limits, umask: None, user: None, group: None, ..
        } = self
        else {
            return None;
        };
        let mut streams = [0, 1, 2];
        for &(fd, source) in descriptors {
            *streams.get_mut(fd as usize)? = match source {
                Source::Parent(from) => from,
                Source::Child(other) => *streams.get(other as usize)?,
                Source::Closed => return None,
            };
        }
        (hidden.is_empty() && limits.is_empty()).then_some(streams)
    }

    fn run(&self) -> io::Result<()> {
        self.process_group.map(|group| sys::setpgid(0, group)).transpose()?;
        self.limits.iter().try_for_each(|(resource, limit)| sys::set_limit(*resource, limit).map(drop))?;
        self.umask.map(files::umask);
        self.hidden.iter().for_each(|&fd| drop(files::set_close_on_exec(fd, true)));
        for &(fd, source) in &self.descriptors {
            match source {
                Source::Parent(from) | Source::Child(from) => files::dup2(from, fd)?,
                Source::Closed => files::set_close_on_exec(fd, true).unwrap_or(0),
            };
        }
        // Other programs expect their standard streams to block.
        (0..3).for_each(|fd| drop(files::set_nonblocking(fd, false)));
        self.directory.as_deref().map(files::chdir).transpose()?;
        self.group.map(sys::setgid).transpose()?;
        self.user.map(sys::setuid).transpose().map(drop)
    }
}

/// A program to start.
#[derive(Default)]
pub(super) struct Command {
    /// The program as it was named, for messages.
    pub name: Vec<u8>,
    /// Its arguments, from the zeroth.
    words: Vec<OsString>,
    program: OsString,
    variables: Vec<(OsString, Option<OsString>)>,
    clears_environment: bool,
    closes_others: bool,
    preparation: Preparation,
    /// Descriptors that were opened only for the child's sake.
    temporary: Vec<RawFd>,
}

impl Drop for Command {
    fn drop(&mut self) {
        self.temporary.iter().for_each(|&fd| drop(files::close(fd)));
    }
}

/// A string for the system, which cannot hold a NUL.
pub(super) fn to_os_string(vm: &Vm, value: Value) -> Result<OsString> {
    let text = vm.to_str(value)?;
    if text.bytes().contains(&0) {
        Err(vm.argument_error("string contains null byte"))
    } else {
        Ok(OsStr::from_bytes(text.bytes()).into())
    }
}

pub(super) fn try_hash(vm: &Vm, value: Option<&Value>) -> Result<Option<Hash>> {
    let candidate = value.filter(|value| value.as_string().is_none() && value.as_array().is_none());
    candidate.map_or(Ok(None), |&value| vm.try_convert(value, "Hash", "to_hash", Value::as_hash))
}

pub(super) fn to_flag(vm: &Vm, name: &str, value: Value) -> Result<bool> {
    match value {
        Value::NIL | Value::FALSE | Value::TRUE => Ok(value.is_truthy()),
        _ => Err(vm.argument_error(format!("expected true or false as {name}: {}", vm.inspect(value)?))),
    }
}

fn to_descriptor(vm: &Vm, value: Value) -> Result<RawFd> {
    let fd = match value.as_symbol().map(|name| name.bytes(vm)) {
        Some(b"in") => 0,
        Some(b"out") => 1,
        Some(b"err") => 2,
        _ if value.as_fixnum().is_some() => to_i32(vm, value)?,
        _ => match try_io(vm, value)?.ok_or_else(|| vm.argument_error("wrong exec redirect"))? {
            io if io.writer.is_some() => {
                return Err(vm.argument_error("duplex IO doesn't correspond to a file descriptor"));
            }
            io => settle(vm, io)?,
        },
    };
    if fd < 0 { Err(vm.argument_error("negative file descriptor")) } else { Ok(fd) }
}

impl Command {
    /// Reads `[env,] command... [, options]`. It returns the options for the caller to go through.
    pub fn parse(vm: &Vm, mut args: &[Value], may_use_shell: bool) -> Result<(Command, Option<Hash>)> {
        let mut command = Command::default();
        let options = try_hash(vm, args.last())?.inspect(|_| args = &args[..args.len() - 1]);
        if let Some(variables) = try_hash(vm, args.first())? {
            command.set_variables(vm, variables)?;
            args = &args[1..];
        }
        vm.check_arity(args.len(), 1, None)?;
        let pair = vm.try_array(args[0])?;
        if pair.is_some_and(|pair| pair.len() != 2) {
            return Err(vm.argument_error("wrong first argument"));
        }
        command.program =
            to_os_string(vm, vm.convert::<ToPath>(pair.map_or(args[0], |pair| pair.at(0)))?.text.value())?;
        command.words.push(pair.map_or(Ok(command.program.clone()), |pair| to_os_string(vm, pair.at(1)))?);
        command.name = command.program.as_bytes().into();
        for &word in &args[1..] {
            command.words.push(to_os_string(vm, word)?);
        }
        if may_use_shell && args.len() == 1 && pair.is_none() {
            command.split_line();
        }
        Ok((command, options))
    }

    fn split_line(&mut self) {
        let line = std::mem::take(&mut self.program);
        let words = line.as_bytes().split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
        self.words = words.map(|word| OsStr::from_bytes(word).into()).collect();
        self.program = self.words.first().cloned().unwrap_or_default();
        if line.as_bytes().iter().any(|byte| SHELL_CHARACTERS.contains(byte))
            || self.program.as_bytes().iter().take_while(|&&byte| byte != b'/').any(|&byte| byte == b'=')
            || SHELL_WORDS.split(' ').any(|word| self.program == word)
        {
            (self.program, self.words) = ("/bin/sh".into(), vec!["sh".into(), "-c".into(), line]);
        } else {
            self.name = self.program.as_bytes().into();
        }
    }

    pub fn set_variables(&mut self, vm: &Vm, variables: Hash) -> Result<()> {
        for (name, value) in variables.iter() {
            let name = to_os_string(vm, name)?;
            if name.as_bytes().contains(&b'=') {
                return Err(vm.argument_error(format!("environment name contains a equal : {}", name.display())));
            }
            self.variables.push((name, value.non_nil().map(|value| to_os_string(vm, value)).transpose()?));
        }
        Ok(())
    }

    pub fn redirect(&mut self, vm: &Vm, fd: RawFd, source: Source) -> Result<()> {
        if self.preparation.descriptors.iter().any(|&(taken, _)| taken == fd) {
            return Err(vm.argument_error(format!("fd {fd} specified twice")));
        }
        self.preparation.descriptors.push((fd, source));
        Ok(())
    }

    /// Has a descriptor closed once the child has started.
    pub fn lend(&mut self, fd: RawFd) -> Source {
        self.temporary.push(fd);
        Source::Parent(fd)
    }

    fn source(&mut self, vm: &Vm, value: Value, targets: &[RawFd]) -> Result<Source> {
        let (path, flags, permissions) = match (value.as_symbol().map(|name| name.bytes(vm)), value.as_array()) {
            (Some(b"close"), _) => return Ok(Source::Closed),
            (Some(name), _) if !matches!(name, b"in" | b"out" | b"err") => {
                return Err(vm.argument_error([b"wrong exec redirect symbol: ", name].concat()));
            }
            (_, Some(list)) if list.at(0) == vm.symbol("child").value() => {
                return to_descriptor(vm, list.at(1)).map(Source::Child);
            }
            (_, Some(list)) => {
                (list.at(0), Opening::parse(vm, list.get(1), None, Keywords(None))?.flags, list.at(2).non_nil())
            }
            _ if value.as_string().is_some() => {
                let is_output = targets.iter().all(|fd| matches!(fd, 1 | 2));
                (value, if is_output { O_WRONLY | O_CREAT | O_TRUNC } else { O_RDONLY }, None)
            }
            (None, _) if !value.is_integer() && !vm.responds_to(value, "to_io", true)? => {
                return Err(vm.argument_error("wrong exec redirect action"));
            }
            _ => return to_descriptor(vm, value).map(Source::Parent),
        };
        let permissions = permissions.map_or(Ok(0o644), |bits| to_u32(vm, bits))?;
        Ok(self.lend(open_path(vm, &vm.convert(path)?, flags, Some(permissions))?))
    }

    /// Takes an option of `spawn`. It says whether it is one.
    pub fn try_option(&mut self, vm: &Vm, key: Value, value: Value) -> Result<bool> {
        let plan = &mut self.preparation;
        match key.as_symbol().map(|name| name.text(vm)).as_deref() {
            Some("unsetenv_others") => self.clears_environment = to_flag(vm, "unsetenv_others", value)?,
            Some("close_others") => self.closes_others = to_flag(vm, "close_others", value)?,
            Some("chdir") => plan.directory = Some(vm.convert::<ToPath>(value)?.c_str().into()),
            Some("umask") => plan.umask = Some(to_u32(vm, value)? as libc::mode_t),
            Some("uid") => plan.user = Some(identity::to_user(vm, value)?),
            Some("gid") => plan.group = Some(identity::to_group(vm, value)?),
            Some("pgroup") if !value.is_truthy() => {}
            Some("pgroup") => match if value == Value::TRUE { 0 } else { to_i32(vm, value)? } {
                group @ ..0 => return Err(vm.argument_error(format!("negative process group ID : {group}"))),
                group => plan.process_group = Some(group),
            },
            Some(name) if name.starts_with("rlimit_") => {
                let resource = limits::resource_named(&name["rlimit_".len()..].to_ascii_uppercase());
                let resource =
                    resource.ok_or_else(|| vm.argument_error(format!("wrong exec rlimit option: {name}")))?;
                let pair = vm.try_array(value)?.unwrap_or_else(|| vm.array(&[value]));
                plan.limits.push((resource, limits::to_limit(vm, pair.at(0), pair.get(1))?));
            }
            Some("in" | "out" | "err") | None if key.as_string().is_none() => {
                let keys = key.as_array().unwrap_or_else(|| vm.array(&[key]));
                let targets = keys.iter().map(|key| to_descriptor(vm, key)).collect::<Result<Vec<_>>>()?;
                let source = self.source(vm, value, &targets)?;
                targets.into_iter().try_for_each(|fd| self.redirect(vm, fd, source))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes options, all of which must be those of `spawn`.
    pub fn set_options(&mut self, vm: &Vm, options: Option<Hash>) -> Result<()> {
        for (key, value) in options.into_iter().flat_map(Hash::iter) {
            if !self.try_option(vm, key, value)? {
                let name = key.as_symbol().map(|name| format!(" symbol: {}", name.text(vm))).unwrap_or_default();
                return Err(vm.argument_error(format!("wrong exec option{name}")));
            }
        }
        Ok(())
    }

    fn executable(&self) -> io::Result<PathBuf> {
        use std::os::unix::fs::PermissionsExt;
        if self.program.as_bytes().contains(&b'/') {
            return Ok(self.program.clone().into());
        }
        let own = self.variables.iter().rfind(|(name, _)| name == "PATH").and_then(|(_, value)| value.clone());
        let folders = own.or_else(|| std::env::var_os("PATH")).unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
        std::env::split_paths(&folders)
            .map(|folder| PathBuf::from(".").join(folder).join(&self.program))
            .find(|path| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0))
            .ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT))
    }

    /// Copies each source to above every target, so that the child can put them in place in any order.
    fn arrange_descriptors(&mut self) -> io::Result<()> {
        let descriptors = &mut self.preparation.descriptors;
        descriptors.sort_by_key(|(_, source)| (*source == Source::Closed, matches!(source, Source::Child(_))));
        let above = descriptors.iter().map(|(fd, _)| fd.saturating_add(1)).fold(3, RawFd::max);
        for (fd, source) in descriptors {
            if let Source::Parent(from) = source {
                *from = files::fcntl(*from, libc::F_DUPFD_CLOEXEC, above)?;
                self.temporary.push(*from);
                // The channel that reports a failed `exec` must not get the number of a target.
                if files::fcntl(*fd, libc::F_GETFD, 0).is_err() {
                    self.temporary.push(files::fcntl(*from, libc::F_DUPFD_CLOEXEC, *fd)?);
                }
            }
        }
        if self.closes_others {
            let open = std::fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
            self.preparation.hidden = open.filter(|&fd: &RawFd| fd > 2).collect();
        }
        Ok(())
    }

    fn unprepared(&self) -> io::Result<process::Command> {
        let mut command = process::Command::new(self.executable()?);
        command.arg0(&self.words[0]).args(&self.words[1..]);
        if self.clears_environment {
            command.env_clear();
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }

    fn prepared(&self) -> io::Result<process::Command> {
        let (mut command, preparation) = (self.unprepared()?, self.preparation.clone());
        sys::before_exec(&mut command, move || preparation.run());
        Ok(command)
    }

    /// With nothing to run in the child, the standard library does not fork, which costs more as the heap grows.
    fn spawn_with_streams(&self, streams: [RawFd; 3]) -> io::Result<process::Child> {
        let [input, output, errors] =
            streams.map(|fd| files::set_nonblocking(fd, false).and_then(|_| files::own_copy(fd)));
        let mut command = self.unprepared()?;
        self.preparation.directory.as_ref().map(|path| command.current_dir(OsStr::from_bytes(path.as_bytes())));
        command.stdin(input?).stdout(output?).stderr(errors?).spawn()
    }

    /// Starts the program.
    pub fn spawn(&mut self) -> io::Result<process::Child> {
        self.arrange_descriptors()?;
        match self.preparation.only_streams().map(|streams| self.spawn_with_streams(streams)) {
            // Only after a fork does a script with no `#!` go to the shell, or a closed stream stay closed.
            Some(result) if !matches!(result.as_ref().map_err(io::Error::raw_os_error), Err(Some(ENOEXEC | EBADF))) => {
                result
            }
            _ => self.prepared()?.spawn(),
        }
    }

    /// Replaces this process with the program. It returns only an error.
    pub fn exec(&mut self) -> io::Result<()> {
        self.arrange_descriptors()?;
        Err(self.prepared()?.exec())
    }

    /// Raises for a failure to start, naming the directory if that is what is missing.
    pub fn checked<T>(&self, vm: &Vm, result: io::Result<T>) -> Result<T> {
        let is_missing = |path: &&CString| result.is_err() && files::stat_at(libc::AT_FDCWD, path, true).is_err();
        let subject =
            self.preparation.directory.as_ref().filter(is_missing).map_or(&self.name[..], |path| path.as_bytes());
        result.or_raise_for(vm, subject)
    }
}
