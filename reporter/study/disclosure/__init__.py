"""Statistical disclosure control: what may be stored about the rows, so that no output gives one away."""
