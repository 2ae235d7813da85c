"""What a rule calls: read files, call the library, write files."""
