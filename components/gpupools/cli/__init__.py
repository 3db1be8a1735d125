"""The `gpupools` command."""
