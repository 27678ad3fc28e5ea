"""Prints each result as one line: its label, its value, its target, MISSED if it misses that, and details."""

missed_labels: list[str] = []


def print_result(label, value, at_least=None, at_most=None, detail=""):
    """Prints `value`, and adds `label` to `missed_labels` if `value` is outside [`at_least`, `at_most`]."""
    meets_minimum = at_least is None or value >= at_least
    meets_maximum = at_most is None or value <= at_most
    target = ""
    if at_least is not None:
        target = f">= {at_least:g}"
    elif at_most is not None:
        target = f"<= {at_most:g}"
    status = ""
    if not (meets_minimum and meets_maximum):
        status = "MISSED"
        missed_labels.append(label)
    print(f"{label:<66} {value:>10.5g} {target:>10} {status:<6} {detail}", flush=True)


def format_times(seconds, reference_seconds):
    """Returns the detail of a result that is the ratio of two times."""
    return f"{seconds:.3g} s against {reference_seconds:.3g} s"


def print_speedup(label, seconds, peer_seconds, min_speedup):
    """Prints `peer_seconds` / `seconds` with the target `min_speedup`, and both times."""
    speedup = round(peer_seconds / seconds, 2)
    print_result(label, speedup, at_least=min_speedup, detail=format_times(seconds, peer_seconds))
