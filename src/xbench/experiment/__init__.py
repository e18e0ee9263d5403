"""From YAML to sweep points, and from a point to a Program."""
