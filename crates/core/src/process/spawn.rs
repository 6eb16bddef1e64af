//! Starting processes: `spawn`, `system`, backticks, `exec`, `IO.popen` and `fork`.

use std::os::fd::RawFd;

use super::{
    command::{Command, Source, to_flag, try_hash},
    exit_now, shut_down, signal,
    status::{self, Status, reap},
    sys,
};
use crate::{
    concurrency,
    io::{
        self, Io, Mode, Stream,
        open::{Opening, lend},
    },
    prelude::*,
    support,
    system::{errno::OrRaise, files},
};

/// How a shell exits when it cannot run a command.
const NOT_RUN: i32 = 127 << 8;

fn start(vm: &Vm, command: &mut Command) -> Result<std::io::Result<i32>> {
    io::flush_standard(vm)?;
    let started = command.spawn().map(|child| child.id() as i32);
    if started.is_err() {
        status::record(vm, Some(Status { pid: 0, bits: NOT_RUN }))?;
    }
    Ok(started)
}

fn parse(vm: &Vm, args: Args) -> Result<Command> {
    let (mut command, options) = Command::parse(vm, &args, true)?;
    command.set_options(vm, options).map(|()| command)
}

#[method(Kernel, "spawn", module_function)]
#[method(Process, "spawn", singleton)]
fn spawn(vm: &Vm, _: Value, args: Args) -> Result<i32> {
    let mut command = parse(vm, args)?;
    let started = start(vm, &mut command)?;
    command.checked(vm, started)
}

#[method(Kernel, "exec", module_function)]
#[method(Process, "exec", singleton)]
fn exec(vm: &Vm, _: Value, args: Args) -> Result<()> {
    let mut command = parse(vm, args)?;
    io::flush_standard(vm)?;
    let failure = command.exec();
    command.checked(vm, failure)
}

#[method(Kernel, "system", module_function)]
fn system(vm: &Vm, _: Value, args: Args) -> Result<Option<bool>> {
    let (mut command, options) = Command::parse(vm, &args, true)?;
    let options = options.map(|options| options.copy(vm));
    let raises = options.map_or(Ok(None), |options| options.remove(vm, vm.symbol("exception")))?;
    let raises = to_flag(vm, "exception", raises.into())?;
    command.set_options(vm, options)?;
    let started = start(vm, &mut command)?;
    if started.is_err() && !raises {
        return Ok(None);
    }
    let (pid, name) = (command.checked(vm, started)?, std::mem::take(&mut command.name));
    drop(command);
    match reap(vm, pid)? {
        Some(status) if status.bits != 0 && raises => Err(
            vm.runtime_error([format!("Command failed with {}: ", status::outcome(status)).as_bytes(), &name].concat())
        ),
        status => Ok(status.map(|status| status.bits == 0)),
    }
}

/// Joins a stream to a child's standard input, output or both. With no command the child is a fork, and gets `None`.
fn connect(vm: &Vm, class: Class, mut command: Option<Command>, opening: Opening) -> Result<Option<Io>> {
    let (ends, mut for_child) = (vm.array(&[]), Vec::new());
    for (is_wanted, fd) in [(opening.mode.read, 1), (opening.mode.write, 0)] {
        if is_wanted {
            let pipe: [RawFd; 2] = io::with_descriptors(vm, files::pipe).or_raise(vm)?;
            let mut end = opening;
            end.mode = Mode { read: fd == 1, write: fd == 0, sync: true, duplex: true, ..opening.mode };
            ends.push(end.apply(vm, vm.wrap(class, Stream::unopened()), pipe[1 - fd])?.value());
            for_child.push((fd as RawFd, pipe[fd]));
        }
    }
    let close_ends = || ends.iter().try_for_each(|end| io::control::close(vm, vm.convert(end)?));
    let started = (|| match &mut command {
        Some(command) => {
            let sources: Vec<Source> = for_child.iter().map(|&(_, end)| command.lend(end)).collect();
            for_child.iter().zip(sources).try_for_each(|(&(fd, _), source)| command.redirect(vm, fd, source))?;
            let started = start(vm, command)?;
            command.checked(vm, started)
        }
        None => {
            let pid = support::to_i32(vm, vm.call(vm.classes.process, "_fork", &[])?)?;
            for &(fd, end) in &for_child {
                if pid == 0 {
                    files::dup2(end, fd).or_raise(vm)?;
                }
                files::close(end).or_raise(vm)?;
            }
            Ok(pid)
        }
    })();
    let Ok(pid @ 1..) = started else { return vm.ensure(started, close_ends).map(|_| None) };
    let io: Io = vm.convert(ends.at(0))?;
    (io.edit().pid, io.edit().writer) = (Some(pid), ends.get(1).and_then(Value::downcast));
    Ok(Some(io))
}

