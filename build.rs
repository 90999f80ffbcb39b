//! Links the program for a quick start, which is most of what a short command costs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // They are embedded as a folder, in which cargo would not notice a change.
    println!("cargo::rerun-if-changed=skills");
    let is = |name, value| std::env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !cfg_has_static_runtime() {
        // At a fixed address, the loader has no 20,000 pointers to patch at every start. The
        // libraries, the heap and the stack are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one shared library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}

fn cfg_has_static_runtime() -> bool {
    std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}
