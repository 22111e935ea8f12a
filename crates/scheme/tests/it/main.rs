//! Holds tables to kube-apiserver, and the JSONPath that they use to kubectl.

mod builtin;
mod fixtures;
mod jsonpath;
mod random_pods;
mod tables;
