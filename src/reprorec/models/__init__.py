"""One model a file: its settings, its fit and its equations."""
