"""Whether what a few seconds showed is worth a warning about a longer time."""

from collections.abc import Collection

from msgspec.structs import replace

from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.judge import CAUSE_OF
from corewatch.findings.verdict import verdict_on
from corewatch.model.account import IDLE, RESERVED, SITE_CAUSES, USEFUL, Account
from corewatch.model.findings import Finding

# On a shared machine, any healthy program has these for a moment.
_OF_NOISE = ("thread_imbalance", "rank_imbalance", *SITE_CAUSES)
# These end a run, or are booked only once they have outlasted a warm-up.
_HOWEVER_BRIEF = ("stuck", "memory", "slow_code")
_WITHHELD = "CpuThrottled"  # what it loses is in no account
_MUCH_OF_IT = 0.4
_LONGER_THAN_NOISE = 30.0  # seconds


def in_a_run(
    finding: Finding, held: float, seconds: float, whole: WorkloadFacts, counted: Collection[str]
) -> Finding | None:
    """It held for so many of the run's `seconds`. A warning that cost little is a note at most."""
    cause = own.name if (own := CAUSE_OF.get(finding.name)) else ""
    if not finding.warns or finding.unit != "cores" or cause in _HOWEVER_BRIEF:
        return finding
    if cause not in _OF_NOISE and held >= _MUCH_OF_IT * seconds:
        return finding
    if cause and warns_of(cause, whole, counted):
        return finding
    least = max(whole.limits["lost_cpus"], whole.limits["lost_ratio"] * _in_use(whole.account))
    if finding.name == _WITHHELD and finding.lost > least:
        return finding
    notable = cause and whole.share_of(cause) > whole.limits["lost_ratio"] / 2
    if held >= _LONGER_THAN_NOISE or (notable and cause not in _OF_NOISE):
        return replace(finding, severity="info")
    return None


def warns_of(cause: str, whole: WorkloadFacts, counted: Collection[str]) -> bool:
    """What the site takes and what the program loses do not add up to a warning about either."""
    if cause in SITE_CAUSES:
        return cause in verdict_on(whole, [cause], counted).large
    account = Account({c: v for c, v in whole.account.items() if c not in SITE_CAUSES})
    account = account.plus({USEFUL: whole.account.capacity - account.capacity})
    own = WorkloadFacts.of_account(whole.name, account, whole.limits)
    verdict = verdict_on(own, [cause], [cause, *counted])
    return cause in verdict.named | verdict.large


def in_both_halves(finding: Finding, halves: Collection[Account], least: float) -> Finding:
    """For a short watch. `least` is the share of its capacity that a workload loses to warn."""
    cause = CAUSE_OF.get(finding.name)
    if not finding.warns or not cause or cause.name not in _OF_NOISE:
        return finding
    if all(h.get(cause.name, 0.0) >= max(_in_use(h), 1.0) * least / 2 for h in halves):
        return finding
    note = "That was seen in only one half of the watch. Watch for longer to see whether it lasts."
    return replace(finding, severity="info", evidence=f"{finding.evidence} {note}".strip())


def _in_use(account: Account) -> float:
    """Spare cores hide no loss."""
    return account.capacity - account.get(IDLE, 0.0) - account.get(RESERVED, 0.0)
