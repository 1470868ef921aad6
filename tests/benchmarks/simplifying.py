"""`concept.simplified()` beside sympy's `simplify_logic(force=True)`, on learned concepts of 10, 12 and 16 variables.

Run: python tests/benchmarks/simplifying.py [--seconds S] [--variables N ...]
Sympy runs in a process of its own, which is stopped after S seconds. Neither time includes importing sympy. The exit
code is 1 if a formula is another function, is longer than sympy's, or is not ten times as fast where sympy takes 5 s.
"""

import argparse
import multiprocessing
import sys
import time
from itertools import product

import numpy as np
import sympy

import solverlearn as sl


def concepts(n):
    """Each kind of redundancy that learners leave, and a random function, which has little."""
    rng, table = np.random.default_rng(n), np.array(list(product((0, 1), repeat=n)))
    groups = [np.r_[own, rng.choice(n, 1)] for own in np.array_split(rng.permutation(n), n // 2)]
    planted = np.any([(table[:, group] == rng.integers(2, size=n)[group]).all(1) for group in groups], axis=0)
    some = rng.permutation(len(table))
    few, coins = table[some[: 4 * n]], rng.integers(2, size=len(table))
    yield "3-DNF", sl.learn(sl.Sample(table, planted), sl.KDNF(3), jobs=1).concept
    yield "tree", sl.learn(sl.Sample(few, coins[: 4 * n]), sl.DecisionTree(), minimize="", jobs=1).concept
    yield "2-decision list", sl.learn(sl.Sample(few[: 2 * n], coins[: 2 * n]), sl.DecisionList(2), jobs=1).concept
    yield "memorised rows", sl.learn(sl.Sample(table[some[:200]], planted[some[:200]]), method="memorize").concept
    if n == 10:
        yield "random table", sl.learn(sl.Sample(table, coins), method="memorize").concept


def literals(formula):
    return sum(node.is_Symbol for node in sympy.preorder_traversal(formula))


def by_sympy(formula):
    start = time.perf_counter()
    return literals(sympy.simplify_logic(formula, force=True)), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--variables", type=int, nargs="+", default=[10, 12, 16])
    asked, passed = parser.parse_args(), True
    print("| Variables | Concept | Literals | Simplified | Seconds | sympy's | sympy's seconds |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for n in asked.variables:
        for name, concept in concepts(n):
            start = time.perf_counter()
            simplified = concept.simplified()
            seconds, ours = time.perf_counter() - start, literals(simplified)
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(literals, [sympy.true])
                try:
                    theirs, their_seconds = pool.apply_async(by_sympy, [concept.to_sympy()]).get(asked.seconds)
                except multiprocessing.TimeoutError:
                    theirs, their_seconds = None, asked.seconds
            passed &= bool(sl.equivalent(concept, simplified)) and ours <= (theirs or ours)
            passed &= their_seconds <= 5 or 10 * seconds <= their_seconds
            sympys = f"– | over {their_seconds:g}" if theirs is None else f"{theirs} | {their_seconds:.1f}"
            print(f"| {n} | {name} | {concept.literals} | {ours} | {seconds:.2f} | {sympys} |", flush=True)
    return not passed


if __name__ == "__main__":
    sys.exit(main())
