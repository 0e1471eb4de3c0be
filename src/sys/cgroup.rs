//! The CPU quota of this process's control group, in version 1 or 2.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

/// The group may use `budget` of CPU time in each `period`, and is then throttled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quota {
    budget: Duration,
    pub(crate) period: Duration,
    group: PathBuf,
}

impl Quota {
    /// The tightest quota on this process's group or on any above it.
    pub(crate) fn current() -> Option<Self> {
        let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
        Self::tightest(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
    }

    fn tightest(membership: &str, mountinfo: &str) -> Option<Self> {
        let mounts = mountinfo.lines().filter_map(Mount::parse);
        let groups = mounts.filter_map(|mount| mount.groups(membership));
        let quotas = groups.flatten().filter_map(Self::of_group);
        quotas.min_by(|a, b| a.cores().total_cmp(&b.cores()))
    }

    /// No quota reads `max` in version 2 and `-1` in version 1, and neither parses.
    fn of_group(group: PathBuf) -> Option<Self> {
        let read = |name| fs::read_to_string(group.join(name)).ok();
        let text = read("cpu.max")
            .or_else(|| Some(read("cpu.cfs_quota_us")? + &read("cpu.cfs_period_us")?))?;
        let mut words = text.split_whitespace();
        let mut micros = || words.next()?.parse().ok().map(Duration::from_micros);
        Some(Self {
            budget: micros()?,
            period: micros()?,
            group,
        })
    }

    /// How many cores the quota could keep busy.
    pub(crate) fn cores(&self) -> f64 {
        self.budget.div_duration_f64(self.period)
    }

    /// How many of `cpus` can be busy all the time under `quota`. At least 1.
    pub(crate) fn cores_within(quota: Option<&Self>, cpus: usize) -> usize {
        quota
            .map_or(cpus, |quota| cpus.min(quota.cores() as usize))
            .max(1)
    }

    #[cfg(all(test, feature = "harness"))]
    pub(crate) fn of_cores(cores: u32) -> Self {
        let period = Duration::from_millis(100);
        Self {
            budget: period * cores,
            period,
            group: PathBuf::new(),
        }
    }

    /// In how many periods so far the group has run, and in how many it ran out of budget.
    #[cfg(feature = "harness")]
    pub(crate) fn periods(&self) -> Option<[u64; 2]> {
        let stat = fs::read_to_string(self.group.join("cpu.stat")).ok()?;
        let count = |name| {
            stat.lines()
                .find_map(|line| line.strip_prefix(name)?.parse().ok())
        };
        Some([count("nr_periods ")?, count("nr_throttled ")?])
    }
}

/// A mount of a hierarchy that may hold CPU quotas.
struct Mount {
    is_version_2: bool,
    /// The group that shows at `point`.
    root: PathBuf,
    point: PathBuf,
}

impl Mount {
    /// Reads a line of `mountinfo`, as proc_pid_mountinfo(5) describes it.
    fn parse(line: &str) -> Option<Self> {
        let (place, file_system) = line.split_once(" - ")?;
        let is_version_2 = match file_system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if has_cpu(options) => false,
            _ => return None,
        };
        let mut paths = place.split(' ').skip(3).map(unescape);
        Some(Self {
            is_version_2,
            root: paths.next()?,
            point: paths.next()?,
        })
    }

    /// The folders of this process's group and of those above it, as far as this mount shows them.
    fn groups(&self, membership: &str) -> Option<Vec<PathBuf>> {
        let group = membership.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_ours = if self.is_version_2 {
                controllers.is_empty()
            } else {
                has_cpu(controllers)
            };
            is_ours.then_some(Path::new(group))
        })?;
        let below = group.strip_prefix(&self.root).ok()?;
        // A group outside our namespace starts with `..`, and no folder here is above it.
        let is_inside = below.components().all(|part| part != Component::ParentDir);
        is_inside.then(|| below.ancestors().map(|up| self.point.join(up)).collect())
    }
}

fn has_cpu(list: &str) -> bool {
    list.split(',').any(|name| name == "cpu")
}

