//! The durable record: objects, the change log and checkpoints.
