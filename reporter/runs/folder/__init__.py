"""A report's folder: its lock, its manifest, the switch to new files, and its history."""
