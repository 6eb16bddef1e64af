//! `Regexp` and `MatchData`.
