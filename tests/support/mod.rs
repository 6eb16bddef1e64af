//! What the tests that start processes share.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use rustix::process::{Pid, Signal, kill_process_group};

/// Far more than any test needs, so that only one that hangs meets it.
const TIMEOUT: Duration = Duration::from_secs(180);

/// CRuby 4.0, from `$RUBY` or the `PATH`.
pub fn find_ruby() -> Option<PathBuf> {
    let probe = "print RbConfig.ruby if RUBY_ENGINE == 'ruby' && RUBY_VERSION.start_with?('4.0.')";
    let output = Command::new(env::var_os("RUBY").unwrap_or("ruby".into())).args(["-e", probe]).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Runs a command in a fixed locale. If it hangs, it is killed with all that it started.
pub fn run(mut command: Command) -> io::Result<Output> {
    command.env_remove("LC_ALL").env_remove("LC_CTYPE").envs([("LANG", "C.UTF-8"), ("NO_COLOR", "1")]);
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()?;
    let (group, (sender, finished)) = (Pid::from_child(&child), mpsc::channel());
    thread::spawn(move || sender.send(child.wait_with_output()));
    finished.recv_timeout(TIMEOUT).unwrap_or_else(|_| {
        kill_process_group(group, Signal::KILL)?;
        Err(io::Error::other(format!("it was still running after {TIMEOUT:?}")))
    })
}
