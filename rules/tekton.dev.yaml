# Tekton Pipelines and Triggers.
version: 1
rules:
  - group: tekton.dev
    kind: [PipelineRun, TaskRun, CustomRun]
    failed: condition=Succeeded=False
    paused: spec.status in (PipelineRunPending, TaskRunPending)
    ready: condition=Succeeded

  - group: tekton.dev
    kind: [Pipeline, Task, ClusterTask, StepAction, VerificationPolicy]
    ready: true

  - group: triggers.tekton.dev
    kind: [Trigger, TriggerBinding, ClusterTriggerBinding, TriggerTemplate]
    ready: true
