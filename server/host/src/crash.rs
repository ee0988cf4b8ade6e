//! Lets the crash tests kill a worker between any two of its side effects.

/// Marks a place between two side effects.
///
/// In a debug build with `RALPH_LOOP_CRASH_AT=N` set, the process dies at the Nth such place
/// without unwinding or cleaning up. A release build has no such switch.
#[inline]
pub fn point() {
    #[cfg(debug_assertions)]
    {
        use std::sync::LazyLock;
        use std::sync::atomic::{AtomicU64, Ordering};

        static FATAL: LazyLock<Option<u64>> =
            LazyLock::new(|| std::env::var("RALPH_LOOP_CRASH_AT").ok()?.parse().ok());
        static PASSED: AtomicU64 = AtomicU64::new(0);

        if FATAL.is_some_and(|fatal| PASSED.fetch_add(1, Ordering::SeqCst) + 1 == fatal) {
            // The status that a shell reports after SIGKILL. No destructor runs.
            std::process::exit(137);
        }
    }
}
