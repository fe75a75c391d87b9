name: Release

# A tag such as v2.0.0 makes a draft release, for a maintainer to publish.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  static:
    uses: ./.github/workflows/static.yml

  draft:
    needs: static
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - name: Check that the tag is the version
        run: |
          tar --extract --file release/ksettle-linux-amd64.tar.gz ksettle
          test "$(./ksettle --version)" = "ksettle ${GITHUB_REF_NAME#v}"
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes release/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
