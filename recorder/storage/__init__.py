"""Files on disk: finding, locking, reading and saving them, and the data for undo. It asks git only for shared IDs."""
