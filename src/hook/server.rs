//! The process that answers one CRuby's hook, over standard input and output.
//!
//! It decides which files are the project's, rewrites them and keeps the cache, so that the Ruby side only compiles.
//! Each request and each answer is four fields: their lengths, as big-endian 32-bit numbers, and then their bytes.
//! The first field says what the others are. Any request can be answered with `error` and a message.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::{ffi::OsStrExt, process::CommandExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use vernacular_compiler::{Options, compile};
use vernacular_rewrite::Check;

use crate::cache::{Cache, Key, Kind};
use crate::loading::{File, apply_bundled};
use crate::{Error, Project, Projects, Result, input};

/// How long the server waits for a request. The hook starts another when it needs one.
const PATIENCE: Duration = Duration::from_secs(10);

type Message = [Vec<u8>; 4];

fn message(fields: &[&[u8]]) -> Message {
    std::array::from_fn(|index| fields.get(index).copied().unwrap_or_default().to_vec())
}

fn receive(input: &mut impl Read) -> io::Result<Message> {
    let (mut lengths, mut fields) = ([[0; 4]; 4], Message::default());
    input.read_exact(lengths.as_flattened_mut())?;
    for (field, length) in fields.iter_mut().zip(lengths.map(u32::from_be_bytes)) {
        if input.take(length.into()).read_to_end(field)? != length as usize {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(fields)
}

fn send(output: &mut impl Write, fields: &Message) -> io::Result<()> {
    let mut bytes: Vec<_> = fields.iter().flat_map(|field| (field.len() as u32).to_be_bytes()).collect();
    fields.iter().for_each(|field| bytes.extend_from_slice(field));
    output.write_all(&bytes)
}

/// Answers requests until there are no more. With `detach` it leaves that to an orphan, which `Process.waitall` and
/// signals from the terminal pass by.
pub fn serve(detach: bool) -> Result<()> {
    if detach {
        let orphan = process::Command::new(super::executable()?).arg("serve").process_group(0).spawn();
        return orphan.map(drop).map_err(Error::other);
    }
    let last_request = Arc::new(Mutex::new(Instant::now()));
    let watched = last_request.clone();
    let watch = move || {
        loop {
            thread::sleep(PATIENCE);
            if watched.try_lock().is_ok_and(|last| last.elapsed() > PATIENCE) {
                process::exit(0);
            }
        }
    };
    thread::Builder::new().spawn(watch).map_err(Error::other)?;

    // Standard output itself would look for the ends of lines.
    let mut output = fs::File::from(io::stdout().as_fd().try_clone_to_owned().map_err(Error::other)?);
    let mut server = Server { cache: Cache::locate().ok(), projects: None, pending: None };
    while let Ok(request) = receive(&mut io::stdin().lock()) {
        let mut last = last_request.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = server.answer(request).unwrap_or_else(|error| message(&[b"error", error.to_string().as_bytes()]));
        send(&mut output, &answer).map_err(Error::other)?;
        if let (b"source", Some(Pending { key: Some(_), traits, .. })) = (&*answer[0], &mut server.pending) {
            // CRuby is compiling meanwhile.
            traits.loudness = loudness(&answer[1]);
        }
        *last = Instant::now();
    }
    Ok(())
}

/// The lowest warning level, as in `ruby -W`, at which compiling a source may print something.
/// A binary loses those warnings, so it is used only below that level.
fn loudness(source: &[u8]) -> u8 {
    let Ok(program) = compile(source, &Options::default()) else { return 1 };
    program.header.warnings.iter().map(|warning| 1 + u8::from(warning.verbose)).min().unwrap_or(u8::MAX)
}

/// What an entry records after its binary.
#[derive(Clone, Copy)]
struct Traits {
    /// Whether some modifier changed the file.
    changed: bool,
    loudness: u8,
}

/// The file that CRuby was last given to compile.
struct Pending {
    project: Arc<Project>,
    real: PathBuf,
    bytes: Vec<u8>,
    key: Option<Key>,
    traits: Traits,
}

impl Pending {
    fn file(&self) -> File<'_> {
        File { bytes: &self.bytes, path: &self.real, place: Some((&self.project, &self.real)) }
    }
}

struct Server {
    cache: Option<Cache>,
    projects: Option<Projects>,
    pending: Option<Pending>,
}

fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

impl Server {
    fn answer(&mut self, [verb, first, second, third]: Message) -> Result<Message> {
        let out_of_turn = || Error::other("the hook sent a request out of turn");
        match &*verb {
            b"start" => self.start(&first, &second),
            b"owns" => Ok(message(&[if self.project(path(&first))?.is_some() { b"yes" } else { b"no" }])),
            b"load" => self.load(path(&first), &second, None),
            b"load text" => self.load(path(&first), &second, Some(third)),
            b"store" => {
                let Pending { key, traits, .. } = self.pending.take().ok_or_else(out_of_turn)?;
                if let Some((cache, key)) = self.cache.as_ref().zip(key) {
                    cache.put(key, &[&first[..], &[traits.changed.into(), traits.loudness]].concat());
                }
                Ok(message(&[b"done"]))
            }
            b"explain" => {
                self.pending.take().ok_or_else(out_of_turn)?.file().rewrite(Check::Always).map_err(Error::other)?;
                Ok(message(&[b"done"]))
            }
            b"data length" => {
                let program = self.pending.take().ok_or_else(out_of_turn)?.file().compile(&Options::default());
                let length = program.ok().and_then(|program| program.header.data_length);
                Ok(message(&[b"done", length.map(|length| length.to_string()).unwrap_or_default().as_bytes()]))
            }
            b"apply" => Ok(message(&[b"done", &apply_bundled(&String::from_utf8_lossy(&first), &second)?])),
            b"clear" => Cache::locate()?.prune(0, None).map(|_| message(&[b"done"])),
            _ => Err(out_of_turn()),
        }
    }

    /// Finds the projects of some scripts, and answers with their folders. Both are lists with NULs between.
    fn start(&mut self, version: &[u8], scripts: &[u8]) -> Result<Message> {
        let (ours, theirs) = (env!("CARGO_PKG_VERSION"), String::from_utf8_lossy(version));
        if ours != theirs {
            return Err(Error::other(format!(
                "the vernacular gem is {theirs} and the executable is {ours}: update one"
            )));
        }
        let config = env::var_os("VERNACULAR_CONFIG").filter(|path| !path.is_empty());
        let mut projects = Projects::new(config.as_deref().map(Path::new))?;
        for script in scripts.split(|&byte| byte == 0) {
            projects.enter_program((!script.is_empty()).then(|| path(script)))?;
        }
        let roots: Vec<_> = projects.roots().iter().map(|root| root.as_os_str().as_bytes()).collect();
        let answer = message(&[b"done", &roots.join(&0)]);
        self.projects = Some(projects);
        Ok(answer)
    }

    fn project(&mut self, real: &Path) -> Result<Option<Arc<Project>>> {
        self.projects.as_mut().map_or(Ok(None), |projects| projects.of(real))
    }

    /// Answers `foreign`, or `binary` or `source` with those bytes and whether the file was changed.
    ///
    /// `options` is a digit for the warning level and then all else that decides the binary, or empty for no caching.
    fn load(&mut self, real: &Path, options: &[u8], text: Option<Vec<u8>>) -> Result<Message> {
        self.pending = None;
        let Some(project) = self.project(real)? else { return Ok(message(&[b"foreign"])) };
        let bytes = match text.map_or_else(|| input::read(real), Ok) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Err(Error::file("read", real)(error)),
            // CRuby cannot read it either, and says so in its own words.
            Err(_) => return Ok(message(&[b"foreign"])),
        };
        let answer =
            |kind: &[u8], bytes: &[u8], changed| message(&[kind, bytes, if changed { b"changed" } else { b"" }]);
        let file = File { bytes: &bytes, path: real, place: Some((&project, real)) };
        let mut key = options.get(1..).map(|options| file.key(Kind::Iseq, options));
        let entry = self.cache.as_ref().zip(key).and_then(|(cache, key)| cache.get(key));
        if let Some((binary, &[changed, loudness])) = entry.as_ref().and_then(|entry| entry.split_last_chunk()) {
            if options[0].wrapping_sub(b'0') < loudness {
                return Ok(answer(b"binary", binary, changed != 0));
            }
            key = None;
        }
        let source = file.rewrite(Check::Never).map_err(Error::other)?.bytes;
        let traits = Traits { changed: *source != *bytes, loudness: 0 };
        let answer = answer(b"source", &source, traits.changed);
        self.pending = Some(Pending { project, real: real.to_owned(), bytes, key, traits });
        Ok(answer)
    }
}
