//! The facts about a machine that a reader needs to judge a figure. None of them identifies it.

use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use crate::units::{counted, figure};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::{env, fmt, fs};

/// What every record says about the run that made it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// False if the run was cut short.
    pub(crate) complete: bool,
    #[serde(default)]
    pub(crate) version: String,
    /// The command line, quoted for a shell.
    #[serde(default)]
    pub(crate) command: String,
    #[serde(default)]
    pub(crate) host: Option<Host>,
}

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
    pub(crate) fn validate(&self) -> Result<(), String> {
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

impl Run {
    pub(crate) fn cores(&self) -> Option<f64> {
        self.host.as_ref()?.cores()
    }

    pub(crate) fn is_debug_build(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.debug_build)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let core = if self.virtualised {
            "virtual core"
        } else {
            "core"
        };
        write!(f, "{}, {}", self.cpu, counted(self.cpus.len() as u64, core))?;
        if let Some(cores) = self.quota_cores {
            write!(f, " under a quota of {}", figure(cores))?;
        }
        write!(f, ", {} Linux {}", self.arch, self.kernel)
    }
}