/// The kernel writes these four characters in octal. The backslash must come last.
fn unescape(path: &str) -> PathBuf {
    let escapes = [
        ("\\040", " "),
        ("\\011", "\t"),
        ("\\012", "\n"),
        ("\\134", "\\"),
    ];
    let restore = |path: String, (code, plain)| path.replace(code, plain);
    escapes.into_iter().fold(path.to_owned(), restore).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mount is its root, its folder and its type with its options. Each limit is a folder and
    /// a budget, in version 2's form if the folder's name says so.
    fn quota(membership: &str, mounts: &[[&str; 3]], limits: &[(&str, &str)]) -> Option<f64> {
        let base = tempfile::tempdir().unwrap();
        let is_version_2 = |folder: &str| folder.starts_with("v2");
        for &(folder, budget) in limits {
            let path = base.path().join(folder);
            fs::create_dir_all(&path).unwrap();
            let write = |name, text: &str| fs::write(path.join(name), format!("{text}\n")).unwrap();
            if is_version_2(folder) {
                write("cpu.max", &format!("{budget} 100000"));
            } else {
                write("cpu.cfs_quota_us", budget);
                write("cpu.cfs_period_us", "100000");
            }
        }
        let line = |[root, folder, kind]: &[&str; 3]| {
            let base = base.path().display();
            format!("37 36 0:33 {root} {base}/{folder} rw shared:9 - {kind}\n")
        };
        let mountinfo: String = mounts.iter().map(line).collect();
        Quota::tightest(membership, &mountinfo).map(|quota| quota.cores())
    }

    const V2: &str = "cgroup2 cgroup2 rw";

    #[test]
    fn a_tighter_parent_outranks_its_child() {
        let limits = [("v2 x/a", "50000"), ("v2 x/a/b:c", "200000")];
        let mounts = [["/", "v2\\040x", V2]];
        assert_eq!(quota("0::/a/b:c\n", &mounts, &limits), Some(0.5));
        assert_eq!(quota("0::/a/b:c\n", &mounts, &limits[1..]), Some(2.0));
    }

    #[test]
    fn a_version_1_group_is_found_below_the_root_of_a_shared_mount() {
        let mounts = [
            ["/docker/1f", "cpuset", "cgroup cgroup rw,cpuset"],
            ["/docker/1f", "cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct"],
        ];
        let limits = [
            ("cpuset", "1000"),
            ("cpu,cpuacct", "300000"),
            ("cpu,cpuacct/inner", "150000"),
        ];
        let of = |group| {
            let membership = format!("3:cpuset:/docker/1f\n2:cpu,cpuacct:/docker/{group}\n");
            quota(&membership, &mounts, &limits)
        };
        assert_eq!(
            ["1f", "1f/inner", "1f2"].map(of),
            [Some(3.0), Some(1.5), None]
        );
    }

    #[test]
    fn a_group_outside_the_namespace_has_only_the_quota_that_a_mount_shows() {
        let limits = [
            ("v2", "50000"),
            ("other", "25000"),
            ("v2host/other", "200000"),
        ];
        let mounts = [["/", "v2", V2], ["/..", "v2host", V2]];
        assert_eq!(quota("0::/../other\n", &mounts[..1], &limits), None);
        assert_eq!(quota("0::/../other\n", &mounts, &limits), Some(2.0));
    }

    #[test]
    fn unlimited_groups_have_no_quota() {
        let mounts = [["/", "v2", V2], ["/", "cpu", "cgroup cgroup rw,cpu"]];
        let limits = [("v2", "max"), ("cpu", "-1")];
        assert_eq!(quota("1:cpu:/\n0::/\n", &mounts, &limits), None);
    }

    #[test]
    #[cfg(feature = "harness")]
    fn throttling_is_read_from_the_group_that_has_the_quota() {
        let group = tempfile::tempdir().unwrap();
        fs::write(group.path().join("cpu.max"), "50000 100000\n").unwrap();
        fs::write(
            group.path().join("cpu.stat"),
            "nr_periods 9\nnr_throttled 4\n",
        )
        .unwrap();
        let quota = Quota::of_group(group.path().to_owned()).unwrap();
        assert_eq!(quota.periods(), Some([9, 4]));
    }
}
