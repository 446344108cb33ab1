"""What is predicted from what, and on which rows: roles, leaks, missing values, splits and encodings."""
