"""Both Markdown files as lossless documents, the draft that changes them, and the promises as checks."""
