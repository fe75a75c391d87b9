# For `promtool test rules`.
rule_files: [../../manifests/alerts/rules.yaml]
tests:
  - name: only a rollout that is stuck, and known to be, is alerted on
    interval: 1m
    input_series:
      - series: ksettle_fresh{job="ksettle",instance="a"}
        values: 1x30
      - series: ksettle_fresh{job="ksettle",instance="b"}
        values: 0x30
      - series: ksettle_object_unsettled_seconds{job="ksettle",instance="a",kind="Deployment",namespace="shop",name="stuck"}
        values: 0+60x30
      - series: ksettle_object_state{job="ksettle",instance="a",kind="Deployment",namespace="shop",name="stuck",state="degraded"}
        values: 1x30
      - series: ksettle_object_unsettled_seconds{job="ksettle",instance="a",kind="Deployment",namespace="shop",name="slow"}
        values: 0+60x14 0x15
      - series: ksettle_object_unsettled_seconds{job="ksettle",instance="a",kind="Deployment",namespace="shop",name="paused"}
        values: 0+60x30
      - series: ksettle_object_state{job="ksettle",instance="a",kind="Deployment",namespace="shop",name="paused",state="paused"}
        values: 1x30
      - series: ksettle_object_unsettled_seconds{job="ksettle",instance="b",kind="Deployment",namespace="shop",name="unseen"}
        values: 0+60x30
    alert_rule_test:
      - {eval_time: 15m, alertname: KsettleRolloutStuck, exp_alerts: []}
      - eval_time: 20m
        alertname: KsettleRolloutStuck
        exp_alerts:
          - exp_labels: {severity: warning, job: ksettle, instance: a, kind: Deployment, namespace: shop, name: stuck}
            exp_annotations: {summary: Deployment shop/stuck has not been ready for 20m 0s.}

  - name: a short break is borne, and a long one is alerted on until it ends
    interval: 1m
    input_series:
      - series: ksettle_fresh{job="ksettle",instance="a"}
        values: 1 0 0 0 1 0 0 0 0 0 0 0 1
    alert_rule_test:
      - {eval_time: 3m, alertname: KsettleWatcherStale, exp_alerts: []}
      - {eval_time: 9m, alertname: KsettleWatcherStale, exp_alerts: []}
      - eval_time: 10m
        alertname: KsettleWatcherStale
        exp_alerts:
          - exp_labels: {severity: warning, job: ksettle, instance: a}
            exp_annotations: {summary: a is not following the cluster; its /readyz says why.}
      - {eval_time: 12m, alertname: KsettleWatcherStale, exp_alerts: []}
