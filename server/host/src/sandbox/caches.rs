//! Package caches of the sandbox's own. Code planted in the user's caches would run outside the
//! sandbox with their next build, so those stay read-only.

use std::path::{Path, PathBuf};

use super::{Error, Sandbox, create_folder};
use crate::process::Env;

/// Each variable, and the folder that it names. The first serves pip, uv, Poetry, Go and others.
const CACHES: [(&str, &str); 10] = [
    ("XDG_CACHE_HOME", "xdg"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
    ("CARGO_HOME", "cargo"),
    ("GOMODCACHE", "go/pkg/mod"),
    ("GOPATH", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("YARN_GLOBAL_FOLDER", "yarn"),
    ("npm_config_cache", "npm"),
    ("npm_config_store_dir", "pnpm"),
    ("pnpm_config_store_dir", "pnpm"),
];

/// Points package managers at the sandbox's caches, unless the user made theirs writable.
pub(super) fn redirect(sandbox: &mut Sandbox, env: &mut Env, home: &Path) -> Result<(), Error> {
    let folder = |name| env.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache_home = folder("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
    let cargo_home = folder("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    let caches = cache_home.join("ralph-loop").join("sandbox-caches");
    create_folder(&caches.join("cargo"))?;

    for (name, folder) in CACHES {
        let is_writable = |path| sandbox.writable.iter().any(|w| Path::new(&path).starts_with(w));
        if !env.get(name).is_some_and(is_writable) {
            env.set(name, caches.join(folder));
        }
    }
    // Cargo keeps its settings, such as a registry mirror, beside its cache. A link is safe to
    // make in a folder that the sandbox can write, where a copy could be led elsewhere.
    #[cfg(unix)]
    if cargo_home.join("config.toml").exists() && !caches.join("cargo").is_symlink() {
        let (settings, link) = (cargo_home.join("config.toml"), caches.join("cargo/config.toml"));
        let _ = std::os::unix::fs::symlink(settings, link);
    }
    sandbox.readable.push(cargo_home.join("config.toml"));
    sandbox.writable.push(caches);
    Ok(())
}
