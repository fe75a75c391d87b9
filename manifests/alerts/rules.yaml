# Prometheus rules. For the Prometheus Operator, put `groups` under a PrometheusRule's spec.
groups:
  - name: ksettle
    rules:
      # Left out: what a person has paused, and what a stale watcher cannot know.
      - alert: KsettleRolloutStuck
        expr: |
          ksettle_object_unsettled_seconds > 900
            unless ignoring (state) ksettle_object_state{state="paused"}
            and on (job, instance) ksettle_fresh == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not been ready for {{ $value | humanizeDuration }}."

      - alert: KsettleWatcherStale
        expr: ksettle_fresh == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is not following the cluster; its /readyz says why."
