//! The targets that load bytecode: compiled files and cache entries.
//!
//! Each input is given its right checksum, so that it reaches the decoder and the verifier, and whatever they let through
//! is run. The file is also damaged after that, and must then never be used.

use std::fs;
use std::path::Path;

use vernacular::{Cache, ProjectLoader, Projects};
use vernacular_bytecode::{Function, FunctionId, Image, NameId, Op, Program, Reg, Text};
use vernacular_compiler::Options;
use vernacular_runtime::{LoadFailure, Loader};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::engine::{Input, Target, Verdict};
use crate::mutate::{Mutation, Random};
use crate::{machine, seeds};

/// The magic and the format's number.
const PREFIX: &[u8] = b"\x89VBC\r\n\x1a\n\x01\0\0\0";
const BUILD: &[u8] = env!("VERNACULAR_BUILD").as_bytes();

fn mutation(reshape: crate::mutate::Reshape) -> Mutation {
    let words: [&[u8]; 6] =
        [b"\0", b"\x01", b"\0\0\0\0", b"\xff\xff\x03", b"\xff\xff\xff\xff\x0f", b"\xff\xff\xff\x7f"];
    Mutation { words: words.map(Vec::from).into(), reshape: Some(reshape) }
}

/// Changes one function or name of an image, and keeps the rest readable.
fn reshape_image(bytes: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let image = Image::open(bytes.to_vec()).ok()?;
    let name = |id| image.name(NameId(id)).ok().map(|(bytes, encoding)| Text { bytes: bytes.into(), encoding });
    let function = |id| image.function(FunctionId(id)).ok().map(|function| Function::clone(&function));
    let mut names: Vec<_> = (0..image.name_count() as u32).map(name).collect::<Option<_>>()?;
    let mut functions: Vec<_> = (0..image.function_count() as u32).map(function).collect::<Option<_>>()?;
    if names.is_empty() || functions.is_empty() {
        return None;
    }
    // Half of the changes are to the top level, which always runs.
    let index = random.below(functions.len()) * random.below(2);
    let (donor, function) = (random.pick(&functions).clone(), &mut functions[index]);
    let (here, there) = (random.below(function.ops.len()), random.below(function.ops.len()));
    match random.below(12) {
        0 => function.ops.swap(here, there),
        1 => function.ops[here] = function.ops[there],
        2 => function.ops[here] = *random.pick(&donor.ops),
        3 => {
            let index = random.below(names.len());
            names[index] = random.pick(&names).clone();
        }
        4..7 => nudge(&mut function.ops[here], random)?,
        7 => nudge(&mut function.params, random)?,
        8 | 9 => nudge(&mut function.calls, random)?,
        _ => nudge(function, random)?,
    }
    Some(Program { header: image.header().clone(), names, functions }.encode())
}

/// Changes one number within an item, by way of its encoding.
fn nudge<T: serde::Serialize + serde::de::DeserializeOwned>(item: &mut T, random: &mut Random) -> Option<()> {
    let mut bytes = postcard::to_stdvec(item).unwrap();
    let (at, small, any) = (random.below(bytes.len()), random.below(8) as u8, random.below(128) as u8);
    bytes[at] = *random.pick(&[bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1), small, any]);
    // Another opcode may have more operands.
    bytes.extend((0..8).map(|_| random.below(4) as u8));
    postcard::from_bytes(&bytes).ok().map(|changed| *item = changed)
}

/// Loads a file as `require` would.
fn load(loader: &ProjectLoader, path: &str) -> Result<Image, String> {
    let options = Options { path: path.into(), ..Options::default() };
    loader.load(path.as_ref(), path.as_ref(), &options).map_err(|failure| match failure {
        LoadFailure::Syntax(error) if error.message.contains(path) => error.message,
        LoadFailure::Syntax(error) => panic!("an error does not name its file\n{}", error.message),
        LoadFailure::Io(error) => panic!("{error}"),
    })
}

/// Runs an image. It counts as accepted if all of it is sound, whatever the program then raises.
fn run(image: Image) -> Verdict {
    let listing = image.disassemble();
    _ = machine::run(image);
    listing.map(drop).map_err(|invalid| invalid.to_string())
}

fn join(sections: [&[u8]; 4]) -> Vec<u8> {
    sections.iter().flat_map(|section| [&(section.len() as u32).to_le_bytes(), *section].concat()).collect()
}

