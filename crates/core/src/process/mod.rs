//! `Process`, signals and the environment.
