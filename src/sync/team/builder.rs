//! Starting a team's threads.

use super::job::Caller;
use super::member::Shared;
use super::state::MOST_CHILDREN;
use super::tree::{Shape, Tree};
use super::{Team, Workers, worker};
use crate::sync::shim::{Machine, machine, thread};
use std::io;
use std::sync::Arc;

/// The settings of a new [`Team`]. [`Team::builder`] makes one.
///
/// ```
/// let team = croupier::Team::builder().threads(4).name("solver").stack_size(8 << 20).build()?;
/// assert_eq!(team.size(), 4);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to start the team"]
pub struct TeamBuilder {
    threads: Option<usize>,
    name: Option<String>,
    stack_size: Option<usize>,
}

impl TeamBuilder {
    /// The number of members, the caller among them. The default is one to each core that the process may use.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Names the workers `NAME 1`, `NAME 2` and so on. The default is `member`. Linux shows only the first 15 bytes.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Each worker's stack, in bytes. The default is std's. Member 0 runs on the caller's own stack.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.stack_size = Some(bytes);
        self
    }

    /// Starts the team.
    ///
    /// # Errors
    ///
    /// If the size is 0 or over 2<sup>22</sup>, the name holds a null character, or a thread cannot start.
    /// No thread is then left running.
    pub fn build(self) -> io::Result<Team> {
        let refuse = |why: &str| Err(io::Error::new(io::ErrorKind::InvalidInput, why));
        let machine = machine();
        let size = self.threads.unwrap_or(machine.cores);
        if !(1..=MOST_CHILDREN).contains(&size) {
            return refuse(&format!("a team has 1 to {MOST_CHILDREN} members"));
        }
        if self.name.as_ref().is_some_and(|name| name.contains('\0')) {
            return refuse("a thread's name cannot hold a null character");
        }
        self.start(Shape::best(size, machine), machine)
    }

    pub(super) fn start(self, shape: Shape, machine: Machine) -> io::Result<Team> {
        let mut workers = Workers {
            shared: Arc::new(Shared::new(Tree::new(shape, machine))),
            threads: Vec::new(),
        };
        for index in 1..shape.members {
            let shared = Arc::clone(&workers.shared);
            let name = self.name.as_deref().unwrap_or("member");
            let mut builder = thread::Builder::new().name(format!("{name} {index}"));
            if let Some(bytes) = self.stack_size {
                builder = builder.stack_size(bytes);
            }
            (workers.threads).push(builder.spawn(move || worker::serve(&shared, index))?);
        }
        let caller = Caller::gather(Arc::clone(&workers.shared));
        Ok(Team { caller, workers })
    }
}
