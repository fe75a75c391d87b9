# Argo Rollouts.
version: 1
rules:
  - group: argoproj.io
    kind: Rollout
    # Aborted, past its progress deadline, or invalid.
    failed: status.phase==Degraded
    # The phase is also Paused during a pause that ends by itself.
    paused:
      all:
        - status.phase==Paused
        - any:
            - spec.paused==true
            - count(status.pauseConditions[?(@.reason=="InconclusiveAnalysisRun")])>0
            - count(status.pauseConditions[?(@.reason=="InconclusiveExperiment")])>0
            - spec.strategy.blueGreen.autoPromotionEnabled==false
            - count(spec.strategy.canary.steps[*].pause)>count(spec.strategy.canary.steps[*].pause.duration)
    ready:
      all:
        - status.phase==Healthy
        - status.observedGeneration>=metadata.generation
        # With a workloadRef, the pod template lies in another object.
        - any:
            - status.workloadObservedGeneration>=metadata.annotations['rollout.argoproj.io/workload-generation']
            - count(metadata.annotations['rollout.argoproj.io/workload-generation'])==0
            - count(spec.workloadRef)==0
    message: status.message

  - group: argoproj.io
    kind: [AnalysisRun, Experiment]
    failed:
      any:
        - status.phase==Failed
        - status.phase==Error
    paused: status.phase==Inconclusive
    ready: status.phase==Successful
    message: status.message

  - group: argoproj.io
    kind: [AnalysisTemplate, ClusterAnalysisTemplate]
    ready: true
