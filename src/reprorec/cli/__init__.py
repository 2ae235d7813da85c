"""The `reprorec` command."""
