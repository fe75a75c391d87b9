name: Static

# Builds the static files and tests them. For a tag, which needs the pinned libraries, it leaves the
# files of a release in the artifact "release".
on: workflow_call

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init --cap-add SYS_ADMIN # one test makes a network namespace
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ksettle/static
          key: static-${{ hashFiles('scripts/lib/static/*') }}
      - run: apt-get update
      - run: scripts/static
      - run: scripts/static --arch arm64
      - run: tests/static/run
      - run: tests/static/run --arch arm64
      - run: tests/static/operator || [ $? = 77 ] # it says so if no node can run here
      - run: scripts/release "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" build-release amd64=build-static arm64=build-static-arm64
        if: github.ref_type == 'tag'
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: release
          path: build-release
          if-no-files-found: error
