"""`solverlearn verify`."""

import os
from collections.abc import Sequence

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit
from solverlearn.cli.terminal import notify, say
from solverlearn.core.errors import InputError

_LONG_PROOF_BYTES = 10_000_000


def verify(result: flags.ResultFile, data: flags.Data) -> None:
    """Check a saved result against the data, with no solver involved."""
    from solverlearn.core.cubes import CUBES
    from solverlearn.core.outcome import Unknown
    from solverlearn.core.phrases import printable
    from solverlearn.core.sample import Sample
    from solverlearn.data.new_rows import read_again
    from solverlearn.engine.verification import verify_document
    from solverlearn.output.result_reader import outcomes_in, read_document
    from solverlearn.proofs.verifying import Verdict

    document = read_document(result)
    outcomes = outcomes_in(document, result)
    runs = [outcome.run for outcome in outcomes]
    if any(isinstance(each, Unknown) and not (each.run.columns or each.bounds) for each in outcomes):
        raise InputError("this run ended before its data was read, so it claims nothing that could be checked")
    if any(run.method == CUBES for run in runs):
        from solverlearn.engine.simplify import functions_again

        samples: Sequence[Sample] = functions_again(data, outcomes, notify)
    else:
        samples = read_again(data, runs, notify)
    styles = {Verdict.CHECKED: "green", Verdict.FALSE: "bold red", Verdict.NOT_CERTIFIED: "yellow"}
    if os.path.isfile(result) and (size := os.path.getsize(result)) > _LONG_PROOF_BYTES:
        notify(f"Checking a result of {size / 1e6:.0f} MB; a proof so long can take a minute.")
    claims = verify_document(document, outcomes, samples)
    for claim in claims:
        say((f"{claim.verdict:<15}", styles[claim.verdict]), printable(claim.statement))
    verdicts = {claim.verdict for claim in claims}
    say()
    if Verdict.FALSE in verdicts:
        say(("The result does not hold for this data.", "bold red"))
        raise typer.Exit(Exit.NONE)
    if Verdict.NOT_CERTIFIED in verdicts:
        say(
            (
                "Nothing claimed is false, but not all is certified; that takes `--certify` and enough time.",
                "bold",
            )
        )
    else:
        say(("Every claim holds.", "bold green"))
