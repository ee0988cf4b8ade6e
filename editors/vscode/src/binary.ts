/** Finding a `ralph-loop` that this extension can work with. */

import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access, chmod, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type ExtensionContext, workspace } from "vscode";

const NAME = process.platform === "win32" ? "ralph-loop.exe" : "ralph-loop";

/** The path of the binary. Throws, in words for the user, if there is none that fits. */
export async function findBinary(context: ExtensionContext): Promise<string> {
  const path = (await configured()) ?? (await carried(context)) ?? (await onPath());
  if (!path) throw new Error("The ralph-loop program is not on PATH.");
  const { version } = context.extension.packageJSON as { version: string };
  await requireVersion(path, version);
  return path;
}

async function configured(): Promise<string | undefined> {
  const setting = workspace.getConfiguration("ralphLoop").get("path", "").trim();
  if (!setting || setting === "ralph-loop") return undefined;
  const path = setting.replace(/^~(?=[/\\])/, homedir);
  if (isAbsolute(path) && (await isFile(path))) return path;
  throw new Error(
    `The setting ralphLoop.path is ${setting}, which is not the absolute path of a file.`,
  );
}

async function carried(context: ExtensionContext): Promise<string | undefined> {
  const path = context.asAbsolutePath(join("bin", NAME));
  if (!(await isFile(path))) return undefined;
  // A package made on Windows has no executable bits.
  await access(path, constants.X_OK).catch(() => chmod(path, 0o755));
  return path;
}

/** Relative entries are skipped, since they would find a program that came with the project. */
async function onPath(): Promise<string | undefined> {
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    if (await isFile(join(folder, NAME))) return join(folder, NAME);
  }
  return undefined;
}

function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (file) => file.isFile(),
    () => false,
  );
}

/** Later releases keep the protocol, so only an earlier one is refused. Patches do not count. */
async function requireVersion(path: string, wanted: string): Promise<void> {
  const { stdout } = await promisify(execFile)(path, ["--version"], { timeout: 30_000 }).catch(
    (error: unknown) => {
      throw new Error(`${path} does not run here: ${(error as Error).message}`);
    },
  );
  const found = /^ralph-loop (\d+\.\d+\S*)/.exec(stdout)?.[1];
  if (!found) throw new Error(`${path} is not the ralph-loop program.`);
  const series = (version: string): string => version.split(".", 2).join(".");
  if (series(found).localeCompare(series(wanted), "en", { numeric: true }) < 0) {
    throw new Error(
      `${path} is version ${found}, but this extension needs ${series(wanted)} or later.`,
    );
  }
}
