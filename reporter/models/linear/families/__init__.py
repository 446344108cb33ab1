"""The likelihood of each kind of response, and its maximum."""
