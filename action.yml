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
  search-seconds:
    description: How long to search for what the checkout does otherwise than its base. With 0 there is no search.
    default: "300"
  programs:
    description: With `images`, the other components are taken out of upstream's images, and only the checkout is built.
    default: ""
  accept:
    description: A file of the differences from the base that are intended.
    default: ""
  args:
    description: Further options of `conformance run`, one on each line.
    default: ""
  out:
    description: The folder for the report.
    default: conformance-report
  allow-user-namespaces:
    description: >-
      If true, lifts Ubuntu's AppArmor restriction on unprivileged user namespaces with sudo, until the run ends.
      It is needed only if the run says that this host cannot run some tests.
    default: "false"
outputs:
  verdict:
    description: conformant, nonconformant or incomplete.
    value: ${{ steps.gate.outputs.verdict }}
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.12"
        update-environment: false
    - name: Name the caches
      id: keys
      shell: bash
      env:
        COMPONENT: ${{ inputs.component }}
        CHECKOUT: ${{ inputs.path }}
      run: '"$GITHUB_ACTION_PATH/tools/action_cache.sh" keys >>"$GITHUB_OUTPUT"'
    - uses: actions/cache/restore@v5
      id: programs
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: ${{ steps.keys.outputs.programs }}
        restore-keys: ${{ steps.keys.outputs.programs }}
    # Go's own cache makes a checkout's next commit quick to build. Go drops what it has not used for five days.
    - uses: actions/cache/restore@v5
      id: go
      if: ${{ inputs.component != '' }}
      with:
        path: ${{ runner.temp }}/conformance-go-build
        key: ${{ steps.keys.outputs.go }}${{ steps.keys.outputs.dependencies }}
        restore-keys: ${{ steps.keys.outputs.go }}
    - name: Install the harness
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/conformance-venv"
        "$RUNNER_TEMP/conformance-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Allow user namespaces
      id: namespaces
      if: ${{ inputs.allow-user-namespaces == 'true' }}
      shell: bash
      run: |
        setting=kernel.apparmor_restrict_unprivileged_userns
        if was=$(sysctl -n "$setting" 2>/dev/null) && [ "$was" != 0 ]; then
          echo "::notice::Setting $setting to 0, as allow-user-namespaces asks. It goes back to $was after the run."
          sudo -n sysctl -q -w "$setting=0"
          echo "restore=$setting=$was" >>"$GITHUB_OUTPUT"
        fi
    - name: Run the gate
      id: gate
      shell: bash
      env:
        CONFORMANCE_CACHE_DIR: ${{ runner.temp }}/conformance-cache
        GOCACHE: ${{ runner.temp }}/conformance-go-build
        COMPONENT: ${{ inputs.component }}
        CHECKOUT: ${{ inputs.path }}
        BASELINE_REF: ${{ inputs.baseline-ref }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        SEARCH_SECONDS: ${{ inputs.search-seconds }}
        PROGRAMS: ${{ inputs.programs }}
        ACCEPT: ${{ inputs.accept }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: PATH="$RUNNER_TEMP/conformance-venv/bin:$PATH" "$GITHUB_ACTION_PATH/tools/gate.sh"
    - name: Restrict user namespaces again
      if: ${{ always() && steps.namespaces.outputs.restore != '' }}
      shell: bash
      env:
        RESTORE: ${{ steps.namespaces.outputs.restore }}
      run: sudo -n sysctl -w "$RESTORE"
    - name: Keep only what the next commit can use
      id: kept
      if: ${{ !cancelled() && steps.gate.outputs.verdict != '' }}
      shell: bash
      env:
        CONFORMANCE_CACHE_DIR: ${{ runner.temp }}/conformance-cache
        PREFIX: ${{ steps.keys.outputs.programs }}
      run: '"$GITHUB_ACTION_PATH/tools/action_cache.sh" prune >>"$GITHUB_OUTPUT"'
    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && steps.kept.outputs.key != '' && steps.kept.outputs.key != steps.programs.outputs.cache-matched-key }}
      with:
        path: ${{ runner.temp }}/conformance-cache
        key: ${{ steps.kept.outputs.key }}
    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && steps.kept.outputs.key != '' && inputs.component != '' && steps.go.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/conformance-go-build
        key: ${{ steps.go.outputs.cache-primary-key }}
