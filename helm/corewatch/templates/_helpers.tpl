{{- define "corewatch.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "corewatch.fullname" -}}
{{- $name := include "corewatch.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "corewatch.selectorLabels" -}}
app.kubernetes.io/name: {{ include "corewatch.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "corewatch.labels" -}}
{{ include "corewatch.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The chart's labels and more: (list $ EXTRA_LABELS) */}}
{{- define "corewatch.labelsWith" -}}
{{ merge (include "corewatch.labels" (first .) | fromYaml) (last .) | toYaml }}
{{- end }}

{{- define "corewatch.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* A kubelet has no password or client certificate, so a guarded port is only dialled. */}}
{{- define "corewatch.probe" -}}
{{- if (first .).Values.webConfigSecret -}}
tcpSocket:
  port: metrics
{{- else -}}
httpGet:
  port: metrics
  path: {{ last . }}
{{- end }}
timeoutSeconds: 5
{{- end }}
