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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - CC=clang scripts/test unit local
          - KSETTLE_KUBERNETES_VERSION=1.33.4 scripts/test cluster
    steps:
      - uses: actions/checkout@v4
      - run: ${{ matrix.command }}

  # Ubuntu 24.04 has libwebsockets 4.3 and libcurl 8.
  newer-libraries:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test unit local cluster

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: sudo scripts/image
