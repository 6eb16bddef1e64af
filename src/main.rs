//! The `vernacular` executable.

mod allocator;

#[global_allocator]
static ALLOCATOR: vernacular::Allocator<allocator::BySize> = vernacular::Allocator::new(allocator::BySize);

/// Rust's runtime allocates before `main`, so the system's loader calls this.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
// SAFETY: the section holds pointers to C functions, and this one needs nothing to have been set up.
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_MAIN: extern "C" fn() = vernacular::fit_allocator_to_cap;

fn main() -> std::process::ExitCode {
    vernacular::main()
}
