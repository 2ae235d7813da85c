"""numba functions on plain arrays."""
