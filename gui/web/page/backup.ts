// Progress, settings and edits as one file, to keep or to carry to another computer.
import { download } from "./dom";
import { homeFolder, loadHome, saveHome } from "./home";

const format = 1;

export async function saveBackup(): Promise<void> {
  const files = [...(await loadHome())].map(([path, text]) => [path.slice(homeFolder.length + 1), text] as const);
  download("warpchalk-progress.json", new Blob([JSON.stringify({ warpchalk: format, files: Object.fromEntries(files) })]));
}

function filesOf(text: string): [string, string][] | undefined {
  try {
    const { warpchalk, files } = JSON.parse(text) as { warpchalk: unknown; files: Record<string, unknown> };
    const all = Object.entries(files);
    const sound = all.every(([path, held]) => typeof held === "string" && !path.split("/").includes(".."));
    return warpchalk === format && sound ? (all as [string, string][]) : undefined;
  } catch {
    return undefined;
  }
}

export async function loadBackup(file: File): Promise<void> {
  const files = filesOf(await file.text());
  if (!files) throw new Error(`${file.name} is not a file that "Save progress" wrote, or a newer release wrote it.`);
  if (!confirm(`Replace the progress, settings and edits in this browser with those in ${file.name}?`)) return;
  await saveHome(files.map(([path, text]) => [`${homeFolder}/${path}`, text]));
  location.reload();
}
