"""Classification and regression trees: the one engine behind the single tree, bagging and the forest."""
