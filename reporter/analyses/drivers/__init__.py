"""What the best model relies on: permutation importance and partial dependence."""
