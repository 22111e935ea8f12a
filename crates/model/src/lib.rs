//! Kubernetes objects as JSON bytes, and the vocabulary that the other crates share.
