"""`solverlearn classes`."""

from solverlearn.cli.terminal import say, say_table


def classes() -> None:
    """List the concept classes and their methods."""
    from solverlearn.classes.table import all_kinds, class_named, needs_k, takes_k

    lines = [("class", "concepts", "size", "methods")]
    for kind in all_kinds():
        routes = class_named(kind.name, 2 if needs_k(kind) else None).routes()
        methods = ", ".join(route.name + "*" * (route.outputs is not None) for route in routes)
        flag = " -k K" if needs_k(kind) else " [-k K]" if takes_k(kind) else ""
        lines.append((kind.name + flag, kind.summary, f"{kind.form.unit}s" if kind.has_size else "", methods))
    say_table(lines, left=range(4))
    say()
    say(("The first method is the default. One with * is improper: its concept may lie in a larger class.", "dim"))
