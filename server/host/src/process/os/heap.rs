//! Tuning the system's allocator.

/// Lets every thread reuse what any other has freed. Call it before a second thread starts.
///
/// glibc otherwise keeps a heap for each thread, and each stays as large as it has ever been.
#[cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "no safe wrapper sets the allocator's options")
)]
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes two integers, and only sets a limit for heaps that are made later.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Gives free memory back to the system. glibc by itself gives back only the end of a heap.
#[cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "no safe wrapper trims the heap")
)]
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes an integer, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
