{{- include "corewatch.checkThresholds" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "corewatch.fullname" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "corewatch.labels" . | nindent 4 }}
data:
  config.yml: | {{- toYaml .Values.config | nindent 4 }}
