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

  static:
    uses: ./.github/workflows/static.yml

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: sudo scripts/image
