//! Part of Vernacular.
