//! Keeps a second process from writing to a store.

use std::fs::{File, TryLockError};

pub(super) struct Lock(File);

impl Lock {
    pub(super) fn take(file: File) -> Result<Self, TryLockError> {
        file.try_lock().map(|()| Self(file))
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child process that is just starting has a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_the_descriptor_does_not_keep_the_lock() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let take = || Lock::take(File::open(file.path()).unwrap());
        let lock = take().unwrap();
        let _inherited = lock.0.try_clone().unwrap();
        assert!(matches!(take(), Err(TryLockError::WouldBlock)));
        drop(lock);
        assert!(take().is_ok());
    }
}
