"""From a list of terms to the covering matrix of the maximal ones."""

from solverlearn.core.bits import Flags, Words
from solverlearn.solvers.kernels import NOTHING, ONE, Ints, TwoD, first, kernel, list_members


@kernel
def list_covered(
    terms: TwoD[Words], columns: TwoD[Words], everything: Words, covered: Words, starts: Ints, entries: Ints
) -> bool:
    """Write the rows of each term in turn into `entries`, from `starts`. False if there is no room."""
    for term in range(len(terms)):
        if starts[term] + 64 * len(covered) > len(entries):
            return False
        for w in range(len(covered)):
            covered[w] = everything[w]
        for x in range(terms.shape[1]):
            word = terms[term, x]
            while word:
                column = columns[64 * x + first(word)]
                word &= word - ONE
                for w in range(len(covered)):
                    covered[w] &= column[w]
        starts[term + 1] = list_members(covered, entries, starts[term])
    return True


@kernel
def mark_maximal(terms: TwoD[Words], rarest: Ints, starts: Ints, holders: Ints, maximal: Flags) -> None:
    """Each term is all the literals that its rows share, so one that outdoes it has only some of its literals.

    `holders` has the terms of each row in turn, from `starts`, and those of a term's `rarest` row are tried.
    """
    for term in range(len(terms)):
        maximal[term] = True
        for at in range(starts[rarest[term]], starts[rarest[term] + 1]):
            other, more = holders[at], NOTHING
            for x in range(terms.shape[1]):
                more |= terms[other, x] & ~terms[term, x]
            if not more and other != term:
                maximal[term] = False
                break