fn reshape_body(mut body: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut section = || {
        let length = u32::from_le_bytes(body.split_off(..4)?.try_into().ok()?);
        body.split_off(..length as usize)
    };
    let [build, lines, image, source] = [section()?, section()?, section()?, section()?];
    if build == BUILD {
        return Some(join([build, lines, &reshape_image(image, random)?, source]));
    }
    // Another build's file is compiled afresh, through its table of lines.
    let line = |_| random.pick(&[0, 1, 2, -1, i32::MAX, i32::MIN]).to_le_bytes();
    Some(join([build, &(0..source.len() / 20).flat_map(line).collect::<Vec<_>>(), image, source]))
}

/// The input is all that follows the checksum of a `.vbc` file.
pub fn compiled_files() -> Target {
    let mut bodies: Vec<_> =
        seeds::files("tests/fixtures", "vbc").iter().map(|it| it[PREFIX.len() + 8..].into()).collect();
    for (index, script) in seeds::scripts().iter().enumerate() {
        let body = |build| join([build, b"", machine::image_of(script).bytes(), script.as_bytes()]);
        bodies.extend([body(BUILD)].into_iter().chain((index % 4 == 0).then(|| body(b"another"))));
    }
    let (loader, mut random) = (ProjectLoader::new(Projects::new(None).unwrap(), None), Random(0));
    let check = move |input: &Input| {
        let sealed = [PREFIX, &xxh3_64(&input[0]).to_le_bytes(), &input[0]].concat();
        fs::write("input.vbc", damage(&sealed, &mut random)).unwrap();
        assert!(load(&loader, "input.vbc").is_err(), "a damaged file was loaded");
        fs::write("input.vbc", sealed).unwrap();
        run(load(&loader, "input.vbc")?)
    };
    let seeds = bodies.into_iter().map(|body| vec![body]).collect();
    Target { seeds, mutation: mutation(reshape_body), check: Box::new(check) }
}

/// Other bytes than those of a sound file.
fn damage(sound: &[u8], random: &mut Random) -> Vec<u8> {
    let (input, mutation) = (vec![sound.to_vec()], mutation(|_, _| None));
    let damaged = std::iter::repeat_with(|| mutation.apply(&input, std::slice::from_ref(&input), random).remove(0));
    damaged.into_iter().find(|damaged| damaged != sound).unwrap()
}

/// The input is the content of the entry for one source.
pub fn cache_entries() -> Target {
    let cache = Cache::locate().unwrap();
    let folder = cache.folder().join("bytecode");
    let (loader, mut random) = (ProjectLoader::new(Projects::new(None).unwrap(), Some(cache)), Random(0));
    fs::write("cached.rb", "6 * 7").unwrap();
    let sound = load(&loader, "cached.rb").unwrap();
    let entry = fs::read_dir(folder).unwrap().next().expect("an entry").unwrap().path();
    let key = u128::from_str_radix(&Path::file_name(&entry).unwrap().to_string_lossy(), 16).unwrap();

    let check = move |input: &Input| {
        let sealed = [&input[0][..], &xxh3_64_with_seed(&input[0], key as u64).to_le_bytes()].concat();
        fs::write(&entry, damage(&sealed, &mut random)).unwrap();
        assert!(load(&loader, "cached.rb").unwrap().bytes() == sound.bytes(), "a damaged entry was used");
        fs::write(&entry, sealed).unwrap();
        let image = load(&loader, "cached.rb").unwrap();
        if image.bytes() == sound.bytes() { Err("a miss".into()) } else { run(image) }
    };
    let seeds = seeds::scripts().iter().map(|script| vec![machine::image_of(script).bytes().into()]).collect();
    Target { seeds, mutation: mutation(reshape_image), check: Box::new(check) }
}

/// The verifier does not know what a register holds, so the VM must look.
pub fn only_an_exception_is_rethrown() -> Result<(), libtest_mimic::Failed> {
    let mut program = vernacular_compiler::compile(b"a = 1; $!", &Options::default())?;
    let (ops, a) = (program.functions[0].ops.clone(), Reg(1));
    let mut run = |ops: Vec<Op>| {
        (program.functions[0].lines, program.functions[0].ops) = (vec![1; ops.len()], ops);
        machine::run(Image::open(program.encode()).unwrap())
    };
    assert_eq!(run(vec![ops[0], Op::Rethrow { src: a }]), Err("TypeError".into()));
    assert_eq!(run([&[ops[0], Op::SwapError { dst: a, src: a }], &ops[1..]].concat()), Ok("nil".into()));
    Ok(())
}
