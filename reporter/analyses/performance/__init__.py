"""How well each model predicts rows that it never saw, and which does best."""
