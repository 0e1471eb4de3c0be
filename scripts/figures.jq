# The summary tables of results/README.md. `reproduce.sh` calls these on the records.

def digits: if . >= 99.95 then round elif . >= 9.995 then (. * 10 | round) / 10 else (. * 100 | round) / 100 end;
def geomean: map(log) | add / length | exp;
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def row: "| " + (map(tostring) | join(" | ")) + " |";
def header: row, (map("---") | row);

# A bench record's situations, each with its backends' geometric mean times.
def situations($condition):
    .cells | group_by([.workload, .load, .threads, .work_ns, .items, .skew, .capacity, .rate])[] | {
        work: .[0].work_ns,
        name: (.[0] | "\(.workload), \(.threads) threads, " +
            ($condition // if .load == 0 then "idle" else "beside \(.load) busy" end) +
            if .items then ", \(.items) \(if .skew == 0 then "even" else "lopsided" end) items" else "" end +
            if .rate > 0 then ", \(.rate) a second" elif .capacity then ", capacity \(.capacity)" else "" end),
        cells: map({key: .backend, value: {backend, role, fairness, longest_wait_ns, cpu: .cpu_ns_per_round, ns: (.trials | map(.p99_ns // .ns / .rounds) | geomean)}})
            | from_entries
    };

def speed($ours; $theirs): if $ours and $theirs then "\($theirs.ns / $ours.ns | digits)x" else "" end;

def peers_header:
    ["situation", "`adaptive`, µs", "best peer", "its µs", "speed against it", "against `pthread`", "against a bare spin"] | header;

def peers($condition):
    situations($condition) | .cells as $cells | $cells.adaptive as $ours
    | ([$cells[] | select(.role == "barrier" and .backend != "adaptive")] | min_by(.ns)) as $best
    | [.name, ($ours.ns / 1000 | digits), $best.backend, ($best.ns / 1000 | digits),
        speed($ours; $best) + if $best.ns < $ours.ns then " **lost**" else "" end,
        speed($ours; $cells.pthread), speed($ours; $cells.spin)] | row;

# The situations of one role's backends, below a header with a column for each and then `$more`.
def by_backend($role; $more; row_of):
    .cells |= map(select(.role == $role)) | (.cells | map(.backend) | unique) as $names
    | (["situation"] + ($names | map("`\(.)`")) + $more | header),
        (situations(null) | [.name] + ([.cells[$names[]]] | row_of) | row);

def micros: if . == null then "" elif . < 999.5 then round / 1000 else . / 1000 | digits end;

def against_the_best($role):
    by_backend($role; ["ours against the best other"];
        (.[] | select(.backend == "croupier")) as $ours | (map(select(. and .backend != "croupier")) | min_by(.ns)) as $best
        | map(.ns | micros)
            + [speed($ours; $best) + if $best.ns < $ours.ns then " **lost**" else "" end]);

# How ours does against the best other, over all of a record's situations.
def tally:
    [situations(null) | {name, ratio: (.cells | .croupier.ns / (del(.croupier) | map(.ns) | min))}] | max_by(.ratio) as $worst
    | "Ours is the fastest in \(map(select(.ratio < 1)) | length) of \(length) cells, and takes over 1.25x the best time in \(map(select(.ratio > 1.25)) | length). " +
        "At worst it takes \($worst.ratio | digits)x (\($worst.name)).";

def cpu_times: by_backend("mpmc"; []; map(.cpu | micros));

def blocks:
    def frozen: if .failure then "wrong" else "\(.blocked) of \(.freezes)" + if .refused > 0 then ", and \(.refused) false refusals" else "" end end;
    (["workload", "backend", "blocked"] | header), (.cells[] | [.workload, "`\(.backend)`", frozen] | row);

def host: .host | "\(.cpus | length) \(if .virtualised then "shared virtual " else "" end)cores: \(.cpu), Linux \(.kernel)";

def locks:
    by_backend("lock"; []; map("\(.ns / 1000 | digits), \(.fairness * 100 | round)%, \(.longest_wait_ns / 1e6 | digits) ms"));

def pthread_header: ["situation", "`pthread`, µs", "`adaptive`'s speed", "its CPU time", "`ring`'s speed"] | header;

def against_pthread($condition):
    .cells |= map(select(.workload == "ship")) | situations($condition) | select(.work == 0) | .cells as $cells
    | [.name, ($cells.pthread.ns / 1000 | digits), speed($cells.adaptive; $cells.pthread),
        "\($cells.adaptive.cpu / $cells.pthread.cpu | digits)x", speed($cells.ring; $cells.pthread)] | row;

def crossover:
    [situations(null) | select(.work > 0)] | group_by(.name)
    | (["situation"] + (.[0] | map("\(.work / 1000) µs")) | header),
        (.[] | [.[0].name] + map(speed(.cells.adaptive; .cells.pthread)) | row);

# From the records of several storms, each of the tables and of the bare loop.
def arrivals:
    (["target", "arrivals per second", "lost", "peak memory, MB", "SIGINT to exit, ms"] | header),
    (map(.targets[]) | group_by(.name)[] | [
        .[0].name,
        (map(.sent / (.burst_ns + .stop_ns) * 1e9) | median / 1000 | "\(round),000"),
        (map(.table.merged) | add // ""),
        (map(.peak_memory_bytes) | max / 1e6 | digits),
        (map(.stop_ns) | median / 1e6 | digits)
    ] | row);

def throughput: "\(.turns / .seconds / 1e6 | digits) million turns (\(.rounds / .seconds / 1e6 | digits) million rounds) per second";

# The time of the untouched program, which comes first in its record, and the speed of each variant.
def variants($load):
    [.cells[] | select(.load == $load) | {backend, time: (.trials | map(.seconds) | geomean), stopped: any(.trials[]; .stopped)}]
    | .[0] as $own
    | (if $own.stopped then "over " else "" end) + ($own.time * 1000 | digits | tostring) + " ms" + (.[1:] | map(
        ", `\(.backend)` " + (if .stopped then "under " else "" end) + "\($own.time / .time | digits)x") | join(""));

def words: .program | map(if test("[^\\w./=%:+-]") then @sh else . end) | "`\(join(" "))`";

def examples: (["command", "idle", "busy"] | header), (.[] | [words, variants(0), variants(.cells[-1].load)] | row);

def mean_ratio:
    map(log) as $logs | ($logs | add / length) as $mean
    | (2 * ($logs | map(pow(. - $mean; 2)) | add / (length - 1) / length | sqrt)) as $reach
    | "\($mean | exp | digits)x (\($mean - $reach | exp | digits) to \($mean + $reach | exp | digits))";

def profile_cost:
    def cost(seconds): map(seconds / .cells[0].seconds.median) | mean_ratio;
    "| \(.[0] | words) | \(cost(.profile.seconds)) | \(cost(.profile.glimpsed_seconds)) |";

# The variant that an answer advises, if any.
def advised: (capture("^Use (?<name>[a-z0-9-]+)").name) // null;

# An answer without its advice, which the table has.
def diagnosis: [splits("(?<=\\.) (?=[A-Z]|[a-z0-9-]+ changes)") | select(test("^(Use|Keep|Avoid|A tie|No clear gain|It needs no)") | not)] | join(" ");

# results/programs.md, from each program's two races.
def programs:
    def command: .records[0] | words;
    def speed($name; $load): [.cells[] | select(.load == $load) | {backend, time: (.trials | map(.seconds) | geomean)}]
        | .[0].time / ((.[] | select(.backend == $name).time) // infinite);
    def held: (.answers[0] | advised) as $name | .records as [$first, $second]
        | ([$first.cells[].load] | max_by(. as $load | $first | speed($name; $load))) as $load | ($second | speed($name; $load)) > 1.05;
    def shown: advised | if . then "`\(.)`" else "keep" end;
    "# Other people's programs\n",
    (.[0].records[0].host | "From `scripts/race_programs.sh`, on \(.cpus | length) cores of \(.cpu), Linux \(.kernel). The list was fixed before any was raced."),
    "Each had two races with the default settings. [The manual](../docs/programs.md) has the method.\n",
    (map(select(.answers[0] | advised)) | "The first race advised a variant for \(length) of them. For \(map(select(held)) | length) of those it was again over 5% faster in the second race, at the same load. " +
        "For \(map(select(.answers | map(advised) | .[0] == .[1])) | length) the second race also advised the same one."),
    "A time is the untouched program's, and each speed is against that. One near 1x may be a tie.\n",
    (["command", "from", "race", "idle", "busy", "advice"] | header),
    (.[] | . as $it | range(2) as $run | .records[$run] | [
        (if $run == 0 then ($it | command, "\(.source): \(.language)") else "", "" end), $run + 1,
        variants(0), variants(.cells[-1].load), ($it.answers[$run] | shown)] | row),
    "\n## Their diagnoses\n\nThese are from the first race.\n",
    (.[] | "- \(command): \(.answers[0] | diagnosis)");

# results/structures.md: a row to each backend of one workload, from its race, its freezes and how stress ended.
def three_answers($workload; $freezes; $stress):
    def mix: "\(.threads) threads, \(if .load == 0 then "idle" else "busy" end)\(if .reads then ", \(.reads * 100)% reads" else "" end)";
    def frozen: if .failure then "wrong" elif .blocked + .refused > 0 then "no: \(.blocked) of \(.freezes) block" else "no block in \(.freezes)" end
        + if .blocked_in_allocator > 0 and (.failure | not) then ", \(.blocked_in_allocator) in the allocator" else "" end
        + if .bytes_per_operation > 0 then "; \(.bytes_per_operation | digits) bytes an operation pile up" else "" end;
    [.cells[] | select(.workload == $workload) | {backend, mix: mix, time: (.trials | map(.ns / .rounds) | geomean)}] as $cells
    | ($cells | map(select(.backend == "std").mix)) as $mixes
    | (["backend", "linearizable", "lock-free"] + $mixes | header),
        ([$freezes.cells[] | select(.workload == $workload)] + [{backend: "empty"}] | .[] | .backend as $name
        | ["`\($name)`", $stress["\($name) on \($workload)"] // "", if .workload then frozen else "" end]
            + [$mixes[] as $mix | first(($cells[] | select(.backend == $name and .mix == $mix).time | digits), "")] | row);

# results/machine.md, from the turns of race_machine.sh. A wake's count is its cores, and any other's its threads.
def idle_time($workload; $backend; $count):
    first(.cells[] | select(.workload == $workload and .backend == $backend and .load == 0
        and (if .cpus then .cpus | unique | length else .threads end) == $count)).ns_per_round.median;

def over_the_floor:
    (["primitive", "workload", "round trips", "2 cores, ns", "times the floor", "1 core, ns", "times the floor"] | header),
    (. as $turns | ["Barrier", "barrier", "adaptive", 0.5], ["Team", "fork-join", "croupier", 1], ["channel", "channel", "croupier", 0.5],
        ["channel", "stream", "croupier", 0.5], ["mpmc", "request", "croupier", 1]
    | . as [$name, $workload, $backend, $trips]
    | def cells(race; $way; $cores): $turns | map((race | idle_time($workload; $backend; 2)) as $time
            | [$time, $time / $trips / (.machine | idle_time("wake"; $way; $cores))]) | transpose | map(median | digits) | .[0], "\(.[1])x";
    ["`\($name)`", $workload, $trips, cells(.two; "spin"; 2), cells(.one; "yield"; 1)] | row);

def simulation_errors:
    def signed: round | if . > 0 then "+\(.)%" else "\(.)%" end;
    (["workload", "backend", "simulated µs", "measured µs", "error", "its range"] | header),
    (map(.simulated | split("\n")[2:-1][] | split(" | ") | {name: [.[0][2:], .[1]], times: (.[3:5] | map(tonumber))}) | group_by(.name)[]
    | map(.times | 100 * (.[0] / .[1] - 1)) as $errors
    | .[0].name + (map(.times) | transpose | map(median * 1000 | micros))
        + [($errors | median | signed), "\($errors | min | signed) to \($errors | max | signed)"] | row);

def against_c:
    (["workload", "backend", "cores", "croupier, ns", "C, ns", "ratio"] | header),
    (map(.machine as $machine | [.c | split("\n")[:-1][] | split(" ") | .[2:] |= map(tonumber) | . as [$workload, $backend, $count, $c]
        | ($machine | idle_time($workload; $backend; $count)) as $ours | {name: [$workload, "`\($backend)`", $count], times: [$ours, $c, $ours / $c]}])
    | transpose[] | .[0].name + (map(.times) | transpose | map(median | digits) | .[2] |= "\(.)x") | row);
