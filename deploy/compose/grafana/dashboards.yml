apiVersion: 1
providers:
  - name: corewatch
    folder: corewatch
    type: file
    options:
      path: /etc/grafana/corewatch
