//! Answers searches from memory.
