{{- if .Values.dashboards.enabled }}
{{- $labels := merge (dict) .Values.dashboards.additionalLabels (dict "grafana_dashboard" "1") }}
{{- range $path, $_ := .Files.Glob "generated/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "corewatch.fullname" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "corewatch.labelsWith" (list $ $labels) | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar writes every chart's keys into one folder, hence the prefix. */}}
  corewatch-{{ base $path }}: | {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
