"""Formulas with few errors."""

from solverlearn.core.bits import Bits
from solverlearn.core.board import Board
from solverlearn.core.tables import BitTable
from solverlearn.cover.search import offer_greedy


def search_one_term(table: BitTable, board: Board) -> None:
    return


def search_noisy(table: BitTable, board: Board, outvoted: Bits) -> None:
    offer_greedy(table, board, outvoted)
