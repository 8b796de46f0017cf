"""What people and programs get to see: tables, diffs, warnings and JSON."""
