// npm run package -- [--target linux-x64 --binary PATH] [--out FILE]
//
// With a binary the .vsix is for that platform alone. Without one it is universal.

import { chmod, cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";

import { extension, repository } from "./build.mjs";

const text = { type: "string" };
const { target, binary, out } = parseArgs({
  options: { target: text, binary: text, out: text },
}).values;
if (Boolean(target) !== Boolean(binary)) {
  process.stderr.write("error: --target and --binary go together\n");
  process.stderr.write("hint: give both for one platform, or neither for a universal .vsix\n");
  process.exit(2);
}

// npm runs scripts in the package's folder, but paths are meant from where it was called.
const given = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const packagePath = given(out ?? `ralph-loop-${target ?? "universal"}.vsix`);

const stage = await mkdtemp(join(tmpdir(), "ralph-loop-vsix-"));
try {
  for (const name of ["package.json", "README.md", ".vscodeignore", "dist", "media"]) {
    await cp(join(extension, name), join(stage, name), { recursive: true });
  }
  await cp(join(repository, "LICENSE"), join(stage, "LICENSE"));
  if (binary) {
    const carried = join(stage, "bin", `ralph-loop${target.startsWith("win32") ? ".exe" : ""}`);
    await cp(given(binary), carried, { dereference: true });
    await chmod(carried, 0o755);
  }
  await mkdir(dirname(packagePath), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  await rm(stage, { recursive: true, force: true });
}
