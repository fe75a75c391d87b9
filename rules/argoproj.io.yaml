# The Argo projects.
version: 1
rules:
  # Argo Rollouts.
  - group: argoproj.io
    kind: Rollout
    # Aborted, or past its progress deadline. A retry clears status.abort before the phase follows.
    failed:
      all:
        - status.phase==Degraded
        - not: condition=InvalidSpec
        - any:
            - status.abort==true
            - count(status.abortedAt)==0
    # The phase is also Paused during a pause that ends by itself, and just after a promotion.
    paused:
      all:
        - status.phase==Paused
        - any:
            - spec.paused==true
            - count(status.pauseConditions)>0
            - not: status.controllerPause==true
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
    kind: [AnalysisTemplate, ClusterAnalysisTemplate, AppProject, WorkflowTemplate,
           ClusterWorkflowTemplate]
    ready: true

  # Argo CD. The status names no generation, but it does name the source that it was compared with.
  - group: argoproj.io
    kind: Application
    # The sync of what it last compared has failed, and has no retry left.
    failed:
      all:
        - status.operationState.phase in (Failed, Error)
        - count(.operation)==0
        - any:
            - status.operationState.syncResult.revisions==status.sync.revisions
            - all:
                - count(status.sync.revisions)==0
                - status.operationState.syncResult.revision==status.sync.revision
        - not:
            any:
              - status.operationState.syncResult.source!=status.sync.comparedTo.source
              - status.operationState.syncResult.sources!=status.sync.comparedTo.sources
        - &compared
          not:
            any:
              - status.sync.comparedTo.destination!=spec.destination
              - status.sync.comparedTo.sources!=spec.sources
              - all:
                  - status.sync.comparedTo.source!=spec.source
                  - count(spec.sources)==0
    paused:
      all:
        - status.health.status==Suspended
        - status.sync.status==Synced
    degraded:
      any:
        - status.health.status==Degraded
        - any(status.conditions[*].type) contains Error
        # It stays Running through its retries.
        - all:
            - status.operationState.retryCount>0
            - status.operationState.phase==Running
        # It failed before it had a result.
        - all:
            - status.operationState.phase in (Failed, Error)
            - count(status.operationState.syncResult)==0
            - count(.operation)==0
    ready:
      all:
        - status.sync.status==Synced
        - status.health.status==Healthy
        - count(.operation)==0
        - not: status.operationState.phase in (Running, Terminating)
        - *compared
    message:
      - status.conditions[?(@.type contains Error)].message
      - status.health.message
      - status.operationState.message

  # It tells whether the Applications were made, not how they fare.
  - group: argoproj.io
    kind: ApplicationSet
    degraded:
      any: [condition=ErrorOccurred, condition=ResourcesUpToDate=False]
    ready:
      all: [condition=ResourcesUpToDate, not: condition=RolloutProgressing]

  # Argo Workflows. A Workflow is also Completed when it has failed.
  - group: argoproj.io
    kind: Workflow
    failed: status.phase in (Failed, Error)
    paused:
      all: [spec.suspend==true, not: status.phase==Succeeded]
    ready: status.phase==Succeeded
    message: status.message

  - group: argoproj.io
    kind: CronWorkflow
    degraded:
      any: [condition=SpecError, condition=SubmissionError]
    ready: true

  # GitOps Promoter. Ready only says that the last reconciliation worked.
  - group: promoter.argoproj.io
    kind: [GitCommitStatus, TimedCommitStatus, WebRequestCommitStatus]
    degraded:
      any:
        - condition=Ready=False
        - any(status.environments[*].phase)==failure
    ready:
      all:
        - condition=Ready
        - not: any(status.environments[*].phase)!=success

  - group: promoter.argoproj.io
    kind: PromotionStrategy
    degraded: condition=Ready=False
    ready:
      all:
        - condition=Ready
        - count(status.environments[?(@.proposed.dry.sha!=@.active.dry.sha)])==0
        - not: any(status.environments[*].active.commitStatuses[*].phase)!=success
