"""The inference core: a regression, its covariance under the design, and contrasts that the caller states."""
