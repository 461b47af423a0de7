"""A run's phases in words, for the text and the page, and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from corewatch.accounting.phase_splits import mean_code
from corewatch.findings.legend import UNJUDGED_WORDS, WORDS
from corewatch.model.account import UNKNOWN, UNSEEN, USEFUL, Account
from corewatch.model.jobs import Job, loss, summed
from corewatch.model.phases import Phase
from corewatch.model.text import cores, duration, percent, printable
from corewatch.views.terminal import account_bar, prose

TITLE = "Its phases"
_NOTABLE = 0.15  # of a phase's cores, or of its samples
_PLACES, _STEPS = 2, 4
_BAR = 10


class PhaseRow(NamedTuple):
    """All the phases of one kind."""

    when: str
    account: Account  # in mean cores
    text: str


def rows(job: Job) -> list[PhaseRow]:
    """None for a run that behaved in one way throughout."""
    kinds = defaultdict(list)
    for phase in job.phases:
        kinds[phase.kind].append(phase)
    return [_row(own) for own in kinds.values()] if len(kinds) > 1 else []


def phase_lines(job: Job, width: int) -> Iterator[Text]:
    if found := rows(job):
        yield from (Text(), *prose.paragraph(TITLE, width, "bold"))
    for when, account, text in found:
        shares = Account().plus(account, 100 / (account.capacity or 1))
        bar = account_bar.bar(shares, _BAR) if account.capacity else Text(" " * _BAR)
        first, *rest = prose.wrapped(printable(f"{when}. {text}"), width - _BAR - 4)
        yield Text.assemble("  ", bar, f"  {first}")
        yield from (Text(f"{'':{_BAR + 4}}{row}") for row in rest)


def documents(job: Job) -> list[dict[str, object]]:
    return [
        {
            "start_seconds": phase.start,
            "end_seconds": phase.end,
            "account": phase.account,
            "cause": _cause(Account(phase.account)),
            "code": [{"place": place, "share": share} for place, share in phase.code],
            "steps": [*phase.steps],
            "kind": phase.kind,
        }
        for phase in job.phases
    ]


def _row(phases: Sequence[Phase]) -> PhaseRow:
    seconds, start, end = sum(each.seconds for each in phases), phases[0].start, phases[-1].end
    account = summed(summed([each.account], each.seconds / seconds) for each in phases)
    when = f"{duration(start)} to {duration(end)}"
    if len(phases) > 1:
        when = f"{len(phases)} times from {when}, for {duration(seconds)} in all"
    if steps := [*dict.fromkeys(step for each in phases for step in each.steps)]:
        more = " and others" * (len(steps) > _STEPS)
        when += f", in step{'s' * (len(steps) > 1)} {', '.join(steps[:_STEPS])}{more}"
    code = mean_code((dict(each.code), each.seconds) for each in phases)
    places = [f"{place}, {percent(share)}" for place, share in code.items() if share >= _NOTABLE]
    where = f" Code: {'; '.join(places[:_PLACES])}." if places else ""
    return PhaseRow(when, account, _use(account) + where)


def _use(account: Account) -> str:
    if not account.capacity:
        return "It neither used nor held any cores."
    unseen = account.get(UNSEEN, 0.0)
    if unseen > (1 - _NOTABLE) * account.capacity:
        return "corewatch did not see it."
    text = f"{cores(account[USEFUL])} of {cores(account.capacity)} cores ran with no waste found"
    if (cause := _cause(account)) and cause not in (USEFUL, UNSEEN):
        text += (
            f", and {cores(account[cause])} went to {(WORDS | UNJUDGED_WORDS).get(cause, cause)}"
        )
    if unseen > _NOTABLE * account.capacity:
        text += f". {cores(unseen)} were not seen"
    return f"{text}."


def _cause(account: Account) -> str | None:
    """Its largest loss, if that is notable."""
    lost = loss(account) | {each: account.get(each, 0.0) for each in (UNSEEN, UNKNOWN)}
    cause = max(lost, key=lost.__getitem__)
    if lost[cause] > _NOTABLE * account.capacity:
        return cause
    return USEFUL if account.capacity else None
