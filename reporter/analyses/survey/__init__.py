"""Surveys: families of questions, and the net promoter score."""
