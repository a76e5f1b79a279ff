name: Nightly matrix
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  actions: read
  contents: read
jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/batch-conformance
          key: programs-${{ matrix.shard }}-${{ hashFiles('clusters/**') }}
          restore-keys: programs-${{ matrix.shard }}-
      - run: pip install --quiet .
      - name: Allow user namespaces on this runner, which is discarded after the job
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the kind cell assembles its images with
        run: sudo apt-get update --quiet && sudo apt-get install --yes --quiet mmdebstrap uidmap debian-archive-keyring
      # The merged report gives the verdict, and calls a shard that is missing incomplete.
      - run: conformance matrix clusters/nightly.yaml --shard "$SHARD" --allow-skips --out shard || test -f shard/matrix.json
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard
  search:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --quiet .
      - name: Allow user namespaces on this runner, which is discarded after the job
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: conformance explore --queues --use kueue=main --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD" --budget 3600 --out found
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: search-${{ matrix.shard }}
          path: found
          retention-days: 90
  slow-tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install what the tests of kind need
        run: sudo tools/install_podman.sh docker-registry debian-archive-keyring
      # As root, which kind on Podman needs.
      - run: sudo env "PATH=$PATH" CI=1 CONFORMANCE_REQUIRE_KIND=1 make test-nightly
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --quiet .
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh run list --workflow nightly.yml --branch "$GITHUB_REF_NAME" --status completed --limit 1 \
            --json databaseId --jq '.[0].databaseId') || true
          baseline=()
          if [ -n "$last" ] && gh run download "$last" --name nightly --dir last-night; then
            baseline=(--baseline last-night)
          fi
          conformance report merge shards/* --out nightly "${baseline[@]}"
      - name: Compare with last night
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          cat nightly/matrix.md >>"$GITHUB_STEP_SUMMARY"
          conformance report render nightly --format annotations
          if [ -d last-night ]; then
            conformance report diff last-night nightly
          else
            echo "There is no earlier report to compare with."
          fi
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: nightly
