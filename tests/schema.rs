//! Keeps `vernacular.schema.json` equal to what the config's types generate.

use std::{env, fs};

#[test]
fn the_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/vernacular.schema.json");
    // Draft 7 is the latest that editors' TOML plug-ins all read.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let schema = generator.into_root_schema_for::<vernacular::rewrite::Config>();
    let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, &generated).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == generated, "run `UPDATE_SCHEMA=1 cargo test --test schema`");
}
