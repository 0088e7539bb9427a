name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    env:
      DEBIAN_MIRROR: ${{ vars.DEBIAN_MIRROR }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ./dev lint
      # Ubuntu keeps user namespaces from bubblewrap.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev test --all
      - name: Check that the record is of this commit
        if: github.ref_type == 'tag'
        run: |
          record=tests/compatibility/releases/${GITHUB_REF_NAME#v}
          rm -rf "$record"
          ./dev record
          if [[ ! -d $record ]] || ! git diff --exit-code -- "$record/interface.json"; then
            echo "error: $record is not of this commit; delete it, run ./dev record, and tag that commit" >&2
            exit 1
          fi

  # In a batch, one file's includes can make up for those that another lacks.
  each-file:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: SANDBOX_BUILD_UNITY=OFF ./dev build

  # The bundled libraries' sources are Debian 12's.
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ./dev package all
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/release
          if-no-files-found: error

  # The tests build neither from its public base, so a tag must not be the first to try.
  images:
    if: github.ref_type != 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build -f docker/Dockerfile .
      - run: docker build - <docker/sandbox.Dockerfile

  publish:
    if: github.ref_type == 'tag'
    needs: [check, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    env:
      REGISTRY: ${{ vars.IMAGE_REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # For the other versions' tags.
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: packages
      - name: Check the tag and the registry
        run: |
          : "${REGISTRY:?set the repository variable IMAGE_REGISTRY to the host that is to hold the images}"
          version=${GITHUB_REF_NAME#v}
          if ! compgen -G "packages/sandbox-mcp_$version-*.deb" || [[ ! -d tests/compatibility/releases/$version ]]; then
            echo "error: set the version in CMakeLists.txt to $version, run ./dev record, and tag that commit" >&2
            exit 1
          fi
          echo "VERSION=$version" >>"$GITHUB_ENV"
          echo "IMAGE=$REGISTRY/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
      - name: Build the images
        run: |
          docker build -f docker/Dockerfile -t "$IMAGE:$VERSION" .
          docker build -t "$IMAGE-sandbox:$VERSION" - <docker/sandbox.Dockerfile
          if [[ $(git tag --list 'v*' --sort=version:refname | tail -n 1) == "$GITHUB_REF_NAME" ]]; then
            for name in "$IMAGE" "$IMAGE-sandbox"; do docker tag "$name:$VERSION" "$name:latest"; done
          fi
      - name: Push the images
        env:
          LOGIN: ${{ vars.IMAGE_REGISTRY_USER || github.actor }}
          TOKEN: ${{ secrets.IMAGE_REGISTRY_TOKEN || github.token }}
        run: |
          docker login "$REGISTRY" --username "$LOGIN" --password-stdin <<<"$TOKEN"
          docker push --all-tags "$IMAGE"
          docker push --all-tags "$IMAGE-sandbox"
      - name: Publish the packages
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --verify-tag --generate-notes
