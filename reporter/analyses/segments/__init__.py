"""The segments in which the response is highest and lowest."""
