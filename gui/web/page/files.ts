// The simulator's file system, and keeping its home folder.
import { type HomeChanges, type HomeFiles, homeFolder, otherTabs, saveHome } from "./home";
import type { FileSystem } from "./protocol";

export function putFile(fs: FileSystem, path: string, data: string | Uint8Array): void {
  fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  fs.writeFile(path, data);
}

function filesIn(fs: FileSystem, folder: string): [string, string][] {
  const paths = fs.readdir(folder).flatMap((name) => (name === "." || name === ".." ? [] : `${folder}/${name}`));
  return paths.flatMap((path) =>
    fs.isDir(fs.stat(path).mode) ? filesIn(fs, path) : [[path, fs.readFile(path, { encoding: "utf8" })]],
  );
}

/** Fills the home folder. What it returns saves all that has changed there since. */
export function mountHome(fs: FileSystem, stored: HomeFiles): () => Promise<void> {
  let saved = stored;
  for (const [path, text] of stored) putFile(fs, path, text);
  fs.chdir(homeFolder);
  otherTabs.onmessage = ({ data }: MessageEvent<HomeChanges>) => {
    for (const [path, text] of data) {
      if (text === null) continue;
      putFile(fs, path, text);
      saved.set(path, text);
    }
  };
  return async () => {
    const now = new Map(filesIn(fs, homeFolder));
    const changed = [...new Set([...saved.keys(), ...now.keys()])].filter((path) => saved.get(path) !== now.get(path));
    saved = now;
    if (changed.length > 0) await saveHome(changed.map((path) => [path, now.get(path) ?? null]));
  };
}
