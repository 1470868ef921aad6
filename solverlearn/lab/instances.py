"""How each bundled instance is made. `python -m solverlearn.lab.instances instances` writes them again."""

import random
import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from solverlearn.lab import hardness
from solverlearn.lab.hardness import colouring_sample, cover_sample
from solverlearn.output.markup import csv_pieces, csv_text

_LECTURES = {
    "lecture-a.txt": ("01101 +", "11011 +", "11001 +", "00101 -", "11000 -"),
    "lecture-b.txt": ("01101 +", "11101 +", "11100 +", "01111 -", "11000 -"),
    "lecture-c.txt": ("10110011 +", "11111010 +", "01110011 +", "00011111 -", "11111000 -"),
}
_SQUARES = [f"{row}_{column}" for row in ("top", "middle", "bottom") for column in ("left", "middle", "right")]
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_ROBOT = {
    "head": ("round", "square", "octagon"),
    "body": ("round", "square", "octagon"),
    "smiling": ("yes", "no"),
    "holding": ("sword", "balloon", "flag"),
    "jacket": ("red", "yellow", "green", "blue"),
    "tie": ("yes", "no"),
}


def texts() -> dict[str, str]:
    """The content of each file, by its name."""
    hard = {
        "fano.csv": colouring_sample(hardness.fano()),
        "petersen.csv": colouring_sample(hardness.kneser(5, 2)),
        **{f"mycielski-{n}.csv": colouring_sample(hardness.mycielski(n)) for n in (3, 4, 5, 6)},
        **{f"queen-{n}.csv": colouring_sample(hardness.queen(n)) for n in (5, 6)},
        "greedy-trap.csv": cover_sample(hardness.greedy_trap(4)),
        **{f"steiner-{3**d}.csv": cover_sample(hardness.steiner_cover(d)) for d in (2, 3)},
    }
    return {
        **{name: "\n".join(lines) + "\n" for name, lines in _LECTURES.items()},
        "xor.txt": _truth_table(2, lambda a, b: a ^ b),
        "or-of-ands.txt": _truth_table(4, lambda a, b, c, d: a & b | c & d),
        "and-of-ors.txt": _truth_table(4, lambda a, b, c, d: (a | b) & (c | d)),
        "tic-tac-toe.csv": _tic_tac_toe(),
        "monks-1.csv": _robots(lambda r: r["head"] == r["body"] or r["jacket"] == "red"),
        "monks-2.csv": _robots(lambda r: sum(r[name] == values[0] for name, values in _ROBOT.items()) == 2),
        "monks-3.csv": _robots(
            lambda r: (
                (r["jacket"], r["holding"]) == ("green", "sword") or (r["jacket"] != "blue" and r["body"] != "octagon")
            )
        ),
        "points.csv": _points(),
        "triangle.csv": _triangle(),
        "loans.csv": _loans(),
        **{name: "".join(csv_pieces(sample)) for name, sample in hard.items()},
    }


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def _truth_table(count: int, function: Callable[..., int]) -> str:
    rows = product((0, 1), repeat=count)
    return "".join(f"{''.join(map(str, row))} {'+' if function(*row) else '-'}\n" for row in rows)


def _tic_tac_toe() -> str:
    """Every board on which a game can end when x moves first."""

    def wins(player: str, board: tuple[str, ...]) -> bool:
        return any(board[a] == board[b] == board[c] == player for a, b, c in _LINES)

    endings, playing = set[tuple[str, ...]](), {("blank",) * len(_SQUARES)}
    for player in "xoxoxoxox":
        moved = {(*old[:i], player, *old[i + 1 :]) for old in playing for i, cell in enumerate(old) if cell == "blank"}
        playing = {board for board in moved if "blank" in board and not wins(player, board)}
        endings |= moved - playing
    return csv_text([[*_SQUARES, "x_wins"], *([*board, _yes(wins("x", board))] for board in sorted(endings))])


def _robots(concept: Callable[[dict[str, str]], bool]) -> str:
    """All 432 robots of the MONK's problems (Thrun and others, 1991), without noise."""
    robots = (dict(zip(_ROBOT, values, strict=True)) for values in product(*_ROBOT.values()))
    return csv_text([[*_ROBOT, "accepted"], *([*robot.values(), _yes(concept(robot))] for robot in robots)])


def _draws(seed: int) -> Callable[[int], int]:
    """Whole numbers below a bound. Only `random()` is promised to stay the same in later Pythons."""
    rng = random.Random(seed)
    return lambda bound: int(rng.random() * bound)


def _points() -> str:
    below = _draws(1)
    tenths = [(below(101), below(101)) for _ in range(100)]
    rows = ((x / 10, y / 10, _yes((x - 50) ** 2 + (y - 50) ** 2 <= 40**2)) for x, y in tenths)
    return csv_text([("x", "y", "inside"), *rows])


def _triangle() -> str:
    below = _draws(3)
    tenths = [(below(101), below(101)) for _ in range(120)]
    rows = ((x / 10, y / 10, _yes(y >= 20 and 2 * x - y >= 10 and 2 * x + y <= 190)) for x, y in tenths)
    return csv_text([("x", "y", "inside"), *rows])


def _loans() -> str:
    """Invented applicants: an identifier, numbers, categories and missing cells, labelled by two rules."""
    below = _draws(2)

    def applicants() -> Iterator[tuple[object, ...]]:
        for number in range(1, 81):
            age, income = 20 + below(50), 1000 * (15 + below(70)) if below(10) else None
            housing, defaulted = ("owns", "rents", "family")[below(3)], not below(4)
            approved = (income is not None and income > 50_000 and not defaulted) or (housing == "owns" and age > 35)
            yield f"A{number:03}", age, income, housing, _yes(defaulted), _yes(approved)

    return csv_text([("id", "age", "income", "housing", "defaulted", "approved"), *applicants()])


if __name__ == "__main__":
    for file_name, text in texts().items():
        Path(sys.argv[1], file_name).write_text(text, newline="\n")
