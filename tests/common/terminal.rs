//! A real terminal that can be taken away, as a dropped ssh session's is.
#![allow(unsafe_code, reason = "std has no terminals")]

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Dropping it hangs up.
pub(crate) struct Terminal(File);

impl Terminal {
    /// Makes a new terminal the controlling one of `command`, and all three of its streams.
    pub(crate) fn for_command(command: &mut Command) -> Self {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let master = options.open("/dev/ptmx").unwrap();
        let fd = master.as_raw_fd();
        // SAFETY: it takes no pointers, and the descriptor is open.
        assert_eq!(unsafe { libc::unlockpt(fd) }, 0);
        // SAFETY: the calls take no pointers and are async-signal-safe. The master is open until exec.
        unsafe {
            command.pre_exec(move || {
                let own = libc::ioctl(fd, libc::TIOCGPTPEER, libc::O_RDWR | libc::O_CLOEXEC);
                let attached = libc::setsid() != -1
                    && libc::ioctl(own, libc::TIOCSCTTY, 0) != -1
                    && (0..3).all(|stream| libc::dup2(own, stream) != -1);
                attached.then_some(()).ok_or_else(io::Error::last_os_error)
            });
        }
        Self(master)
    }

    pub(crate) fn resize(&self, columns: u16) {
        let size = libc::winsize {
            ws_row: 24,
            ws_col: columns,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // SAFETY: the descriptor is open, and the size outlives the call.
        let result = unsafe { libc::ioctl(self.0.as_raw_fd(), libc::TIOCSWINSZ, &size) };
        assert_eq!(result, 0);
    }

    /// The text without its escape codes, until there is enough of it or the command has ended.
    pub(crate) fn read_until(&mut self, is_enough: impl Fn(&str) -> bool) -> String {
        let (mut bytes, mut chunk) = (Vec::new(), [0; 1 << 16]);
        loop {
            let read = self.0.read(&mut chunk).unwrap_or(0);
            bytes.extend(&chunk[..read]);
            let text = String::from_utf8_lossy(&bytes)
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            let text = anstream::adapter::strip_str(&text).to_string();
            if read == 0 || is_enough(&text) {
                return text;
            }
        }
    }
}
