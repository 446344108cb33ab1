"""What an experiment or a change did. docs/methods/effects.md has the methods."""
