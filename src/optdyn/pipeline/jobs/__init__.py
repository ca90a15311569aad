"""One module for each kind of job. Each has `run(configuration, *arguments)`."""

# A job mostly imports and compiles, which make many objects and little garbage.
GC_THRESHOLD = 100_000


class JobFailure(Exception):
    """A failure whose message says it all, so that no traceback is shown."""
