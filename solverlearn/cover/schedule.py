"""Which method runs when."""

from solverlearn.core.board import Context
from solverlearn.core.tables import BitTable
from solverlearn.cover.clique import grow_cliques
from solverlearn.cover.instance import Instance
from solverlearn.cover.lazy_sat import LazySat
from solverlearn.cover.ledger import Ledger


def close_gap(table: BitTable, instance: Instance, ledger: Ledger, context: Context) -> None:
    """Run the methods until the ledger is settled."""
    cliques = grow_cliques(instance, ledger, context.seed)
    sat = LazySat(table, instance, ledger, context).run()
    spent = [-0.004, 0.0]
    while not ledger.settled:
        context.deadline.check()
        if spent[0] <= spent[1] * 0.3:
            spent[0] += next(cliques)
        else:
            spent[1] += next(sat)
