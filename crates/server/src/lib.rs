//! The Kubernetes-style HTTP API.
