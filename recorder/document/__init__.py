"""The two Markdown files as lossless documents: reading and printing one gives back its bytes."""
