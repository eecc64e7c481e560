"""Which replicas write summaries."""


def skip_summary() -> bool:
    """Return False: the first replica writes summaries, and strategies have only one."""
    return False
