"""Working on some of the trials at once. `rows` is always an array of distinct trials."""

from collections.abc import Iterator, Sequence

import numpy as np

from oddsmith.dice.arithmetic import Array

_TABLE = 1 << 17


def each(counts: Array) -> Iterator[Array]:
    """The places that have a first thing, then those that have a second, and so on."""
    places, done = np.flatnonzero(counts > 0), 0
    while places.size:
        fewest = int(counts[places].min())
        for _ in range(done, fewest):
            yield places
        places, done = places[counts[places] > fewest], fewest


def split(rows: Array, labels: Array) -> list[tuple[int, Array]]:
    """The rows that have each label, leaving out those labelled -1."""
    if not rows.size:
        return []
    lowest, highest = int(labels.min()), int(labels.max())
    if lowest == highest:
        return [(lowest, rows)] if lowest >= 0 else []
    present = np.flatnonzero(np.bincount(labels + 1)[1:]).tolist()
    return [(label, rows[labels == label]) for label in present]


def distinct(columns: Sequence[Array]) -> tuple[list[list[int]], Array]:
    """The distinct lines of a table of counts, and which of them each line is."""
    code, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        lowest = int(column.min())
        if (span := int(column.max()) - lowest + 1) > 1:
            if size * span >= 1 << 62:
                code, size = np.unique(code, return_inverse=True)[1], len(code)
            code, size = code * span + (column.astype(np.int64) - lowest), size * span
    if size > _TABLE:
        _, examples, which = np.unique(code, return_index=True, return_inverse=True)
    else:
        table = np.full(size, -1)
        table[code] = np.arange(len(code))
        present = np.flatnonzero(table >= 0)
        examples = table[present]
        table[present] = np.arange(len(present))
        which = table[code]
    return np.stack([column[examples] for column in columns], axis=1).tolist(), which
