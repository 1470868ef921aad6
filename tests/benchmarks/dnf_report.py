"""The DNF benchmark's results as Markdown and as a cactus plot."""

from statistics import geometric_mean

from dnf_solvers import ENGINE, ESPRESSO, MINDS, SOLVERS


def by_instance(rows):
    table = {}
    for row in sorted(rows, key=lambda row: row["instance"]):
        table.setdefault(row["instance"], {})[row["solver"]] = row
    return table


def markdown(rows):
    table, solvers = by_instance(rows), _solvers_in(rows)
    lines = [_line("Instance", "Terms", "MB", *solvers), "|---" + "|--:" * (len(solvers) + 2) + "|"]
    for name, runs in table.items():
        ours = runs.get(ENGINE, {"size": "", "megabytes": ""})
        terms = ours["size"] if ours["size"] in ("", ours.get("lower")) else f"{ours['lower']}..{ours['size']}"
        lines.append(_line(name, terms, ours["megabytes"], *(_cell(runs.get(solver)) for solver in solvers)))
    lines += ["", "Seconds to a proved minimum, or a dash for none within the limit; for Espresso, terms (seconds)."]
    lines += ["", _line("Solver", "Run", "Proved", "Peak MB"), "|---|--:|--:|--:|"]
    for solver in solvers:
        own = [row for row in rows if row["solver"] == solver]
        lines.append(_line(solver, len(own), sum(map(_proved, own)), max(int(row["megabytes"]) for row in own)))
    compared = {name: runs for name, runs in table.items() if ENGINE in runs}
    findings = [*_against_minds(compared), *_peer_wins(compared), *_against_espresso(compared)]
    findings.append(f"Faults: {'; '.join(faults(rows)) or 'none'}.")
    return "\n".join([*lines, "", *(f"- {finding}" for finding in findings)])


def faults(rows):
    """Failed runs, and lower bounds above a formula that was checked."""
    found = [f"{row['solver']} on {row['instance']}: {row['fault']}" for row in rows if row["fault"]]
    for name, runs in by_instance(rows).items():
        sizes = [int(run["size"]) for run in runs.values() if run["size"]]
        above = [solver for solver, run in runs.items() if run["lower"] and int(run["lower"]) > min(sizes)]
        found += [f"{solver} on {name}: its bound is above a formula of {min(sizes)} terms" for solver in above]
    return found


def cactus(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for solver, marker in zip(_solvers_in(rows), "os^vD", strict=False):
        if seconds := sorted(float(row["seconds"]) for row in rows if row["solver"] == solver and _proved(row)):
            label = f"{solver} ({len(seconds)})"
            axes.plot(range(1, len(seconds) + 1), seconds, marker=marker, markersize=4, label=label)
    axes.set(xlabel=f"instances proved, of {len(by_instance(rows))}", ylabel="seconds, whole process", yscale="log")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def _against_minds(table):
    pairs = [
        (runs[ENGINE], min((runs[mode] for mode in MINDS), key=lambda run: (_charged(run), not _proved(run))))
        for runs in table.values()
        if MINDS.keys() <= runs.keys()
    ]
    if ratios := [_charged(theirs) / _charged(ours) for ours, theirs in pairs if _proved(ours) or _proved(theirs)]:
        yield f"MinDS, with its better mode on each instance, proves {sum(_proved(theirs) for _, theirs in pairs)}."
        yield (
            f"Speed-up over that: {geometric_mean(ratios):.1f}×, the geometric mean over the {len(ratios)} instances "
            "that either proves, with a time-out counted as the limit."
        )


def _peer_wins(table):
    wins = []
    for name, runs in table.items():
        best = min(filter(_proved, runs.values()), key=_charged, default=None)
        if best and _charged(best) < _charged(runs[ENGINE]):
            wins.append(f"{name} ({best['solver']} {_cell(best)} against {_cell(runs[ENGINE])})")
    yield f"Another solver proves sooner on: {', '.join(wins) or 'none'}."


def _against_espresso(table):
    sizes = {
        name: (float(runs[ENGINE]["size"] or "inf"), int(runs[ESPRESSO]["size"]))
        for name, runs in table.items()
        if ESPRESSO in runs and runs[ESPRESSO]["size"]
    }
    if sizes:
        larger = [f"{name} ({ours:g} against {theirs})" for name, (ours, theirs) in sizes.items() if ours > theirs]
        smaller = sum(ours < theirs for ours, theirs in sizes.values())
        yield f"Espresso finishes {len(sizes)}. Ours is smaller on {smaller}, larger on: {', '.join(larger) or 'none'}."


def _solvers_in(rows):
    return [solver for solver in SOLVERS if any(row["solver"] == solver for row in rows)]


def _proved(row):
    return row["proved"] == "1"


def _charged(row):
    return float(row["seconds" if _proved(row) else "limit"])


def _cell(row):
    if row is None or row["fault"]:
        return "fault" if row else ""
    if row["solver"] == ESPRESSO and row["size"]:
        return f"{row['size']} ({float(row['seconds']):.2f})"
    return f"{float(row['seconds']):.2f}" if _proved(row) else "-"


def _line(*cells):
    return "| " + " | ".join(map(str, cells)) + " |"
