"""From a point to a Program and a verdict."""
