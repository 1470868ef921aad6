"""Reading a file's content in one call, and samples as plain values to compare."""

import tempfile
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from solverlearn.data.recipe import ReadOptions
from solverlearn.data.samples import read_samples


@contextmanager
def saved(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        yield path


def samples_in(content, notices=None, **options):
    with saved(content) as path:
        return read_samples(path, ReadOptions(**options), ([] if notices is None else notices).append)


def sample_in(content, notices=None, **options):
    [sample] = samples_in(content, notices, **options)
    return sample


def notices_on(content, **options):
    notices = []
    samples_in(content, notices, **options)
    return "\n".join(notices)


def cells(sample, name):
    """A column with numbers as floats; use `Column.cell` where the last digit matters."""
    column = sample.frame.column(name)
    return [float(cell) if isinstance(cell, Decimal) else cell for cell in map(column.cell, range(len(sample)))]


def contents(sample):
    columns = [(c.name, c.kind, list(map(c.cell, range(len(sample))))) for c in sample.frame.columns]
    weights = [sample.weights.amount(int(units)) for units in sample.weights.array(len(sample))]
    return columns, sample.labels.tolist(), sample.target, sample.rows.tolist(), weights
