"""Timings. Run them while the machine is otherwise idle."""
