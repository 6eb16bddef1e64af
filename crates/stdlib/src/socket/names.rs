//! The names of hosts and services, and the families of addresses.

use std::{
    ffi::{CStr, CString, c_int},
    mem::offset_of,
    ptr,
};

use vernacular_core::{
    numeric::ToSmallInt as Int,
    prelude::*,
    system::{errno::OrRaise, files::checked},
};

use super::binary;

const FAMILY_AT: usize = offset_of!(libc::sockaddr, sa_family);
const FAMILY_SIZE: usize = size_of::<libc::sa_family_t>();

fn check_resolved(vm: &Vm, function: &str, code: c_int) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: it returns a static string.
    let reason = unsafe { CStr::from_ptr(libc::gai_strerror(code)) }.to_string_lossy();
    let (class, code) = (vm.builtin_module("Socket::ResolutionError"), Value::fixnum(code.into()));
    Err(vm.error_with(class, format!("{function}: {reason}"), &[("@error_code", code)]))
}

fn until_nul(vm: &Vm, buffer: &[u8]) -> Str {
    vm.string(CStr::from_bytes_until_nul(buffer).map_or(buffer, CStr::to_bytes))
}

#[primitive]
fn socket_family(_: &Vm, address: Str) -> Option<u16> {
    let bytes = address.bytes().get(FAMILY_AT..FAMILY_AT + FAMILY_SIZE)?;
    Some(libc::sa_family_t::from_ne_bytes(bytes.try_into().ok()?) as _)
}

#[primitive]
fn socket_unix_address(vm: &Vm, ToStr(path): ToStr) -> Result<Str> {
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    address[FAMILY_AT..][..FAMILY_SIZE].copy_from_slice(&(libc::AF_UNIX as libc::sa_family_t).to_ne_bytes());
    let room = &mut address[offset_of!(libc::sockaddr_un, sun_path)..];
    let (given, most) = (path.len(), room.len());
    let refuse = || vm.argument_error(format!("too long unix socket path ({given} bytes given but {most} bytes max)"));
    room.get_mut(..given).ok_or_else(refuse)?.copy_from_slice(path.bytes());
    Ok(binary(vm, &address))
}

#[method(Socket, "gethostname", singleton)]
fn own_name(vm: &Vm, _: Value) -> Result<Str> {
    let mut name = [0u8; 256];
    // SAFETY: it writes no more than the length that it is given.
    checked(unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) }).or_raise(vm)?;
    Ok(until_nul(vm, &name))
}

/// Rows of an address, its family, type and protocol, and its canonical name. `wanted` has the three numbers and flags.
#[primitive]
fn socket_resolve(vm: &Vm, host: Value, service: Value, wanted: Array) -> Result<Array> {
    let c_string = |value: Value| {
        CString::new(vm.to_str(value)?.bytes()).map_err(|_| vm.argument_error("string contains null byte"))
    };
    let (host, service) = (host.non_nil().map(c_string).transpose()?, service.non_nil().map(c_string).transpose()?);
    let [host, service] = [&host, &service].map(|text| text.as_deref().map_or(ptr::null(), CStr::as_ptr));
    // SAFETY: all zeros is an `addrinfo` that asks for anything.
    let mut hints: libc::addrinfo = unsafe { std::mem::zeroed() };
    let number = |index| vm.convert(wanted.at(index)).map(|Int(number)| number);
    (hints.ai_family, hints.ai_socktype, hints.ai_protocol, hints.ai_flags) =
        (number(0)?, number(1)?, number(2)?, number(3)?);
    let (mut list, rows) = (ptr::null_mut(), vm.array(&[]));
    // SAFETY: the strings outlive the call, and the list that it makes is read only until it is freed.
    unsafe {
        check_resolved(vm, "getaddrinfo(3)", libc::getaddrinfo(host, service, &hints, &mut list))?;
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ai_next.as_ref()) {
            let address = binary(vm, std::slice::from_raw_parts(entry.ai_addr.cast(), entry.ai_addrlen as usize));
            let name =
                (!entry.ai_canonname.is_null()).then(|| vm.string(CStr::from_ptr(entry.ai_canonname).to_bytes()));
            let [family, kind, protocol] =
                [entry.ai_family, entry.ai_socktype, entry.ai_protocol].map(|number| Value::fixnum(number.into()));
            rows.push(vm.array(&[address.value(), family, kind, protocol, name.into()]));
        }
        libc::freeaddrinfo(list);
    }
    Ok(rows)
}

/// The host and the service of an address.
#[primitive]
fn socket_describe(vm: &Vm, ToStr(address): ToStr, Int(flags): Int) -> Result<Array> {
    const ROOM: usize = libc::NI_MAXHOST as usize;
    // The call reads a whole, aligned structure of the address's family.
    let mut storage = [0u64; size_of::<libc::sockaddr_storage>() / 8];
    let (mut host, mut service, length) = ([0u8; ROOM], [0u8; ROOM], address.len().min(size_of_val(&storage)));
    // SAFETY: each buffer has the length that goes with it.
    let code = unsafe {
        ptr::copy_nonoverlapping(address.bytes().as_ptr(), storage.as_mut_ptr().cast(), length);
        let (host, service) = (host.as_mut_ptr().cast(), service.as_mut_ptr().cast());
        libc::getnameinfo(storage.as_ptr().cast(), length as _, host, ROOM as _, service, ROOM as _, flags)
    };
    check_resolved(vm, "getnameinfo", code)?;
    Ok(vm.array_from([until_nul(vm, &host), until_nul(vm, &service)]))
}

/// The IPv4 and IPv6 addresses of the interfaces that are up.
#[primitive]
fn socket_own_addresses(vm: &Vm, _: Value) -> Result<Array> {
    let (mut list, addresses) = (ptr::null_mut(), vm.array(&[]));
    // SAFETY: the list is read only until it is freed, and each address has the size of its family's structure.
    unsafe {
        checked(libc::getifaddrs(&mut list)).or_raise_for(vm, "getifaddrs")?;
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ifa_next.as_ref()) {
            let length = match entry.ifa_addr.as_ref().map(|address| address.sa_family.into()) {
                _ if entry.ifa_flags & libc::IFF_UP as u32 == 0 => continue,
                Some(libc::AF_INET) => size_of::<libc::sockaddr_in>(),
                Some(libc::AF_INET6) => size_of::<libc::sockaddr_in6>(),
                _ => continue,
            };
            addresses.push(binary(vm, std::slice::from_raw_parts(entry.ifa_addr.cast(), length)));
        }
        libc::freeifaddrs(list);
    }
    Ok(addresses)
}
