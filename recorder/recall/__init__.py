"""Reading the record back: lists, the recap, search and the digest."""
