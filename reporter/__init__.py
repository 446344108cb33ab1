"""From any table to a statistics write-up."""
