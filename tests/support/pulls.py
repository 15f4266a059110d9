"""A pull from a memory's only connection."""


def pull(memory, **options):
    (one,) = memory.pull(**options).pulls
    return one


def pulled(memory, **options):
    """The counts, other than zero, of a pull that must succeed."""
    one = pull(memory, **options)
    assert one.error is None
    names = ("added", "updated", "removed", "failed", "restricted")
    return {name: count for name in names if (count := getattr(one, name))}
