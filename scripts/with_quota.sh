#!/usr/bin/env bash
# with_quota.sh CORES COMMAND... runs COMMAND in a new cgroup that may use so many cores' time, in periods
# of 10 ms. It needs the right to make a cgroup, which usually means root.
set -euo pipefail
quota=$(awk -v cores="$1" 'BEGIN { printf "%d", 10000 * cores }')
shift

if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
    group=$(mktemp -d /sys/fs/cgroup/croupier-XXXXXX)
    trap 'rmdir "$group"' EXIT
    echo "$quota" 10000 >"$group/cpu.max"
else
    group=$(mktemp -d /sys/fs/cgroup/cpu/croupier-XXXXXX)
    trap 'rmdir "$group"' EXIT
    echo 10000 >"$group/cpu.cfs_period_us"
    echo "$quota" >"$group/cpu.cfs_quota_us"
fi
(
    echo "$BASHPID" >"$group/cgroup.procs"
    exec "$@"
)
