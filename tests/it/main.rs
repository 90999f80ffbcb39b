//! The one integration-test binary. "Pitfall" names a kind of fault that similar tools have had.

mod agents;
mod backups;
mod board;
mod concurrency;
mod context;
mod databases;
mod delivery;
mod docs;
mod export;
mod faults;
mod fuzz;
mod import;
mod mcp;
mod model;
mod notes;
mod output;
mod properties;
mod readiness;
mod remote;
mod reports;
mod rules;
mod search;
mod sources;
mod sshd;
mod support;
mod tasks;
mod undo;
mod workspace;

#[test]
fn every_test_file_is_part_of_this_binary() {
    let here = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it");
    for (folder, listing) in [
        (here.clone(), include_str!("main.rs")),
        (here.join("board"), include_str!("board/mod.rs")),
        (here.join("agents"), include_str!("agents/mod.rs")),
    ] {
        for file in std::fs::read_dir(folder).unwrap() {
            let name = file.unwrap().file_name().into_string().unwrap();
            if let Some(module) = name.strip_suffix(".rs").filter(|name| !["main", "mod"].contains(name)) {
                assert!(listing.contains(&format!("mod {module};")), "{name} is never compiled");
            }
        }
    }
}
