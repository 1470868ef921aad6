import os

# Many tests start the command afresh, and without bytecode each start compiles the whole package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time at which they were made, and parallel workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None
