"""Prints CRDs for PodMonitor and PrometheusRule, derived from a third party's models of them.

Runs in .tools/operator-models. The result checks names, types and patterns; no operator runs.
"""

import json

from cloudcoil.models.prometheus_operator.v1 import PodMonitor, PrometheusRule

GROUP = "monitoring.coreos.com"
CONSTRAINTS = {"type", "required", "enum", "pattern", "minimum", "maximum", "minLength"}


def structural(schema, definitions):
    """The schema without references and alternatives, which Kubernetes does not allow."""
    if reference := schema.get("$ref"):
        return structural(definitions[reference.rpartition("/")[2]], definitions)
    if alternatives := [one for one in schema.get("anyOf", []) if one.get("type") != "null"]:
        if len(alternatives) > 1:
            return {"x-kubernetes-int-or-string": True}
        return structural(alternatives[0], definitions)
    result = {}
    for key, value in schema.items():
        if key in CONSTRAINTS:
            result[key] = value
        elif key == "properties":
            result[key] = {name: structural(one, definitions) for name, one in value.items()}
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            result[key] = structural(value, definitions)
    return result


def definition(model):
    schema = model.model_json_schema(by_alias=True)
    spec = structural(schema["properties"]["spec"], schema["$defs"])
    root = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    plural = f"{model.__name__.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": model.__name__, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": root}],
        },
    }


for model in (PodMonitor, PrometheusRule):
    print(json.dumps(definition(model)))
