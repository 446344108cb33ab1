"""Where the bytes or rows come from: files, archives, web servers and databases."""
