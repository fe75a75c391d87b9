# Flagger.
version: 1
rules:
  # The Waiting phases last until a confirmation webhook opens its gate.
  - group: flagger.app
    kind: Canary
    failed:
      all:
        - status.phase==Failed
        # The phase stays Failed after the target has gone back to what was promoted.
        - not: &reverted
            all:
              - status.phase==Failed
              - status.lastAppliedSpec==status.lastPromotedSpec
              - count(status.trackedConfigs.*)==0
    paused:
      any:
        - status.phase in (Waiting, WaitingPromotion)
        - spec.suspend==true
    ready:
      any:
        - status.phase in (Initialized, Succeeded)
        - *reverted
    message: status.conditions[Promoted].message

  - group: flagger.app
    kind: [MetricTemplate, AlertProvider]
    ready: true
