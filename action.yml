name: Batch conformance
description: Tests whether Kueue, a job operator and a gang scheduler keep their promises together.
inputs:
  component:
    description: The component that the checkout is of, such as kueue or mpi-operator. Empty tests the releases.
    default: ""
  path:
    description: The checkout.
    default: .
  baseline-ref:
    description: >-
      Fail only on what got worse since this commit. By default, the commit that the pull request was merged into for
      this run. Empty fails on every new failure.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: Further options of `conformance run`, one on each line.
    default: ""
  out:
    description: The folder for the report.
    default: conformance-report
outputs:
  verdict:
    description: conformant, nonconformant or incomplete.
    value: ${{ steps.gate.outputs.verdict }}
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: "3.12"
        update-environment: false
    - uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: conformance-${{ runner.os }}-${{ runner.arch }}-${{ inputs.component }}-${{ github.sha }}
        restore-keys: conformance-${{ runner.os }}-${{ runner.arch }}-${{ inputs.component }}-
    - name: Install the harness
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/conformance-venv"
        "$RUNNER_TEMP/conformance-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        sudo -n sysctl -q kernel.apparmor_restrict_unprivileged_userns=0 || true
    - name: Run the suites
      id: gate
      shell: bash
      env:
        CONFORMANCE_CACHE_DIR: ${{ runner.temp }}/conformance-cache
        GOCACHE: ${{ runner.temp }}/conformance-cache/go-build
        COMPONENT: ${{ inputs.component }}
        CHECKOUT: ${{ inputs.path }}
        BASELINE_REF: ${{ inputs.baseline-ref }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: PATH="$RUNNER_TEMP/conformance-venv/bin:$PATH" "$GITHUB_ACTION_PATH/tools/gate.sh"
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
