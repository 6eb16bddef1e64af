//! Executable memory. It is writable only while code is copied in, when this thread, the only one that runs it, is
//! busy here.
#![allow(unsafe_code)]

use std::{cell::RefCell, collections::BTreeMap, io, ops::Range, rc::Rc};

/// All of a VM's machine code fits in this, or stays uncompiled.
const CAPACITY: usize = 128 << 20;
const ALIGNMENT: usize = 64;

/// The mapping that holds a VM's machine code.
pub struct CodeSpace {
    start: usize,
    /// The start and end of each free range.
    free: RefCell<BTreeMap<usize, usize>>,
}

/// Some machine code. Dropping it frees its memory.
pub struct MachineCode {
    pub range: Range<usize>,
    space: Rc<CodeSpace>,
}

fn protect(range: &Range<usize>, protection: i32) -> io::Result<()> {
    // SAFETY: the pages are in our mapping, and no code in them is running.
    let failed = unsafe {
        let start = range.start & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        libc::mprotect(start as *mut _, range.end - start, protection) != 0
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl CodeSpace {
    pub fn new() -> io::Result<Rc<CodeSpace>> {
        // SAFETY: a new anonymous mapping affects nothing else.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), CAPACITY, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANON, -1, 0)
        };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = start as usize;
        Ok(Rc::new(CodeSpace { start, free: RefCell::new([(start, start + CAPACITY)].into()) }))
    }

    pub fn add(self: &Rc<Self>, code: &[u8]) -> io::Result<MachineCode> {
        let (size, mut free) = (code.len().next_multiple_of(ALIGNMENT), self.free.borrow_mut());
        let (&start, &end) = free.iter().find(|&(start, end)| end - start >= size).ok_or(io::ErrorKind::OutOfMemory)?;
        let range = start..start + size;
        protect(&range, libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the range is free, and now writable.
        unsafe { (start as *mut u8).copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        protect(&range, libc::PROT_READ | libc::PROT_EXEC)?;
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(range.start, range.end) };
        }
        free.remove(&start);
        free.extend((range.end < end).then_some((range.end, end)));
        Ok(MachineCode { range, space: self.clone() })
    }
}

impl Drop for CodeSpace {
    fn drop(&mut self) {
        // SAFETY: all the code in it has been dropped.
        unsafe { libc::munmap(self.start as *mut _, CAPACITY) };
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        let mut free = self.space.free.borrow_mut();
        let end = free.remove(&self.range.end).unwrap_or(self.range.end);
        let before = free.range(..self.range.start).next_back().filter(|&(_, &end)| end == self.range.start);
        let start = before.map_or(self.range.start, |(&start, _)| start);
        free.insert(start, end);
    }
}
