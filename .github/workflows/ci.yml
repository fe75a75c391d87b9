name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init --cap-add SYS_PTRACE # LeakSanitizer stops threads with ptrace
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The newest patch of each supported release, from the official downloads.
  kubernetes:
    strategy:
      fail-fast: false
      matrix:
        release: ["1.35", "1.36", "1.37", "1.38"]
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init --cap-add SYS_PTRACE
    timeout-minutes: 30
    env:
      KSETTLE_KUBERNETES_VERSION: ${{ matrix.release }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test cluster

  portability:
    runs-on: ubuntu-24.04 # which has conda
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/portability

  gitops:
    runs-on: ubuntu-24.04 # which has conda and Go
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .cache
          key: gitops-${{ hashFiles('scripts/lib/controllers.sh', 'scripts/lib/binaries.sh') }}
      - run: sudo env "PATH=$PATH" "XDG_CACHE_HOME=$PWD/.cache" scripts/test gitops
      - run: sudo chown -R "$USER" .cache

  static:
    uses: ./.github/workflows/static.yml

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: sudo scripts/image
