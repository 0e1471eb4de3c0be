//! The CPU quota of this process's control group, in version 1 or 2.

use std::fs;
use std::path::{Path, PathBuf};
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
        let membership = fs::read_to_string("/proc/self/cgroup").ok()?;
        Self::tightest(&membership, Path::new("/sys/fs/cgroup"))
    }

    fn tightest(membership: &str, mount: &Path) -> Option<Self> {
        let of_line = |line: &str| {
            let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
            let root = match controllers {
                "" => mount.to_owned(),
                _ if controllers.split(',').any(|name| name == "cpu") => mount.join("cpu"),
                _ => return None,
            };
            let groups = Path::new(group).ancestors().map(|group| root.join(group));
            Some(groups.filter_map(Self::of_group).collect::<Vec<_>>())
        };
        let quotas = membership.lines().filter_map(of_line).flatten();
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

    /// In how many periods so far the group ran out of budget.
    #[cfg(feature = "harness")]
    pub(crate) fn throttled_periods(&self) -> Option<u64> {
        let stat = fs::read_to_string(self.group.join("cpu.stat")).ok()?;
        let count = stat
            .lines()
            .find_map(|line| line.strip_prefix("nr_throttled "));
        count?.parse().ok()
    }
}

#[cfg(all(test, feature = "harness"))]
mod tests {
    use super::*;

    fn quota(membership: &str, files: &[(&str, &str)]) -> Option<(f64, Option<u64>)> {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Quota::tightest(membership, mount.path()).map(|q| (q.cores(), q.throttled_periods()))
    }

    #[test]
    fn a_tighter_parent_outranks_its_child() {
        let files = [
            ("a/cpu.max", "50000 100000\n"),
            ("a/cpu.stat", "nr_periods 9\nnr_throttled 4\n"),
            ("a/b/cpu.max", "200000 100000\n"),
        ];
        assert_eq!(quota("0::/a/b\n", &files), Some((0.5, Some(4))));
    }

    #[test]
    fn a_version_1_container_finds_its_quota_at_the_root() {
        let files = [
            ("cpu/cpu.cfs_quota_us", "150000\n"),
            ("cpu/cpu.cfs_period_us", "100000\n"),
        ];
        let membership = "3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n";
        assert_eq!(quota(membership, &files), Some((1.5, None)));
    }

    #[test]
    fn unlimited_groups_have_no_quota() {
        let files = [
            ("cpu.max", "max 100000\n"),
            ("cpu/cpu.cfs_quota_us", "-1\n"),
            ("cpu/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(quota("1:cpu:/\n0::/\n", &files), None);
    }
}
