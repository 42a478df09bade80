import gc


def pytest_collection_finish():
    # Otherwise every full collection searches thousands of tests and their modules.
    gc.freeze()
    gc.set_threshold(50_000)
