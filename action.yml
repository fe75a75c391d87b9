name: ksettle
description: Waits until a Kubernetes release is ready, and says why if it is not.

inputs:
  targets:
    description: Objects or kinds, such as deploy/web sts/db, parted by spaces or lines.
  files:
    description: Manifest files or folders, one a line.
  helm:
    description: Helm releases, parted by spaces or lines.
  namespace:
    description: The default is that of the kubeconfig's context.
  timeout:
    description: One deadline for everything.
    default: 10m
  flags:
    description: More flags of ksettle wait, one a line, as --flag or --flag=value. Nothing is quoted.
  install-only:
    description: With true, only puts ksettle on the PATH.
    default: "false"
  version:
    description: The release to install. The default is the version of this action.
  sha256:
    description: The checksum that the archive must have. The default is in the release's SHA256SUMS.
  releases-url:
    description: A mirror, with a folder vVERSION for each release. The default is this action's repository.

outputs:
  outcome:
    description: ready, failed, timeout, superseded, deleted or error.
    value: ${{ steps.gate.outputs.outcome }}
  exit-code:
    description: That of ksettle wait.
    value: ${{ steps.gate.outputs.exit-code }}
  result-file:
    description: The path of the result record, in JSON.
    value: ${{ steps.gate.outputs.result-file }}

# Inputs reach the scripts only through the environment, where no shell reads them as code.
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install"'
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: gate
      if: inputs.install-only != 'true'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/packaging/action/gate"
      env:
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_HELM: ${{ inputs.helm }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_FLAGS: ${{ inputs.flags }}
