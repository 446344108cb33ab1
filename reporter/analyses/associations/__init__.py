"""What differs between real groups of rows: as observed, and like for like."""
