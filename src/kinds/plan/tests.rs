use super::minute::BUDGET;
use super::*;
use crate::kinds::barrier::contenders::Handle;
use crate::sys::cgroup::Quota;

fn machine(cpus: usize, quota_cores: Option<u32>) -> Allowance {
    Allowance {
        cpus: (0..cpus).collect(),
        quota: quota_cores.map(Quota::of_cores),
    }
}

/// With so many barriers in all.
fn harness(backends: usize) -> Harness {
    let add = |harness: Harness, name: usize| {
        harness.backend::<Handle<crate::Barrier>>(&name.to_string())
    };
    (0..backends).fold(Harness::of_built_ins(&[]), add)
}

fn covers_fitting_outnumbering_and_busy(plan: &Plan, cores: usize) -> bool {
    let any = |is: &dyn Fn(usize, usize) -> bool| {
        (plan.races.iter())
            .any(|race| is(race.situation.count(&THREADS), race.situation.count(&LOAD)))
    };
    any(&|threads, load| threads <= cores && load == 0)
        && any(&|threads, _| threads > cores)
        && any(&|_, load| load > 0)
}

#[test]
fn the_default_plan_fits_its_limits_on_any_machine() {
    for (backends, cpus) in [(4, 2), (5, 16), (9, 64), (5, 768)] {
        let harness = harness(backends);
        let plan = new(&harness, &Request::default(), &machine(cpus, None)).unwrap();
        let values = |of| plan.races.iter().map(move |race| race.situation.count(of));
        let (bare, probes): (Vec<_>, Vec<_>) = values(&WORK).partition(|&work| work == 0);
        assert!(plan.time() <= BUDGET && bare.len() * backends <= 50);
        assert_eq!(probes, [1000, 10_000, 100_000]);
        assert!(values(&THREADS).all(|threads| threads <= MAX_THREADS));
        assert!(covers_fitting_outnumbering_and_busy(&plan, cpus));
    }
}

#[test]
fn a_quota_lengthens_trials_and_drops_cells() {
    let harness = harness(4);
    let plan = new(&harness, &Request::default(), &machine(64, Some(2))).unwrap();
    for race in &plan.races {
        assert!(race.trial_time >= Duration::from_millis(500) && race.trials >= 6);
    }
    assert!(plan.time() <= BUDGET && covers_fitting_outnumbering_and_busy(&plan, 2));
    assert!(plan.notes.concat().contains("20 cells are left out"));
}

#[test]
fn a_list_of_work_varies_only_what_else_is_named() {
    let situations = |threads: Option<Vec<f64>>| {
        let mut request = Request::default();
        request.values.push((&WORK, vec![1.0, 5.0]));
        request.values.extend(threads.map(|it| (&THREADS, it)));
        let harness = harness(4);
        let races = new(&harness, &request, &machine(8, None)).unwrap().races;
        let counts = |it: &Race| [&THREADS, &LOAD, &WORK].map(|of| it.situation.count(of));
        Vec::from_iter(races.iter().map(counts))
    };
    assert_eq!(situations(None), [[8, 0, 1], [8, 0, 5]]);
    assert_eq!(
        situations(Some(vec![4.0, 5.0])),
        [[4, 0, 1], [4, 0, 5], [5, 0, 1], [5, 0, 5]]
    );
}

#[test]
fn all_workloads_take_under_four_minutes_and_each_kind_keeps_its_share() {
    for (cpus, quota) in [(2, None), (64, None), (64, Some(2))] {
        let request = Request {
            workloads: Some(crate::kinds::workloads().collect()),
            ..Request::default()
        };
        let harness = Harness::new();
        let plan = new(&harness, &request, &machine(cpus, quota)).unwrap();
        assert!(plan.time() < plan.deadline.unwrap());
        assert!(plan.deadline < Some(Duration::from_mins(4)));
        let kinds = grouped_by(&plan.races, |race| race.situation.kind);
        assert_eq!(kinds.len(), crate::kinds::ALL.len());
        for own in kinds {
            let is_busy = own.iter().any(|race| race.situation.count(&LOAD) > 0);
            assert!(is_busy || quota.is_some() && !plan.notes.is_empty());
        }
    }
}
