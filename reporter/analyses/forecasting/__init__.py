"""Series and panels: rolling-origin tests against rules of thumb, and forecasts with intervals."""
