"""From templates to Markdown and plain text."""
