#!/usr/bin/env bash
# Spreads the shards of a Duo tournament over machines with GNU parallel, and merges them.
set -euo pipefail

usage() {
    cat <<'END'
Usage: tournament_cluster.sh --hosts LIST --dir DIR [OPTION...] -- TOURNAMENT_ARGUMENT...

Plays `croupier duo-tournament TOURNAMENT_ARGUMENT...`, which must include --seed, and saves the
merged record as DIR/tournament.json. Run it again to play only the shards that are missing or damaged.
Each host plays in the folder that has this one's path, or else its path from home, or else at home.

  --hosts LIST      ssh logins apart by commas, as for `parallel --sshlogin`; `:` is this machine
  --dir DIR         keeps the shards and the job log
  --shards N        how many slices to cut the tournament into [default: 16]
  --attempts N      how often to try each shard [default: 3]
  --croupier PATH   the program, on every host and here [default: croupier]
  --ssh COMMAND     how to reach a host [default: ssh]

Example:
  tournament_cluster.sh --hosts ant,bee,: --dir run -- searcher tactician --rounds 1M --seed 7
END
}

fail() {
    printf 'error: %s\n' "$2" >&2
    exit "$1"
}

hosts='' dir='' shards=16 attempts=3 croupier=croupier ssh=ssh
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --hosts | --dir | --shards | --attempts | --croupier | --ssh)
        (($# > 1)) || fail 2 "$1 needs a value; see --help"
        printf -v "${1#--}" %s "$2"
        shift 2
        ;;
    *) fail 2 "unknown option '$1'; the tournament's arguments go after --; see --help" ;;
    esac
done
[[ $hosts && $dir ]] || fail 2 "--hosts and --dir are required; see --help"
for flag in shards attempts; do
    [[ ${!flag} =~ ^[1-9][0-9]{0,3}$ ]] || fail 2 "--$flag must be a whole number from 1 to 9999"
done
# So that no command takes it for an option, or for standard input.
[[ $dir == /* ]] || dir=./$dir

# moreutils has another program of the same name.
[[ $(parallel --version 2>/dev/null) == "GNU parallel"* ]] ||
    fail 1 "GNU parallel is missing; to install it: sudo apt-get install parallel"

# Replaying one round has croupier check the arguments here, before any host is bothered.
tournament=("$croupier" duo-tournament "$@")
"${tournament[@]}" --shard "1/$shards" --replay 1 >/dev/null

# Shards are known only by number, so a run must not be resumed with other settings.
mkdir -p -- "$dir/shards"
settings="$shards shards of: ${*@Q}"
[[ -s $dir/settings ]] || printf '%s\n' "$settings" >"$dir/settings"
[[ $(<"$dir/settings") == "$settings" ]] ||
    fail 2 "$dir holds another tournament ($(<"$dir/settings")); give another --dir"

# A record is sound if it is that shard's, and merge wants nothing but the other shards.
is_played() {
    local record=$dir/shards/$1 complaint
    grep -qsF "\"shard\":{\"index\":$1,\"count\":$shards}" "$record" || return
    complaint=$("$croupier" merge "$record" 2>&1 >/dev/null) ||
        [[ $complaint == "error: missing shards: "* ]]
}

slices=() records=()
for ((index = 1; index <= shards; index++)); do
    is_played "$index" || slices+=("$index/$shards")
    records+=("$dir/shards/$index")
done

# Each word is an input of its own, so parallel quotes it for the remote shell and expands nothing.
# shellcheck disable=SC2016
in_this_folder=(sh -c 'cd -- "$1" 2>/dev/null || cd -- "./$2" 2>/dev/null; shift 2; exec "$@"' sh "$PWD" "${PWD#~/}")
inputs=()
for word in "${in_this_folder[@]}" "${tournament[@]}" --json - --shard; do inputs+=(::: "$word"); done

# Parallel does expand the names of its own files, so it is given the folder under a plain name.
exec {descriptor}<"$dir"
plain=/proc/$$/fd/$descriptor

# One job to a host, since croupier uses all of its cores. A record is named after the I of I/N.
# Parallel would take each host's SHELL, which a container may not set.
((${#slices[@]} == 0)) ||
    PARALLEL_SHELL=/bin/sh parallel --sshlogin "${hosts//, /,}" --ssh "$ssh" --jobs 1 --retries "$attempts" \
        --joblog "+$plain/joblog" --results "$plain/shards/{-1//}" \
        exec {} "${inputs[@]}" ::: "${slices[@]}" >/dev/null ||
    fail 1 "not every shard finished; see $dir/joblog, and run this again to resume"
for slice in "${slices[@]%/*}"; do
    is_played "$slice" || fail 1 "shard $slice came back as no record; see $dir/shards/$slice and its .err"
done

# Reads a record, and names the entrants that forfeited every round. Only a name can hold a comma.
absentees() {
    "$croupier" report "$1" --csv - 2>/dev/null | awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; columns = NF; next }
        {
            extra = NF - columns
            name = $column["name"]
            for (i = 1; i <= extra; i++) name = name "," $(column["name"] + i)
            rounds[name] += $(column["rounds"] + extra)
            forfeits[name] += $(column["forfeits"] + extra)
        }
        END { for (name in rounds) if (rounds[name] && forfeits[name] == rounds[name]) print name }'
}

# A bot that fails everywhere has lost. One that plays here lacked something on that host.
sample=''
for ((index = 1; index <= shards; index++)); do
    absent=$(absentees "$dir/shards/$index")
    [[ $absent ]] || continue
    if [[ ! $sample ]]; then
        sample=$dir/sample.json
        "${tournament[@]}" --shard 1000000/1000000 --json - >"$sample" 2>/dev/null ||
            fail 1 "cannot try the bots on this machine"
    fi
    absent=$(grep -vxFf <(absentees "$sample") <<<"$absent") || continue
    printf 'warning: %s could not play on the host of shard %s, so that is played again here\n' \
        "${absent//$'\n'/, }" "$index" >&2
    "${tournament[@]}" --shard "$index/$shards" --json - >"$dir/shards/$index"
done

"$croupier" merge "${records[@]}" --json "$dir/tournament.json"
