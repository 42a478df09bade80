import gc

from hypothesis import HealthCheck, settings

# The same examples on every run, however slow the machine.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Otherwise every full collection searches thousands of tests and their modules.
    gc.freeze()
    gc.set_threshold(50_000)
