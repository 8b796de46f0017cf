"""The one write path: lock, read, save and undo. It asks git only for the lock and the IDs that clones share."""
