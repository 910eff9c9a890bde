// Runs the simulator and the window's C++, so that the page never waits for them.
import { withCodeUnpacked } from "./code_link";
import { CodingWorker, isDeliberate } from "./coding_worker";
import { mountHome, putFile } from "./files";
import { font, loadFonts } from "./fonts";
import { loadHome } from "./home";
import type { Host, Reply, Request, Shell, Simulator } from "./protocol";

declare const self: DedicatedWorkerGlobalScope;

const millisecondsBetweenWatches = 500;
const millisecondsBetweenProgress = 100;

function reply(message: Reply): void {
  self.postMessage(message);
}

function warnOfStorage(): void {
  reply({ kind: "warning", message: "This browser refuses to store your progress, so it will be lost on a reload." });
}

const work = { permit: "", toldAt: 0 };

/** A worker hears no message while it works, and a plain host allows no shared memory. But this it can ask. */
function isRevoked(blobUrl: string): boolean {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", blobUrl, false);
    request.send();
    return request.status !== 200;
  } catch {
    return true;
  }
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

const coding = new CodingWorker(reply, (action) => {
  enqueue({ kind: "code", action });
});

const host: Host = {
  ...coding.host,
  // The C++ cannot wait for a promise, and a worker may block.
  fetch(path) {
    const request = new XMLHttpRequest();
    request.open("GET", path.split("/").map(encodeURIComponent).join("/"), false);
    request.responseType = "arraybuffer";
    try {
      request.send();
    } catch {
      return "The site cannot be reached. Try again when you are online.";
    }
    if (request.status === 404) return null;
    if (request.status !== 200) return `The site answered with error ${request.status}.`;
    return new Uint8Array(request.response as ArrayBuffer);
  },
  advance(face, character) {
    const em = 1000;
    if (!ruler) throw new Error("This browser cannot measure text in a worker.");
    ruler.font = font(face, em);
    return ruler.measureText(character).width / em;
  },
  progress(activity, share) {
    if (performance.now() - work.toldAt < millisecondsBetweenProgress) return true;
    work.toldAt = performance.now();
    reply({ kind: "progress", activity, share });
    if (!work.permit || !isRevoked(work.permit)) return true;
    work.permit = "";
    return false;
  },
  savePicture(name, picture) {
    reply({ kind: "picture", name, picture });
  },
  saveSvg(name, svg) {
    reply({ kind: "svg", name, svg });
  },
  print(title, sheets, upright) {
    reply({ kind: "print", title, sheets, upright });
  },
};

async function loadSimulator(): Promise<Simulator> {
  const script = new URL("warpchalk.js", location.href).href;
  const made = (await import(script)) as { default: (given: { host: Host }) => Promise<Simulator> };
  return made.default({ host });
}

async function loadCourse(): Promise<Record<string, string>> {
  return (await (await fetch("course.json")).json()) as Record<string, string>;
}

const loading = Promise.all([
  loadSimulator(),
  loadCourse(),
  loadHome().catch(() => {
    warnOfStorage();
    return new Map<string, string>();
  }),
  loadFonts(self.fonts),
]);

let simulator: Simulator | undefined;
let shell: Shell | undefined;
let keepHome: (() => Promise<void>) | undefined;

async function putOpened({ FS }: Simulator, file: File): Promise<string> {
  const path = `/opened/${file.name}`;
  putFile(FS, path, new Uint8Array(await file.arrayBuffer()));
  return path;
}

async function start({ link, stageOnly, files, coding: earlier }: Request & { kind: "start" }): Promise<void> {
  const [loaded, course, home] = await loading;
  simulator = loaded;
  for (const [path, text] of Object.entries(course)) putFile(loaded.FS, `/share/warpchalk/${path}`, text);
  keepHome = mountHome(loaded.FS, home);
  for (const file of files) await putOpened(loaded, file);
  coding.start(loaded, earlier, keepHome);
  shell = new loaded.Shell(await withCodeUnpacked(link), stageOnly);
  setInterval(() => {
    if (shell?.watch()) reply({ kind: "stale" });
    keepHome?.().catch(warnOfStorage);
  }, millisecondsBetweenWatches);
}

async function handle(request: Request): Promise<void> {
  if (request.kind === "start") return start(request);
  if (!simulator || !shell) return;
  if (request.kind === "estimate") {
    Object.assign(work, { permit: request.permit, toldAt: performance.now() });
    shell.estimate();
    work.permit = "";
    reply({ kind: "estimated" });
    return;
  }
  if (isDeliberate(request)) simulator.holdOwnCode(false);
  if (request.kind === "frame") {
    Object.assign(work, { permit: request.permit, toldAt: performance.now() });
    const frame = shell.frame(request.input);
    if (frame.scene) keepHome?.().catch(warnOfStorage);
    reply({ kind: "frame", frame });
    return;
  }
  if (request.kind === "open") for (const file of request.beside) await putOpened(simulator, file);
  if (request.kind === "show") shell.show(await withCodeUnpacked(request.link));
  else if (request.kind === "code") await coding.act(simulator, shell, request.action);
  else shell.open(await putOpened(simulator, request.file));
  reply({ kind: "stale" });
}

function fail(error: unknown): void {
  shell = undefined;
  const message = error instanceof Error ? error.message : simulator?.getExceptionMessage(error)[1];
  reply({ kind: "failed", message: message ?? "The simulator could not be loaded." });
}

// In order, although some must wait.
let handled = Promise.resolve();
function enqueue(request: Request): void {
  handled = handled.then(() => handle(request)).catch(fail);
}
self.onmessage = ({ data }: MessageEvent<Request>) => {
  enqueue(data);
};
