//! Memory that holds machine code.
//!
//! Apple's systems kill a process that runs code from ordinary memory, and give no error first. macOS has a kind of
//! memory for code, which it refuses openly to a game without the entitlement. iOS and its kin have none.

use std::io;

pub(super) struct Executable(memory::Memory);

impl Executable {
    /// Fails where a program may never make code.
    pub fn check_platform() -> io::Result<()> {
        match cfg!(all(target_vendor = "apple", not(target_os = "macos"))) {
            true => Err(io::Error::other("this platform runs only linked code; see npcc build --emit object")),
            false => Ok(()),
        }
    }

    /// A copy of some code.
    pub fn new(code: &[u8]) -> io::Result<Self> {
        Self::check_platform()?;
        let memory = memory::filled(code)?;
        flush_instruction_cache(memory.as_ptr(), code.len());
        Ok(Self(memory))
    }

    pub fn start(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }
}

#[cfg(not(target_os = "macos"))]
mod memory {
    pub type Memory = memmap2::Mmap;

    pub fn filled(code: &[u8]) -> std::io::Result<Memory> {
        let mut memory = memmap2::MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(code);
        memory.make_exec()
    }
}

#[cfg(target_os = "macos")]
mod memory {
    use std::{io, ptr};

    pub struct Memory {
        start: usize,
        len: usize,
    }

    pub fn filled(code: &[u8]) -> io::Result<Memory> {
        let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
        // SAFETY: it maps new memory, wherever there is room.
        let start = unsafe { libc::mmap(ptr::null_mut(), code.len(), access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            let (error, entitlement) = (io::Error::last_os_error(), "com.apple.security.cs.allow-jit");
            return Err(io::Error::other(format!("{error}; a hardened game needs the entitlement {entitlement}")));
        }
        // On Apple silicon a thread may either write such memory or run it, and says which.
        // SAFETY: the memory is as long as the code, and this thread runs none of its kind while it may write.
        unsafe {
            #[cfg(target_arch = "aarch64")]
            libc::pthread_jit_write_protect_np(0);
            ptr::copy_nonoverlapping(code.as_ptr(), start.cast(), code.len());
            #[cfg(target_arch = "aarch64")]
            libc::pthread_jit_write_protect_np(1);
        }
        Ok(Memory { start: start.expose_provenance(), len: code.len() })
    }

    impl Memory {
        pub fn as_ptr(&self) -> *const u8 {
            ptr::with_exposed_provenance(self.start)
        }
    }

    impl Drop for Memory {
        fn drop(&mut self) {
            // SAFETY: `filled` mapped this range, and its code is promised only for as long as `self` lives.
            unsafe { libc::munmap(self.as_ptr().cast_mut().cast(), self.len) };
        }
    }
}

/// On aarch64, instructions that were written as data are not otherwise certain to be seen.
#[cfg(target_arch = "aarch64")]
fn flush_instruction_cache(start: *const u8, len: usize) {
    unsafe extern "C" {
        #[cfg(target_vendor = "apple")]
        fn sys_icache_invalidate(start: *const u8, len: usize);
        #[cfg(windows)]
        fn FlushInstructionCache(process: isize, start: *const u8, len: usize) -> i32;
        #[cfg(not(any(target_vendor = "apple", windows)))]
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    // SAFETY: each is given a range that is mapped, and -1 stands for this process on Windows.
    unsafe {
        #[cfg(target_vendor = "apple")]
        sys_icache_invalidate(start, len);
        #[cfg(windows)]
        FlushInstructionCache(-1, start, len);
        #[cfg(not(any(target_vendor = "apple", windows)))]
        __clear_cache(start, start.add(len));
    }
}

#[cfg(not(target_arch = "aarch64"))]
fn flush_instruction_cache(_: *const u8, _: usize) {}
