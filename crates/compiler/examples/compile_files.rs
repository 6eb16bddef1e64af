//! Compiles and verifies the Ruby files whose paths come on standard input, and prints those that fail.
//! With `--list`, prints their bytecode too.

use std::{error::Error, time::Instant};

use vernacular_bytecode::{FunctionId, Image};
use vernacular_compiler::{Options, compile};

fn main() -> Result<(), Box<dyn Error>> {
    let list = std::env::args().any(|argument| argument == "--list");
    let (mut compiled, mut seconds) = (0, 0.0);
    for path in std::io::stdin().lines() {
        let options = Options { path: path?, ..Options::default() };
        let source = std::fs::read(&options.path)?;
        let start = Instant::now();
        let program = compile(&source, &options);
        seconds += start.elapsed().as_secs_f64();
        let image = match program {
            Ok(program) => Image::open(program.encode())?,
            Err(error) => {
                println!("{}", error.message.lines().next().unwrap_or_default());
                continue;
            }
        };
        match (0..image.function_count() as u32).try_for_each(|id| image.function(FunctionId(id)).map(drop)) {
            Ok(()) if list => print!("{}", image.disassemble()?),
            Ok(()) => {}
            Err(error) => println!("{}: {error}", options.path),
        }
        compiled += 1;
    }
    println!("compiled {compiled} files in {seconds:.2} s");
    Ok(())
}
