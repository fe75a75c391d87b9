# Flagger.
version: 1
rules:
  # The Waiting phases last until a confirmation webhook opens its gate.
  - group: flagger.app
    kind: Canary
    failed: status.phase==Failed
    paused:
      any:
        - status.phase in (Waiting, WaitingPromotion)
        - spec.suspend==true
    ready: status.phase in (Initialized, Succeeded)
    message: status.conditions[Promoted].message

  - group: flagger.app
    kind: [MetricTemplate, AlertProvider]
    ready: true
