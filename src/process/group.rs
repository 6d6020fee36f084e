//! Signalling a process together with everything that it started.

#[cfg(not(unix))]
pub(super) use fallback::Group;
#[cfg(unix)]
pub(super) use unix::Group;

#[cfg(unix)]
mod unix {
    use std::fs;

    use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};

    pub(in crate::process) struct Group {
        /// `None` once killed, so that a reused id is never signalled.
        leader: Option<Pid>,
        /// With their start times. They may have left the group, as a browser launched detached does.
        descendants: Vec<(Pid, String)>,
    }

    impl Group {
        pub(in crate::process) fn led_by(id: Option<u32>) -> Self {
            let leader = id.and_then(|id| Pid::from_raw(id.try_into().ok()?));
            Self { leader, descendants: Vec::new() }
        }

        pub(in crate::process) fn holds(&self, id: u32) -> bool {
            let group = Self::led_by(Some(id)).leader.and_then(|pid| getpgid(Some(pid)).ok());
            group.is_some() && group == self.leader
        }

        /// Finds nothing on a system without `/proc`, where only the group is stopped.
        pub(in crate::process) fn note_descendants(&mut self) {
            let mut pending: Vec<Pid> = self.leader.into_iter().flat_map(children).collect();
            while let Some(pid) = pending.pop() {
                pending.extend(children(pid));
                self.descendants.extend(start_time(pid).map(|started| (pid, started)));
            }
        }

        pub(in crate::process) fn terminate(&mut self) {
            self.note_descendants();
            if let Some(leader) = self.leader {
                let _ = kill_process_group(leader, Signal::TERM);
            }
        }

        pub(in crate::process) fn kill(&mut self) {
            if let Some(leader) = self.leader.take() {
                let _ = kill_process_group(leader, Signal::KILL);
            }
            for (pid, started) in self.descendants.drain(..) {
                if start_time(pid) == Some(started) {
                    let _ = kill_process(pid, Signal::KILL);
                }
            }
        }
    }

    fn children(pid: Pid) -> Vec<Pid> {
        let threads = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero())).into_iter().flatten().flatten();
        let lists: Vec<_> =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
        lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }

    /// Field 22 of `stat`, which tells a process from a later one with the same id.
    fn start_time(pid: Pid) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
        Some(stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.to_owned())
    }
}

/// Without process groups, only the child itself is stopped.
#[cfg(not(unix))]
mod fallback {
    pub(in crate::process) struct Group;

    impl Group {
        pub(in crate::process) fn led_by(_: Option<u32>) -> Self {
            Self
        }
        pub(in crate::process) fn holds(&self, _: u32) -> bool {
            false
        }
        pub(in crate::process) fn note_descendants(&mut self) {}
        pub(in crate::process) fn terminate(&mut self) {}
        pub(in crate::process) fn kill(&mut self) {}
    }
}
