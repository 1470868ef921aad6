"""Shrinking a refutation to a few rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from solverlearn.classes.clashes import first_clash
from solverlearn.core.board import Context
from solverlearn.core.outcome import Certificate
from solverlearn.core.sample import Sample
from solverlearn.core.tables import Table
from solverlearn.engine.attempt import refute
from solverlearn.engine.request import Request


def smaller_witnesses(
    certificate: Certificate, sample: Sample, request: Request, context: Context
) -> Iterator[Certificate]:
    """Ever smaller witnesses, ending with one from which no row can be dropped. Halves go first, single rows last."""
    if request.caps(sample).errors == 0 and (clash := first_clash(Table(sample, sample.positives))):
        certificate = clash
        yield certificate
    if certificate.minimal:
        return
    needed: set[int] = set()
    chunk = len(certificate.rows) + 1
    while chunk > 1:
        chunk = min(chunk, len(certificate.rows)) // 2 or 1
        waiting = [row for row in certificate.rows if row not in needed]
        while waiting:
            tried, waiting = set(waiting[:chunk]), waiting[chunk:]
            rest = [row for row in certificate.rows if row not in tried]
            if smaller := refute(sample.take(rest), request, context.aside()):
                certificate = among(smaller, rest)
                yield certificate
                waiting = sorted(set(waiting) & set(certificate.rows))
            elif len(tried) == 1:
                needed |= tried
    yield replace(certificate, minimal=True)


def among(certificate: Certificate, rows: Sequence[int]) -> Certificate:
    """A certificate about positions in `rows`, restated in terms of those rows."""
    return replace(certificate, rows=tuple(int(rows[position]) for position in certificate.rows))
