//! Copies clusters and dumps into the store.
