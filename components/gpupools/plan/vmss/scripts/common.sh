# shellcheck shell=bash
set -euo pipefail

ROOT=${GPUPOOLS_ROOT:-} # tests run these scripts in a folder
STATE=$ROOT/var/lib/gpupools
LOGS=$ROOT/var/log/gpupools
mkdir -p "$STATE" "$LOGS"

fail() {
  echo "$*" >&2
  exit 1
}

retry() {
  local attempt
  for attempt in 1 2 3 4 5 6 7; do
    "$@" && return
    echo "$1 failed on attempt $attempt of 8" >&2
    sleep $((attempt * 10))
  done
  "$@"
}

# put PATH: write standard input to a file.
put() {
  mkdir -p "$(dirname "$ROOT$1")"
  cat >"$ROOT$1"
}

# stage NAME STATUS: run the function NAME. On failure show the end of its log, which Azure hands to Pulumi.
stage() {
  local status
  # Not in an `if`, where bash would ignore `set -e` inside the function.
  set +e
  (
    set -e
    "$1"
  ) >"$LOGS/$1.log" 2>&1
  status=$?
  set -e
  if ((status != 0)); then
    echo "gpupools: stage $1 failed. The end of ${LOGS#"$ROOT"}/$1.log:" >&2
    tail -n 25 "$LOGS/$1.log" | tail -c 3000 >&2
    exit "$2"
  fi
}

# once NAME STATUS: a stage that a rerun skips.
once() {
  if [[ ! -e $STATE/$1.done ]]; then
    stage "$@"
    touch "$STATE/$1.done"
  fi
}
