"""A signal is one figure over the window, written twice: in PromQL and in Python."""

from collections.abc import Callable
from dataclasses import dataclass

from corewatch.checks.window import CLOCK, Key, Labels, Values, Window

NODE: Labels = ()
WORKLOAD: Labels = ("workload",)
# The labels that a workload's nodes have in common, and that tell two clusters apart.
SAME_JOB = "cluster, job, workload"


@dataclass(frozen=True, eq=False)
class Signal:
    """`labels` are its own, beside the target's. `$window` in `promql` stands for the window.

    `compute` is given the window and then the values of each of `inputs`.
    """

    name: str  # level:figure, as in workload:used_cpus
    labels: Labels
    help: str
    promql: str | None  # None for a metric that is read as it is, with no rule
    compute: Callable[..., Values]
    inputs: tuple["Signal", ...] = ()
    across_nodes: bool = False

    def __str__(self) -> str:
        return f"corewatch:{self.name}" if self.promql else f"corewatch_{self.name}"


def project(key: Key, labels: Labels, onto: Labels) -> Key:
    return tuple(key[labels.index(label)] for label in onto)


def raw(metric: str, labels: Labels) -> Signal:
    """A metric as last scraped, for details in an alert's text."""
    return Signal(metric, labels, "", None, lambda window: window.now(metric, labels))


COVERAGE = Signal(
    "node:observed_ratio",
    NODE,
    "Share of the window that was observed. Rates are divided by it, so that a missed scrape or "
    "a restart does not look like less work.",
    f"rate(corewatch_{CLOCK}[$window]) > 0\n"
    "or group without (version) (last_over_time(corewatch_build_info[$window]))",
    lambda _: {(): 1},  # a Window's rates need no correction
)


def rate(
    name: str, help: str, metric: str, labels: Labels = WORKLOAD, over: str = "", **match: str
) -> Signal:
    """A counter's rise a second, summed over the label `over`, where `match` may select."""
    promql = f"rate({_selector(metric, match)}[$window])"
    if over:
        promql = f"sum without ({over}) ({promql})"
    return Signal(
        name,
        labels,
        help,
        f"{promql}\n/ ignoring ({', '.join(labels)}) group_left () {COVERAGE}",
        lambda window, _: window.rate(metric, labels, **match),
        (COVERAGE,),
    )


def gauge(name: str, help: str, metric: str, labels: Labels = WORKLOAD, how: str = "avg") -> Signal:
    """A gauge's avg, max, min or last value in the window."""
    summary = {"avg": Window.mean, "max": Window.peak, "min": Window.least, "last": Window.last}
    promql = f"{how}_over_time(corewatch_{metric}[$window])"
    return Signal(name, labels, help, promql, lambda window: summary[how](window, metric, labels))


def derived(
    name: str, help: str, promql: str, formula: Callable[..., float | None], *inputs: Signal
) -> Signal:
    """Arithmetic on signals, with the labels of the first. Absent where any of them is absent."""
    labels = inputs[0].labels

    def compute(_: Window, *columns: Values) -> Values:
        results = {}
        for key in columns[0]:
            row = [
                column.get(project(key, labels, signal.labels))
                for signal, column in zip(inputs, columns, strict=True)
            ]
            if None not in row and (result := formula(*row)) is not None:
                results[key] = result
        return results

    across_nodes = any(signal.across_nodes for signal in inputs)
    return Signal(name, labels, help, promql, compute, inputs, across_nodes)


def ratio(name: str, help: str, part: Signal, whole: Signal) -> Signal:
    promql = f"{part} / ({whole} > 0)"
    return derived(name, help, promql, lambda a, b: a / b if b > 0 else None, part, whole)


def smaller(name: str, help: str, one: Signal, other: Signal) -> Signal:
    return derived(name, help, f"{one} < {other}\nor ({other} and {one})", min, one, other)


def either(name: str, help: str, preferred: Signal, fallback: Signal, scale: int = 1) -> Signal:
    """`preferred` where it is measured, and elsewhere `fallback` times `scale`."""
    return Signal(
        name,
        preferred.labels,
        help,
        f"{preferred} or {fallback}" + ("" if scale == 1 else f" * {scale}"),
        lambda _, first, second: {key: value * scale for key, value in second.items()} | first,
        (preferred, fallback),
    )


def total(name: str, help: str, signal: Signal, over: str = "workload") -> Signal:
    """The sum over one label."""
    labels = tuple(label for label in signal.labels if label != over)

    def compute(_: Window, values: Values) -> Values:
        sums: dict[Key, float] = {}
        for key, value in values.items():
            group = project(key, signal.labels, labels)
            sums[group] = sums.get(group, 0.0) + value
        return sums

    return Signal(name, labels, help, f"sum without ({over}) ({signal})", compute, (signal,))


def _selector(metric: str, match: dict[str, str]) -> str:
    matchers = ",".join(f'{label}="{value}"' for label, value in match.items())
    return f"corewatch_{metric}" + (f"{{{matchers}}}" if match else "")
