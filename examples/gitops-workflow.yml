# Fails a pull request that leaves a queue worse off. Put the harness's repository and release in place of OWNER and
# REF, and the folder of your queues in place of clusters/prod.
name: queues
on:
  pull_request:
    paths: ["clusters/prod/**"]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v5
        with:
          path: head
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/batch-conformance
          key: batch-conformance-REF
      - run: pip install git+https://github.com/OWNER/batch-conformance@REF
      # It exits 1 if a queue is already unsound. That is for the comparison to judge.
      - run: conformance check --programs images --apply base/clusters/prod --out before || test $? = 1
      - run: conformance check --programs images --apply head/clusters/prod --baseline before --out after
      - run: cat after/check.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() && hashFiles('after/check.md') }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: queues
          path: after
