"""`solverlearn learn`."""

from functools import partial
from typing import Any

from solverlearn.cli import flags
from solverlearn.cli.answering import Delivery, answer
from solverlearn.cli.exits import command_deadline
from solverlearn.cli.pages import Html, ShowRows
from solverlearn.cli.reading import reads_data
from solverlearn.data.options import DEFAULTS, ReadOptions
from solverlearn.engine import learn as engine
from solverlearn.engine.options import Options, labels_of


@reads_data
@flags.with_options(Options)
def learn(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    form: flags.Format = "text",
    formula_form: flags.FormulaForm = None,
    score: flags.Score = False,
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    show_rows: ShowRows = False,
    reading: ReadOptions = DEFAULTS,
    **options: Any,
) -> None:
    """Find a concept that fits the examples, or a reason why none does. By default, the DNF with the fewest terms."""
    from solverlearn.classes.table import class_named
    from solverlearn.cli.timed_reading import read_in_time, read_test

    concept_class, deadline = class_named(class_name, k), command_deadline(options.pop("time_limit"))
    start, test = options["start"], options.pop("test")
    concept_class.route(options["method"])
    delivery = Delivery(form, as_json, output, html, formula_form, score, show_rows)
    delivery.prepare([each for each in (data, start, test) if each is not None], deadline)
    samples = read_in_time(data, reading, deadline, cubes=True)
    test_rows = read_test(test, data, samples)
    options["labels"] = labels_of(samples, options)
    answer(
        "learn",
        data,
        samples,
        concept_class,
        partial(engine.learn, concept_class=concept_class),
        options,
        deadline,
        delivery,
        test_rows,
    )
