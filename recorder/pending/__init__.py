"""Pending changes: a write as a file of its own, so that branches never share one."""
