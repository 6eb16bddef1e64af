//! The system calls under `socket`. An address is a string of the bytes of a `sockaddr`, and no call blocks: one that
//! would returns nil, and the Ruby side waits.
#![allow(unsafe_code)]

mod names;

use std::{ffi::c_int, io, os::fd::RawFd};

use libc::{sockaddr, socklen_t};
use vernacular_core::{
    io::{Io, Mode, Streaming},
    numeric::ToSmallInt as Int,
    prelude::*,
    support::check_size,
    system::{
        errno::OrRaise,
        files::{self as sys, checked},
    },
};

#[setup]
fn define_constants(vm: &Vm) -> Result<()> {
    vm.define_class("Socket", vm.define_class("BasicSocket", vm.builtin_module("IO")));
    let module = vm.define_module("Socket::Constants");
    let constants = constants! {
        AF_UNSPEC AF_INET AF_INET6 AF_UNIX AF_LOCAL AF_APPLETALK AF_IPX PF_UNSPEC PF_INET PF_INET6 PF_UNIX PF_LOCAL
        PF_APPLETALK PF_IPX SOCK_STREAM SOCK_DGRAM SOCK_RAW SOCK_RDM SOCK_SEQPACKET IPPROTO_IP IPPROTO_ICMP IPPROTO_TCP
        IPPROTO_UDP IPPROTO_IPV6 IPPROTO_RAW IPPROTO_HOPOPTS SOL_SOCKET SO_DEBUG SO_REUSEADDR SO_REUSEPORT SO_TYPE SO_ERROR
        SO_DONTROUTE SO_BROADCAST SO_SNDBUF SO_RCVBUF SO_KEEPALIVE SO_OOBINLINE SO_LINGER SO_RCVLOWAT SO_SNDLOWAT
        SO_RCVTIMEO SO_SNDTIMEO SO_ACCEPTCONN SO_TIMESTAMP TCP_NODELAY TCP_MAXSEG TCP_KEEPINTVL TCP_KEEPCNT IP_TTL IP_TOS
        IP_HDRINCL IP_MULTICAST_IF IP_MULTICAST_TTL IP_MULTICAST_LOOP IP_ADD_MEMBERSHIP IP_DROP_MEMBERSHIP IPV6_V6ONLY
        IPV6_UNICAST_HOPS IPV6_MULTICAST_HOPS MSG_OOB MSG_PEEK MSG_DONTROUTE MSG_EOR MSG_TRUNC MSG_CTRUNC MSG_WAITALL
        MSG_DONTWAIT SHUT_RD SHUT_WR SHUT_RDWR SOMAXCONN SCM_RIGHTS AI_PASSIVE AI_CANONNAME AI_NUMERICHOST AI_NUMERICSERV
        AI_ADDRCONFIG AI_ALL AI_V4MAPPED NI_MAXHOST NI_NOFQDN NI_NUMERICHOST NI_NAMEREQD NI_NUMERICSERV NI_DGRAM EAI_AGAIN
        EAI_BADFLAGS EAI_FAIL EAI_FAMILY EAI_MEMORY EAI_NODATA EAI_NONAME EAI_SERVICE EAI_SOCKTYPE EAI_SYSTEM INADDR_ANY
        INADDR_BROADCAST INADDR_LOOPBACK INADDR_NONE EAI_OVERFLOW IFNAMSIZ IFF_UP IFF_BROADCAST IFF_LOOPBACK
        IFF_MULTICAST IFF_POINTOPOINT IFF_RUNNING IPV6_MULTICAST_IF IPV6_MULTICAST_LOOP IPV6_TCLASS
    };
    #[cfg(target_os = "linux")]
    let constants = [&constants[..], &constants! {
        MSG_MORE MSG_NOSIGNAL SOCK_CLOEXEC SOCK_NONBLOCK SOL_IP SOL_TCP SOL_UDP SO_PEERCRED TCP_CORK TCP_DEFER_ACCEPT
        TCP_FASTOPEN TCP_INFO TCP_KEEPIDLE TCP_QUICKACK TCP_USER_TIMEOUT
    }].concat();
    for owner in [module, vm.builtin_module("Socket")] {
        constants.iter().for_each(|&(name, number)| vm.define_constant(owner, name, Value::fixnum(number)));
    }
    Ok(())
}

fn binary(vm: &Vm, bytes: &[u8]) -> Str {
    vm.string_in(bytes, Encoding::BINARY)
}

/// Has a call fill a buffer that is big enough for any address or option, and say how much it wrote.
fn with_buffer<T: From<i8> + PartialEq>(
    vm: &Vm,
    call: impl FnOnce(*mut sockaddr, &mut socklen_t) -> T,
) -> io::Result<(T, Str)> {
    let mut buffer = [0u8; 256];
    let mut length = buffer.len() as socklen_t;
    let result = checked(call(buffer.as_mut_ptr().cast(), &mut length))?;
    Ok((result, binary(vm, buffer.get(..length as usize).unwrap_or(&buffer))))
}

fn unless_blocked<T>(vm: &Vm, function: &str, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => Ok(None),
        result => result.map(Some).or_raise_for(vm, function),
    }
}

fn prepared(vm: &Vm, fd: RawFd) -> Result<RawFd> {
    sys::set_close_on_exec(fd, true).and_then(|_| sys::set_nonblocking(fd, true)).or_raise(vm).map(|_| fd)
}

#[primitive]
fn socket_open(vm: &Vm, Int(family): Int, Int(kind): Int, Int(protocol): Int) -> Result<RawFd> {
    // SAFETY: it takes only numbers.
    prepared(vm, checked(unsafe { libc::socket(family, kind, protocol) }).or_raise_for(vm, "socket(2)")?)
}

