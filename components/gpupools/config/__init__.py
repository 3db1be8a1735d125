"""Stack settings, read into a typed model."""
