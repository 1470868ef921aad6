def pytest_make_parametrize_id(val, argname):
    """Archives hold the time at which they were made, and parallel workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None
