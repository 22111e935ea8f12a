//! The search language and the evaluator that defines its meaning.