#[method(IO, "popen", singleton)]
fn popen(vm: &Vm, class: Class, args: Args, block: Block) -> Result {
    let mut args = &args[..];
    let options = try_hash(vm, args.last().filter(|_| args.len() > 1))?.inspect(|_| args = &args[..args.len() - 1]);
    let variables = try_hash(vm, args.first().filter(|_| args.len() > 1))?.inspect(|_| args = &args[1..]);
    vm.check_arity(args.len(), 1, Some(2))?;
    let words = vm.try_array(args[0])?.map(|words| vm.array(words.as_slice()));
    let (mut command, own_options) =
        Command::parse(vm, words.as_ref().map_or(&args[..1], Array::as_slice), words.is_none())?;
    command.set_options(vm, own_options)?;
    variables.map_or(Ok(()), |variables| command.set_variables(vm, variables))?;
    for (key, value) in options.into_iter().flat_map(Hash::iter) {
        command.try_option(vm, key, value)?;
    }
    let opening = Opening::parse(vm, args.get(1).copied(), None, Keywords(options))?;
    let is_fork = words.is_none() && command.name == b"-";
    match connect(vm, class, (!is_fork).then_some(command), opening)? {
        Some(io) => lend(vm, io.value(), block),
        None if block.is_given() => {
            block.call(vm, &[Value::NIL])?;
            io::flush_standard(vm)?;
            exit_now(0)
        }
        None => Ok(Value::NIL),
    }
}

#[method(Kernel, "`", module_function)]
fn backticks(vm: &Vm, _: Value, ToStr(line): ToStr) -> Result<Option<Str>> {
    let (command, opening) = (parse(vm, [line.value()][..].into())?, Opening::parse(vm, None, None, Keywords(None))?);
    let output = |io: Io| {
        let text = io::read::read_all(vm, io);
        // An interrupt, such as a timeout, does not wait for the child.
        io.edit().pid.take_if(|_| text.is_err());
        vm.ensure(text, || io::control::close(vm, io))
    };
    connect(vm, vm.classes.io, Some(command), opening)?.map(output).transpose()
}

#[method(Process, "_fork", singleton)]
fn fork_process(vm: &Vm, _: Value) -> Result<i32> {
    io::flush_all(vm)?;
    if let Some(jit) = vm.jit() {
        jit.prepare_to_fork(vm);
    }
    let pid = sys::fork().or_raise_for(vm, "fork(2)")?;
    if pid == 0 {
        signal::forget_parent(vm);
        concurrency::forget_other_threads(vm);
        crate::numeric::random::forget_seed(vm);
    }
    Ok(pid)
}

#[method(Kernel, "fork", module_function)]
#[method(Process, "fork", singleton)]
fn fork(vm: &Vm, _: Value, block: Block) -> Result<Option<i32>> {
    match support::to_i32(vm, vm.call(vm.classes.process, "_fork", &[])?)? {
        0 if block.is_given() => exit_now(shut_down(vm, block.call(vm, &[]))),
        pid => Ok((pid != 0).then_some(pid)),
    }
}

#[method(Process, "daemon", module_function)]
fn daemon(vm: &Vm, this: Value, keeps_directory: Option<Value>, keeps_streams: Option<Value>) -> Result<i32> {
    let keeps_directory = to_flag(vm, "nochdir", keeps_directory.into())?;
    let keeps_streams = to_flag(vm, "noclose", keeps_streams.into())?;
    // The second fork leaves a process that leads no session, and so can never gain a terminal.
    for is_first in [true, false] {
        if fork_process(vm, this)? != 0 {
            exit_now(0);
        }
        if is_first {
            sys::setsid().or_raise_for(vm, "daemon")?;
        }
    }
    if !keeps_directory {
        files::chdir(c"/").or_raise_for(vm, "daemon")?;
    }
    if !keeps_streams {
        let null = files::open(c"/dev/null", libc::O_RDWR | libc::O_CLOEXEC, 0).or_raise_for(vm, "daemon")?;
        (0..3).try_for_each(|fd| files::dup2(null, fd).map(drop)).and_then(|()| files::close(null)).or_raise(vm)?;
    }
    Ok(0)
}
