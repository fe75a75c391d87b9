# Grafana's operator. Dashboards and the like follow the conventions.
version: 1
rules:
  - group: grafana.integreatly.org
    kind: Grafana
    paused: spec.suspend==true
    degraded: status.stageStatus==failed
    ready:
      all:
        - status.stage==complete
        - status.stageStatus==success
        - any: [condition=GrafanaReady, "count(status.conditions[GrafanaReady])==0"]
    message: status.lastMessage
