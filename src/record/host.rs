//! The facts about a machine that a reader needs to judge a figure. None of them identifies it.

use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::{env, fs};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    pub(crate) cpu: String,
    pub(crate) arch: String,
    pub(crate) kernel: String,
    /// The CPUs that the run was allowed to use.
    pub(crate) cpus: Vec<usize>,
    /// The cgroup's CPU quota, in cores.
    pub(crate) quota_cores: Option<f64>,
    pub(crate) virtualised: bool,
    pub(crate) debug_build: bool,
}

impl Host {
    /// Names a field that no machine could have.
    pub(super) fn validate(&self) -> Result<(), String> {
        if let Some(cores) = self.quota_cores.filter(|&cores| cores <= 0.0) {
            return Err(format!("host.quota_cores is {cores}, but must be above 0"));
        }
        let mut seen = HashSet::new();
        match self.cpus.iter().find(|&cpu| !seen.insert(cpu)) {
            Some(cpu) => Err(format!("host.cpus lists CPU {cpu} twice")),
            None => Ok(()),
        }
    }

    /// How many threads could run at once, if that is known.
    pub(crate) fn cores(&self) -> Option<f64> {
        let cpus = self.cpus.len() as f64;
        (cpus > 0.0).then(|| cpus.min(self.quota_cores.unwrap_or(cpus)))
    }

    pub(crate) fn current() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let cpuinfo = read("/proc/cpuinfo");
        let field = |name| {
            let line = cpuinfo.lines().find(|line| line.starts_with(name))?;
            Some(line.split_once(':')?.1.trim())
        };
        Self {
            cpu: field("model name").unwrap_or("unnamed CPU").to_owned(),
            arch: env::consts::ARCH.to_owned(),
            kernel: read("/proc/sys/kernel/osrelease").trim().to_owned(),
            cpus: affinity::main_thread_cpus().unwrap_or_default(),
            quota_cores: Quota::current().map(|quota| quota.cores()),
            virtualised: field("flags").is_some_and(|flags| flags.contains("hypervisor")),
            debug_build: cfg!(debug_assertions),
        }
    }
}
