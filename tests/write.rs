//! What `rewrite --write` promises that a shell script can't readily try.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;
use std::process::{Command, Stdio};

const OLD: &str = "p :old\n";

fn write_command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vernacular"));
    command.args(["rewrite", "--write", "--regex", "p :old", "--replace", "p :newer", "."]).current_dir(folder);
    command
}

#[test]
fn a_kill_leaves_each_file_old_or_new() {
    const FILES: usize = 40;
    let padding = "# padding, so that a write takes a while\n".repeat(2000);
    let (old, new) = (format!("{padding}{OLD}"), format!("{padding}p :newer\n"));
    let mut interrupted = 0;
    for round in 0..20 {
        let folder = tempfile::tempdir().unwrap();
        let paths: Vec<_> = (0..FILES).map(|index| folder.path().join(format!("{index:02}.rb"))).collect();
        paths.iter().for_each(|path| fs::write(path, &old).unwrap());

        // The kill comes as soon as a chosen file is touched, which is at any point in the work on the others.
        let mut child = write_command(folder.path()).stderr(Stdio::null()).spawn().unwrap();
        while fs::metadata(&paths[round]).unwrap().len() == old.len() as u64 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();

        let contents: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
        assert!(contents.iter().all(|content| *content == old || *content == new));
        interrupted += usize::from(contents.contains(&old) && contents.contains(&new));
    }
    assert!(interrupted > 0, "no kill came in the middle of a run");
}

#[test]
fn owner_and_attributes_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rb");
    fs::write(&path, OLD).unwrap();
    // Where the user or the file system does not allow these, the file's own owner and attributes are compared.
    _ = chown(&path, Some(4321), Some(4321));
    _ = xattr::set(&path, "user.note", b"kept");
    let describe = || {
        let metadata = fs::metadata(&path).unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode(), xattr::get(&path, "user.note").ok())
    };

    let before = describe();
    assert!(write_command(folder.path()).output().unwrap().status.success());
    assert_eq!(fs::read_to_string(&path).unwrap(), "p :newer\n");
    assert_eq!(describe(), before);
}
