//! Starting a thread hands its work to a simulated one, which `serve`s it. The first thread must start them
//! all before its first simulated access, which is when the others begin.

use std::collections::VecDeque;
use std::io;
use std::marker::PhantomData;
use std::sync::Mutex;

static STARTED: Mutex<VecDeque<Box<dyn FnOnce() + Send>>> = Mutex::new(VecDeque::new());

pub(crate) fn serve() {
    let work = STARTED.lock().unwrap().pop_front();
    work.expect("a thread was started")();
}

pub(crate) struct Builder;

pub(crate) struct JoinHandle<T>(PhantomData<T>);

impl Builder {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn name(self, _: String) -> Self {
        self
    }

    pub(crate) fn stack_size(self, _: usize) -> Self {
        self
    }

    pub(crate) fn spawn(self, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
        STARTED.lock().unwrap().push_back(Box::new(work));
        Ok(JoinHandle(PhantomData))
    }
}

impl JoinHandle<()> {
    /// The world ends only once all its threads have.
    pub(crate) fn join(self) -> std::thread::Result<()> {
        Ok(())
    }
}
