# KubeVirt. A machine that is to start is Stopped for a moment too. Some changes need a restart.
version: 1
rules:
  - group: kubevirt.io
    kind: VirtualMachine
    paused:
      any:
        - status.printableStatus==Paused
        - all:
            - status.printableStatus==Stopped
            - any:
                - spec.running==false
                - spec.runStrategy in (Halted, Manual)
        - condition=RestartRequired
    degraded:
      any:
        - status.printableStatus contains Err
        - status.printableStatus contains BackOff
    ready: condition=Ready
