# Argo Rollouts.
version: 1
rules:
  - group: argoproj.io
    kind: Rollout
    # Aborted, or past its progress deadline.
    failed:
      all:
        - status.phase==Degraded
        - not: condition=InvalidSpec
    # The phase is also Paused during a pause that ends by itself.
    paused:
      all:
        - status.phase==Paused
        - any:
            - spec.paused==true
            - count(status.pauseConditions[?(@.reason=="InconclusiveAnalysisRun")])>0
            - count(status.pauseConditions[?(@.reason=="InconclusiveExperiment")])>0
            - spec.strategy.blueGreen.autoPromotionEnabled==false
            - all:
                - count(spec.strategy.canary.steps[$.status.currentStepIndex].pause)==1
                - count(spec.strategy.canary.steps[$.status.currentStepIndex].pause.duration)==0
    # An invalid spec is tried again, as the Service or template that it names may come later.
    degraded: condition=InvalidSpec
    ready:
      all:
        - status.phase==Healthy
        - status.observedGeneration>=metadata.generation
        # With a workloadRef, the pod template lies in another object, whose generation falls if
        # it is made anew.
        - any:
            - status.workloadObservedGeneration==metadata.annotations['rollout.argoproj.io/workload-generation']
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
