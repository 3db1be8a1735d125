"""Stand-in providers for the real engine. They follow vendors' docs and source, and import nothing of the product."""
