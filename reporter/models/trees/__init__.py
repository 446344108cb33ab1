"""The single tree, bagging and the random forest."""
