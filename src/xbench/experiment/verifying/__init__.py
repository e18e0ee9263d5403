"""What a launch gave: its checks, its metrics and its own timer."""
