//! The processor's floating-point mode. Games often flush denormals to zero, which would change
//! results, so whatever builds or changes a level or a world switches to plain IEEE and back.

/// Holds this thread in the default mode until it is dropped.
pub struct FloatMode {
    host: register::Mode,
}

impl FloatMode {
    #[inline]
    pub fn set() -> Self {
        let mode = Self { host: register::read() };
        mode.switch(register::DEFAULT);
        mode
    }

    pub fn as_the_host_had_it(&self, run: impl FnOnce()) {
        self.switch(self.host);
        run();
        register::write(register::DEFAULT);
    }

    #[inline]
    fn switch(&self, mode: register::Mode) {
        // Writing the register stalls the processor, and most hosts never leave the default.
        if self.host & register::CONTROL != register::DEFAULT {
            register::write(mode);
        }
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        self.switch(self.host);
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Mode = u32;
    /// Round to nearest, keep denormals, and mask all exceptions.
    pub const DEFAULT: Mode = 0x1f80;
    /// The rest are sticky status flags.
    pub const CONTROL: Mode = 0xffc0;

    #[inline]
    pub fn read() -> Mode {
        let mut mode = 0;
        // SAFETY: it writes four bytes to `mode` and nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: `mode` is the default that Rust assumes, or the one this thread came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Mode = u64;
    pub const DEFAULT: Mode = 0;
    pub const CONTROL: Mode = Mode::MAX;

    #[inline]
    pub fn read() -> Mode {
        let mode;
        // SAFETY: reading the control register has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nomem, nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: `mode` is the default that Rust assumes, or the one this thread came with.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// Elsewhere the host must leave the mode at its default.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Mode = u32;
    pub const DEFAULT: Mode = 0;
    pub const CONTROL: Mode = Mode::MAX;

    #[inline]
    pub fn read() -> Mode {
        DEFAULT
    }

    pub fn write(_: Mode) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn a_host_that_flushes_denormals_gets_its_mode_back() {
        let flushes = || black_box(black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() == 0;
        register::write(if cfg!(target_arch = "x86_64") { 0x9fc0 } else { 1 << 24 });
        let mode = FloatMode::set();
        let (during, mut in_callback) = (flushes(), false);
        mode.as_the_host_had_it(|| in_callback = flushes());
        drop(mode);
        let after = flushes();
        register::write(register::DEFAULT);
        assert_eq!([during, in_callback, after], [false, true, true]);
    }
}
