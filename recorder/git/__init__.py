"""Everything for git: the hook, the merge driver, checks against history, commits as evidence, and install."""
