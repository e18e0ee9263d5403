from hypothesis import settings

from tests.rig import pytest_runtest_setup  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
