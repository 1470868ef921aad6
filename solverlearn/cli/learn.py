"""`solverlearn learn`."""

from dataclasses import replace
from typing import Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.answering import Delivery, answer
from solverlearn.cli.exits import command_deadline
from solverlearn.cli.pages import Html, ShowRows
from solverlearn.cli.reading import reads_data
from solverlearn.data.options import DEFAULTS, ReadOptions


@reads_data
def learn(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    method: flags.Method = None,
    minimize: Annotated[
        str | None,
        typer.Option(metavar="GOALS", help="Any of size, literals and errors, most important first: errors,size."),
    ] = None,
    max_errors: flags.MaxErrors = None,
    max_size: flags.MaxSize = None,
    start: flags.StartFrom = None,
    test: flags.Test = None,
    solutions: flags.Solutions = 1,
    explain: flags.Explain = False,
    certify: flags.Certify = False,
    penalty: flags.Penalty = None,
    class_weight: flags.LabelWeights = None,
    max_conditions: flags.LongestRule = None,
    min_support: flags.Support = None,
    increasing: flags.Rising = None,
    decreasing: flags.Falling = None,
    require: flags.RequiredRules = None,
    max_cuts: flags.MaxCuts = None,
    time_limit: flags.TimeLimit = 60,
    jobs: flags.Jobs = None,
    seed: flags.Seed = 0,
    form: flags.Format = "text",
    formula_form: flags.FormulaForm = None,
    score: flags.Score = False,
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    show_rows: ShowRows = False,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Find a concept that fits the examples, or a reason why none does. By default, the DNF with the fewest terms."""
    from solverlearn.classes.table import class_named
    from solverlearn.cli.timed_reading import read_in_time, read_test
    from solverlearn.engine.options import Settings
    from solverlearn.engine.warm_start import earlier_results

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    concept_class.route(method)
    delivery = Delivery(form, as_json, output, html, formula_form, score, show_rows)
    delivery.prepare([each for each in (data, start, test) if each is not None], deadline)
    samples = read_in_time(data, options, deadline, cubes=True)
    test_rows = read_test(test, data, samples)
    earlier = earlier_results(start, samples[0].names) if samples else ()
    settings = Settings(method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed)
    settings = settings.tailored(penalty, class_weight, max_conditions, min_support, increasing, decreasing, require)
    settings = replace(settings.suited_to(samples), start=earlier)
    answer("learn", data, samples, concept_class, settings, deadline, delivery, test_rows)
