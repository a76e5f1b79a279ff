#!/usr/bin/env bash
# The work of the GitHub Action. Its inputs come as variables, so that none is ever read as shell code.
set -uo pipefail

options=("--out=$OUT" "--budget=${SEARCH_SECONDS:-0}")
[ -z "${PROGRAMS:-}" ] || options+=("--programs=$PROGRAMS")
[ -z "${ACCEPT:-}" ] || options+=("--accept=$ACCEPT")
if [ -n "$COMPONENT" ]; then
  options+=("--use=$COMPONENT=$(realpath -- "$CHECKOUT")")
  # GitHub checks a pull request out merged into the tip of its branch, which can be newer than the event's base.
  # A shallow clone hides a commit's parents from rev-parse, but the commit itself names them.
  read -r -d '' merged_into merged < <(git -C "$CHECKOUT" cat-file commit HEAD 2>/dev/null | sed -n '/^$/q; s/^parent //p')
  if [ -n "$merged" ] && [ "$merged" = "${PULL_HEAD:-}" ] && [ "$BASELINE_REF" = "${PULL_BASE:-}" ]; then
    BASELINE_REF=$merged_into
  fi
  [ -z "$BASELINE_REF" ] || options+=("--baseline-ref=$BASELINE_REF")
fi
while read -r line; do
  # "--job jobset" is an option and its value, which may hold spaces.
  if [[ $line =~ ^(-[^=[:space:]]+)[[:space:]]+(.*)$ ]]; then
    options+=("${BASH_REMATCH[1]}=${BASH_REMATCH[2]}")
  elif [ -n "$line" ]; then
    options+=("$line")
  fi
done <<<"$ARGS"

# The run prints what controllers said, and none of that may act as a workflow command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
conformance gate "${options[@]}"
status=$?
echo "::$token::"

if [ "$status" != 2 ] && [ -f "$OUT/summary.md" ]; then
  cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
  cat "$OUT/annotations.txt"
  python -c 'import json, sys; print("verdict=" + json.load(sys.stdin)["verdict"])' <"$OUT/report.json" >>"$GITHUB_OUTPUT"
fi
if [ "$status" = 3 ] && grep -qs 'this host cannot run.*apparmor_restrict_unprivileged_userns' "$OUT/report.json"; then
  echo "::notice::This runner forbids the user namespaces that some tests need. The input allow-user-namespaces: true allows them."
fi
exit "$status"
