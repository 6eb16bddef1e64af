//! `Encoding`, and transcoding.
