//! `--out-dir`: a full copy of the named paths, in which the project's Ruby files are rewritten.
//!
//! The copy must run as the original would, so it includes the files that Git ignores. Nothing is ever written
//! through a symbolic link in the copy, since that could lead back to the sources.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::project::future_real_path;
use crate::sources::{Listing, Source, Sources, folder_of, walker};
use crate::{Error, Result, atomic, is_ruby_file};

/// Marks a copy that lies among its sources, where it could not otherwise be told from a folder of them.
const MARKER: &str = ".vernacular-copy";

pub struct Destination {
    /// The real path of the copy.
    pub root: PathBuf,
    /// The deepest folder that holds all the named paths. The copy stands for it.
    base: PathBuf,
    named: Vec<PathBuf>,
    /// The folders to make, parents first, and the symbolic links, by their paths among the sources.
    folders: Vec<PathBuf>,
    links: Vec<PathBuf>,
}

impl Destination {
    pub fn new(folder: &Path, sources: &Sources) -> Result<Self> {
        let (root, named) = (future_real_path(folder)?, sources.named.clone());
        let holds_all = |folder: &&Path| named.iter().all(|path| path.starts_with(folder));
        let base = folder_of(&named[0]).ancestors().find(holds_all).unwrap_or(Path::new("/")).to_owned();
        let destination = Self { root, base, named, folders: Vec::new(), links: Vec::new() };

        let overlaps =
            |path: &PathBuf| destination.named.iter().any(|source| source.starts_with(destination.place(path)));
        if destination.named.iter().any(|path| overlaps(path) || (path.is_dir() && path.starts_with(&destination.root)))
        {
            let folder = folder.display();
            return Err(Error::other(format!("{folder} holds the sources; choose another folder, or use --write")));
        }
        Ok(destination)
    }

    /// Finds all that is to be copied. Sockets, pipes and devices are left out.
    pub fn list(&mut self, sources: &mut Sources) -> Result<Listing> {
        let mut listing = Listing::default();
        for path in &self.named {
            self.folders
                .extend(folder_of(path).ancestors().take_while(|folder| *folder != self.base).map(Path::to_owned));
            if !path.is_dir() {
                listing.files.push(sources.named_file(path.clone())?);
                continue;
            }
            let root = self.root.clone();
            for entry in walker(path, move |entry| entry.path() != root).build().skip(1) {
                match entry.map(|entry| (entry.file_type(), entry.into_path())) {
                    Ok((Some(kind), path)) if kind.is_dir() => self.folders.push(path),
                    Ok((Some(kind), path)) if kind.is_symlink() => self.links.push(path),
                    Ok((Some(kind), path)) if kind.is_file() => {
                        let project = if is_ruby_file(&path) { sources.projects.of(&path)? } else { None };
                        listing.files.push(Source { path, project });
                    }
                    Ok(_) => {}
                    Err(error) => listing.errors.push(Error::other(error)),
                }
            }
        }
        self.folders.sort();
        listing.sort();

        if self.is_among_sources() && !self.root.join(MARKER).exists() {
            let mut copies =
                listing.files.iter().map(|file| &file.path).chain(&self.links).map(|path| self.place(path));
            if let Some(taken) = copies.find(|copy| copy.symlink_metadata().is_ok()) {
                let taken = sources.projects.shown(&taken).display();
                return Err(Error::other(format!(
                    "{taken} is not from an earlier copy; remove it, or choose another folder"
                )));
            }
        }
        Ok(listing)
    }

    fn is_among_sources(&self) -> bool {
        self.named.iter().any(|path| self.root.starts_with(path))
    }

    /// Makes the folders and the links.
    pub fn lay_out(&self) -> Result<()> {
        fs::create_dir_all(&self.root).map_err(Error::file("create", &self.root))?;
        if self.is_among_sources() {
            let marker = self.root.join(MARKER);
            let note = "`vernacular rewrite --out-dir` made this folder, and overwrites what is in it.\n";
            atomic::create(&marker, note.as_bytes(), Permissions::from_mode(0o644))
                .map_err(Error::file("create", &marker))?;
        }
        for folder in self.folders.iter().map(|folder| self.place(folder)) {
            let unlinked = if folder.is_symlink() { fs::remove_file(&folder) } else { Ok(()) };
            unlinked.and_then(|()| fs::create_dir_all(&folder)).map_err(Error::file("create", &folder))?;
        }
        self.links.iter().try_for_each(|link| {
            let copy = self.place(link);
            self.link_target(link).and_then(|target| atomic::link(&copy, &target)).map_err(Error::file("create", &copy))
        })
    }

    /// Copies a file with its mode, and with new content if that is given.
    pub fn copy(&self, source: &Path, content: Option<&[u8]>) -> Result<()> {
        let unreadable = Error::file("read", source);
        let permissions = fs::metadata(source).map_err(&unreadable)?.permissions();
        let copy = self.place(source);
        match content {
            Some(content) => atomic::create(&copy, content, permissions),
            None => atomic::create(&copy, File::open(source).map_err(&unreadable)?, permissions),
        }
        .map_err(Error::file("write", &copy))
    }

    /// Where a source's copy goes.
    pub fn place(&self, source: &Path) -> PathBuf {
        self.root.join(source.strip_prefix(&self.base).expect("the base holds every source"))
    }

    /// A link to something that is copied leads to the copy. Any other leads where the original does.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let Ok(target) = fs::canonicalize(link) else { return fs::read_link(link) };
        if target.starts_with(&self.root) || !self.named.iter().any(|path| target.starts_with(path)) {
            return Ok(target);
        }
        let shared = link.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let relative: PathBuf =
            link.iter().skip(shared + 1).map(|_| "..".as_ref()).chain(target.iter().skip(shared)).collect();
        Ok(if relative.as_os_str().is_empty() { ".".into() } else { relative })
    }
}
