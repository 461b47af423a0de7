"""What the Helm chart takes from elsewhere: rules, thresholds, dashboards, and a values schema."""

import json
import math
from pathlib import Path

from corewatch.checks.catalogue import CHECKS
from corewatch.checks.check import PREFIX
from corewatch.checks.rules import Options, rule_groups, to_yaml
from corewatch.checks.thresholds import THRESHOLDS, allowed
from corewatch.config.load import MAX_SERIES_LIMIT

_CHART = "helm/corewatch"
_DASHBOARDS = Path(__file__).parents[2] / "grafana"
_HEADER = "# Written by `make generate`.\n"

_TEXT = {"type": "string"}
_NAME = {"type": "string", "minLength": 1}
_SWITCH = {"type": "boolean"}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_PASSED_ON = {"type": "object"}  # the API server knows its fields
_DURATION = {**_NAME, "pattern": "^([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?$"}


def files() -> dict[str, str]:
    dashboards = {
        f"{_CHART}/generated/dashboards/{path.name}": path.read_text()
        for path in sorted(_DASHBOARDS.glob("*.json"))
    }
    return {
        f"{_CHART}/generated/rules.yaml": _HEADER + to_yaml({"groups": _rules()}),
        f"{_CHART}/generated/thresholds.yaml": _HEADER + to_yaml(_thresholds()),
        f"{_CHART}/values.schema.json": json.dumps(_values(), indent=2) + "\n",
        **dashboards,
    }


def _rules():
    """With <placeholders>, which the chart replaces as text. Helm never reads it as a template."""
    thresholds = {name: f"<threshold {name}>" for name in THRESHOLDS}
    return rule_groups(Options("<window>", "<for>", thresholds, runbook_url=""))


def _thresholds():
    return {
        name: {"default": t.default, "allowed": allowed(t), "minimum": t.minimum}
        | ({} if math.isinf(t.maximum) else {"maximum": t.maximum})
        for name, t in THRESHOLDS.items()
    }


def _fields(*required, **properties):
    schema = {"type": "object", "additionalProperties": False, "properties": properties}
    return schema | ({"required": list(required)} if required else {})


def _list(item):
    return {"type": "array", "items": item}


def _one_of(*choices):
    return {"enum": list(choices)}


def _config():
    text = {"type": ["string", "integer"], "minLength": 1}
    match = {"command_line": text, "user": text, "cgroup": text}
    limit = {"type": "integer", "minimum": 0, "maximum": MAX_SERIES_LIMIT}
    # `--set` passes a fraction as text, so the chart checks ranges itself.
    number = {"type": ["number", "string"], "pattern": r"^[0-9]*\.?[0-9]+$"}
    thresholds = {name: {**number, "description": t.meaning} for name, t in THRESHOLDS.items()}
    alerts = _one_of(*CHECKS, *(PREFIX + name for name in CHECKS))
    return _fields(
        groups=_list({**_fields("name", name=text, **match), "minProperties": 2}),
        ignore=_list({**_fields(**match), "minProperties": 1}),
        limits=_fields(processes=limit, workloads=limit),
        alerts=_fields(disabled=_list(alerts), thresholds=_fields(**thresholds)),
        privacy=_fields(hide_names=_SWITCH),
    )


def _pod():
    amount = {"type": ["string", "number"]}
    amounts = _fields(cpu=amount, memory=amount, **{"ephemeral-storage": amount})
    toleration = _fields(
        key=_TEXT,
        operator=_one_of("Exists", "Equal"),
        value=_TEXT,
        effect=_one_of("", "NoSchedule", "PreferNoSchedule", "NoExecute"),
        tolerationSeconds={"type": "integer"},
    )
    return {
        "port": {"type": "integer", "minimum": 1024, "maximum": 65535},
        "hostNetwork": _SWITCH,
        "extraArgs": _list(_TEXT),
        "resources": _fields(requests=amounts, limits=amounts),
        "tolerations": _list(toleration),
        "nodeSelector": _TEXTS,
        "affinity": _fields(
            nodeAffinity=_PASSED_ON, podAffinity=_PASSED_ON, podAntiAffinity=_PASSED_ON
        ),
        "priorityClassName": _TEXT,
        "updateStrategy": _fields(
            type=_one_of("RollingUpdate", "OnDelete"),
            rollingUpdate=_fields(maxUnavailable=amount, maxSurge=amount),
        ),
        "podAnnotations": _TEXTS,
        "podLabels": _TEXTS,
    }


def _values():
    optional = {"enabled": _SWITCH, "additionalLabels": _TEXTS}
    secret_key = _fields("name", "key", name=_NAME, key=_NAME)
    schema = _fields(
        image=_fields(
            "repository",
            repository=_NAME,
            tag=_TEXT,
            pullPolicy=_one_of("Always", "IfNotPresent", "Never"),
        ),
        imagePullSecrets=_list(_fields("name", name=_NAME)),
        sampling=_fields(enabled=_SWITCH),
        nvidia=_fields(enabled=_SWITCH, runtimeClassName=_NAME),
        config=_config(),
        webConfigSecret=_TEXT,
        podMonitor=_fields(
            **optional,
            interval=_DURATION,
            scheme=_one_of("http", "https"),
            tlsConfig=_PASSED_ON,
            basicAuth=_fields(username=secret_key, password=secret_key),
        ),
        prometheusRule=_fields(
            **optional, window=_DURATION, **{"for": _DURATION}, runbookUrl=_NAME
        ),
        dashboards=_fields(**optional, annotations=_TEXTS),
        **_pod(),
        nameOverride=_TEXT,
        fullnameOverride=_TEXT,
        # A parent chart sets these.
        **{"global": _PASSED_ON, "enabled": _SWITCH},
    )
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema}