#[primitive]
fn socket_pair(vm: &Vm, Int(family): Int, Int(kind): Int, Int(protocol): Int) -> Result<Array> {
    let mut ends = [0; 2];
    // SAFETY: it writes two descriptors.
    checked(unsafe { libc::socketpair(family, kind, protocol, ends.as_mut_ptr()) })
        .or_raise_for(vm, "socketpair(2)")?;
    Ok(vm.array(&[prepared(vm, ends[0])?, prepared(vm, ends[1])?].map(|fd| Value::fixnum(fd.into()))))
}

#[primitive]
fn socket_attach(vm: &Vm, socket: Io, Int(fd): Int) -> Result<Io> {
    sys::fstat(fd).or_raise(vm)?;
    socket
        .edit()
        .attach(fd, Mode { read: true, write: true, binary: true, sync: true, duplex: true, ..Mode::default() });
    vm.call(socket, "binmode", &[]).map(|_| socket)
}

/// Connects or binds, and returns the error number, or zero.
#[primitive]
fn socket_join(vm: &Vm, socket: Io, ToStr(address): ToStr, connects: bool) -> Result<c_int> {
    let call = if connects { libc::connect } else { libc::bind };
    // SAFETY: it reads as many bytes as the string has.
    let result = checked(unsafe { call(socket.descriptor(vm)?, address.bytes().as_ptr().cast(), address.len() as _) });
    Ok(result.unwrap_or_else(|error| vernacular_core::system::errno::number(&error)))
}

#[primitive]
fn socket_listen(vm: &Vm, socket: Io, Int(backlog): Int) -> Result<c_int> {
    // SAFETY: it takes only numbers.
    checked(unsafe { libc::listen(socket.descriptor(vm)?, backlog) }).or_raise_for(vm, "listen(2)")
}

#[primitive]
fn socket_shutdown(vm: &Vm, socket: Io, Int(how): Int) -> Result<c_int> {
    sys::shutdown(socket.descriptor(vm)?, how).or_raise_for(vm, "shutdown(2)")
}

/// A new descriptor, and its peer's address.
#[primitive]
fn socket_accept(vm: &Vm, socket: Io) -> Result<Option<Array>> {
    let fd = socket.descriptor(vm)?;
    // SAFETY: it writes no more than the length that it is given.
    let result = with_buffer(vm, |address, length| unsafe { libc::accept(fd, address, length) });
    let Some((fd, peer)) = unless_blocked(vm, "accept(2)", result)? else { return Ok(None) };
    Ok(Some(vm.array(&[Value::fixnum(prepared(vm, fd)?.into()), peer.value()])))
}

#[primitive]
fn socket_address(vm: &Vm, socket: Io, of_peer: bool) -> Result<Str> {
    let (fd, call) = (socket.descriptor(vm)?, if of_peer { libc::getpeername } else { libc::getsockname });
    // SAFETY: it writes no more than the length that it is given.
    let result = with_buffer(vm, |address, length| unsafe { call(fd, address, length) });
    Ok(result.or_raise_for(vm, if of_peer { "getpeername(2)" } else { "getsockname(2)" })?.1)
}

#[primitive]
fn socket_option(vm: &Vm, socket: Io, Int(level): Int, Int(name): Int) -> Result<Str> {
    let fd = socket.descriptor(vm)?;
    // SAFETY: it writes no more than the length that it is given.
    let result = with_buffer(vm, |data, length| unsafe { libc::getsockopt(fd, level, name, data.cast(), length) });
    Ok(result.or_raise_for(vm, "getsockopt(2)")?.1)
}

#[primitive]
fn socket_set_option(vm: &Vm, socket: Io, Int(level): Int, Int(name): Int, ToStr(data): ToStr) -> Result<c_int> {
    let fd = socket.descriptor(vm)?;
    // SAFETY: it reads as many bytes as the string has.
    let result = unsafe { libc::setsockopt(fd, level, name, data.bytes().as_ptr().cast(), data.len() as _) };
    checked(result).or_raise_for(vm, "setsockopt(2)")
}

/// An empty address means the peer.
#[primitive]
fn socket_send(vm: &Vm, socket: Io, ToStr(data): ToStr, Int(flags): Int, ToStr(to): ToStr) -> Result<Option<usize>> {
    let (fd, flags) = (socket.descriptor(vm)?, flags | libc::MSG_DONTWAIT);
    let address = if to.is_empty() { std::ptr::null() } else { to.bytes().as_ptr().cast() };
    // SAFETY: it reads as many bytes as each string has.
    let sent = unsafe { libc::sendto(fd, data.bytes().as_ptr().cast(), data.len(), flags, address, to.len() as _) };
    unless_blocked(vm, "sendto(2)", checked(sent).map(isize::unsigned_abs))
}

/// Some bytes, and their sender's address.
#[primitive]
fn socket_receive(vm: &Vm, socket: Io, ToInt(most): ToInt, Int(flags): Int) -> Result<Option<Array>> {
    let most = usize::try_from(most).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let (fd, mut data) = (socket.descriptor(vm)?, vec![0u8; check_size(vm, most)?]);
    // SAFETY: it writes no more than the lengths that it is given.
    let result = with_buffer(vm, |address, length| unsafe {
        libc::recvfrom(fd, data.as_mut_ptr().cast(), most, flags | libc::MSG_DONTWAIT, address, length)
    });
    let pair = |(count, sender): (isize, Str)| [binary(vm, &data[..count.unsigned_abs().min(most)]), sender];
    Ok(unless_blocked(vm, "recvfrom(2)", result)?.map(|received| vm.array_from(pair(received))))
}
