"""One module for each kind of job. Each has `run(configuration, *arguments)`."""


class JobFailure(Exception):
    """A failure whose message says it all, so that no traceback is shown."""
