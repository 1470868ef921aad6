"""`solverlearn generate`, a group of commands."""

import typer

from solverlearn.cli.generate_examples import formula, planted
from solverlearn.cli.generate_hard import colouring, set_cover, set_splitting

generate = typer.Typer(no_args_is_help=True, help="Make planted examples, truth tables and hard instances.")
for kind in (planted, formula, colouring, set_splitting, set_cover):
    generate.command()(kind)
generate.command("coloring", hidden=True)(colouring)
