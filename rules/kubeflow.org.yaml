# Kubeflow's training jobs. Like a Job, one is ready when it has finished, and not while it runs.
version: 1
rules:
  - group: kubeflow.org
    kind: "*Job"
    failed: condition=Failed
    paused: condition=Suspended
    ready: condition=Succeeded

  - group: trainer.kubeflow.org
    kind: TrainJob
    failed: condition=Failed
    paused: condition=Suspended
    ready: condition=Complete
