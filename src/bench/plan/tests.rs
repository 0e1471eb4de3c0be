use super::*;
use crate::backend::{
    self, Backend, ChannelBackend, Exchange, ForkJoinBackend, Handle, LockBackend, Visitor,
};
use crate::bench::workload;
use crate::sys::cgroup::Quota;

fn plan(backends: usize, cpus: usize, quota: Option<Quota>) -> Plan {
    plan_for(Request::default(), backends, cpus, quota)
}

fn plan_for(request: Request, backends: usize, cpus: usize, quota: Option<Quota>) -> Plan {
    let contenders = (0..backends)
        .map(|name| Contender::barrier::<Handle<crate::Barrier>>(&name.to_string()))
        .collect();
    let request = Request {
        contenders,
        ..request
    };
    Plan::new(
        &request,
        Allowance {
            cpus: (0..cpus).collect(),
            quota,
        },
    )
}

fn covers_the_three_kinds(plan: &Plan, cores: usize) -> bool {
    let any =
        |kind: &dyn Fn(&Situation) -> bool| plan.races.iter().any(|race| kind(&race.situation));
    any(&|s| s.threads <= cores && s.load == 0)
        && any(&|s| s.threads > cores)
        && any(&|s| s.load > 0)
}

#[test]
fn the_default_plan_fits_its_limits_on_any_machine() {
    for (backends, cpus) in [(4, 2), (5, 16), (9, 64), (5, 768)] {
        let plan = plan(backends, cpus, None);
        let works = plan.races.iter().map(|race| race.situation.work_ns);
        let (bare, probes): (Vec<_>, Vec<_>) = works.partition(|&work| work == 0);
        assert!(plan.time() <= BUDGET && bare.len() * backends <= 50);
        assert_eq!(probes, [1000, 10_000, 100_000]);
        assert!(
            plan.races
                .iter()
                .all(|race| race.situation.threads <= MAX_THREADS)
        );
        assert!(covers_the_three_kinds(&plan, cpus));
    }
}

#[test]
fn a_quota_lengthens_trials_and_drops_cells() {
    let plan = plan(4, 64, Some(Quota::of_cores(2)));
    assert!(
        plan.races
            .iter()
            .all(|race| race.trial_time >= Duration::from_millis(500))
    );
    assert!(plan.races.iter().all(|race| race.trials >= MIN_TRIALS));
    assert!(plan.time() <= BUDGET && covers_the_three_kinds(&plan, 2));
    assert!(
        plan.notes
            .iter()
            .any(|note| note.contains("20 cells are left out"))
    );
}

#[test]
fn a_list_of_work_varies_only_what_else_is_named() {
    let situations = |threads| {
        let request = Request {
            works: Some([1, 5].map(Duration::from_nanos).into()),
            threads,
            ..Request::default()
        };
        let races = plan_for(request, 4, 8, None).races.into_iter();
        let situations = races.map(|race| race.situation);
        Vec::from_iter(situations.map(|s| (s.threads, s.load, s.work_ns)))
    };
    assert_eq!(situations(None), [(8, 0, 1), (8, 0, 5)]);
    assert_eq!(
        situations(Some(vec![4, 5])),
        [(4, 0, 1), (4, 0, 5), (5, 0, 1), (5, 0, 5)]
    );
}

#[test]
fn all_workloads_take_under_four_minutes_and_each_kind_keeps_its_share() {
    for (cpus, quota) in [(2, None), (64, None), (64, Some(Quota::of_cores(2)))] {
        let mut request = Request {
            workloads: Some(workload::ALL.iter().collect()),
            ..Request::default()
        };
        backend::built_in(&mut request.contenders);
        let cpus = (0..cpus).collect();
        let plan = Plan::new(&request, Allowance { cpus, quota });
        assert!(plan.time() < plan.deadline.unwrap());
        assert!(plan.deadline < Some(Duration::from_mins(4)));
        let kinds = grouped_by(&plan.races, |race| race.contenders[0].kind());
        assert_eq!(kinds.len(), 4);
        assert!(
            kinds
                .iter()
                .all(|own| own.iter().any(|race| race.situation.load > 0))
        );
    }
}

impl Visitor for Vec<Contender> {
    fn exchange<E: Exchange>(&mut self, name: &str) {
        self.push(Contender::exchange::<E>(name));
    }

    fn barrier<B: Backend>(&mut self, name: &str) {
        self.push(Contender::barrier::<B>(name));
    }

    fn channel<C: ChannelBackend>(&mut self, name: &str) {
        self.push(Contender::channel::<C>(name));
    }

    fn fork_join<F: ForkJoinBackend>(&mut self, name: &str) {
        self.push(Contender::fork_join::<F>(name));
    }

    fn lock<L: LockBackend>(&mut self, name: &str) {
        self.push(Contender::lock::<L>(name));
    }
}
