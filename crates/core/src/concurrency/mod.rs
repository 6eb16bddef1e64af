//! Fibers, threads and their scheduler.
