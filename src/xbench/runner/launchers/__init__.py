"""The ways to go through a run's points."""
