"""A check's text as Prometheus templates.

Figures are looked up by the template, not carried in labels, so they change without restarting
the alert.
"""

import json
from collections.abc import Mapping, Sequence

from corewatch.checks.check import LISTED, Check, Condition, Figure, Sentence
from corewatch.checks.signal import Signal
from corewatch.checks.window import Labels

_TARGET = ("cluster", "job", "instance")
_NUMBERS = {
    "0": 'printf "%.0f"',
    "1": 'printf "%.1f"',
    "2": 'printf "%.2f"',
    "percent": 'printf "%.2f" | humanizePercentage',
    "gib": 'printf "%.2f"',
}


def summary(check: Check) -> str:
    labels = check.cost.labels
    names = [f"{{{{ $labels.{label} }}}}" for label in labels]
    if "workload" in labels:
        names[labels.index("workload")] += "{{ with $labels.user }} ({{ . }}){{ end }}"
    return " ".join([*names, *["on"][: len(names)], "{{ $labels.instance }}", check.title])


def template(sentences: Sequence[Sentence], subject: Labels, thresholds: Mapping[str, str]) -> str:
    """Variables first, then a line for each sentence."""
    variables = _Variables(subject, thresholds)
    lines = []
    for sentence in sentences:
        text = "".join(
            part.replace("\n", '{{ "\\n" }}') if isinstance(part, str) else variables.figure(part)
            for part in sentence.parts
        )
        tests = [variables.test(condition) for condition in sentence.when]
        tests += dict.fromkeys(map(variables.series, sentence.figures))
        if not sentence.ends_line:
            text += " "
        if tests:
            test = f"and {' '.join(tests)}" if len(tests) > 1 else tests[0]
            lines.append(f"{{{{- if {test} }}}}{text}{{{{ end }}}}")
        else:  # as a string, so that its last space outlives the next line's trimming
            plain = "".join(map(str, sentence.parts)) + " "
            lines.append(f"{{{{- {json.dumps(plain)} }}}}")
    declarations = [f"{{{{- {name} := {value} }}}}" for name, value in variables.values.items()]
    return "\n".join([*declarations, *lines])


class _Variables:
    def __init__(self, subject: Labels, thresholds: Mapping[str, str]) -> None:
        self._subject = subject
        self._thresholds = thresholds
        self.values: dict[str, str] = {}

    def series(self, figure: Figure) -> str:
        signal = figure.signal
        name = "$" + signal.name.replace(":", "_").removeprefix("workload_")
        promql = f"{signal}{{%s}}"
        if not set(signal.labels) <= set(self._subject):
            promql = f"sort_desc(topk({LISTED}, {promql}))"
        if figure.style == "gib":
            name, promql = f"{name}_gib", f"{promql} / 2^30"
        self.values[name] = self._query(signal, promql)
        return name

    def figure(self, figure: Figure) -> str:
        series = self.series(figure)
        if figure.style in _NUMBERS:
            return f"{{{{ {series} | first | value | {_NUMBERS[figure.style]} }}}}"
        item = f"{{{{ if $i }}}}, {{{{ end }}}}{{{{ $s.Labels.{figure.style} }}}}"
        return f"{{{{ range $i, $s := {series} }}}}{item}{{{{ end }}}}"

    def test(self, condition: Condition) -> str:
        matchers = "".join(f",{label}=~'{values}'" for label, values in condition.match)
        promql = f"{condition.signal}{{%s{matchers}}}"
        if condition.comparison:
            promql += f" {condition.comparison} {self._thresholds[condition.threshold]}"
        query = f"({self._query(condition.signal, promql)})"
        return f"(not {query})" if condition.negated else query

    def _query(self, signal: Signal, promql: str) -> str:
        shared = [label for label in self._subject if label in signal.labels]
        name = "$" + ("_".join(shared) or "node")
        labels = [*_TARGET, *shared]
        # %q keeps a workload's name inside its string, whatever it holds.
        matchers = ",".join(f"{label}=%q" for label in labels)
        self.values[name] = f'printf "{matchers}" ' + " ".join(f"$labels.{x}" for x in labels)
        return f"printf {json.dumps(promql)} {name} | query"
