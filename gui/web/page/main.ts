// The page: it sends input to the worker, and shows the frames that come back.
import { isEmbedded, showLink, takeLink } from "./address";
import { loadBackup, saveBackup } from "./backup";
import { decodeBitmaps } from "./bitmaps";
import { Coding } from "./coding";
import { byId, download, element } from "./dom";
import { OverlaidElements } from "./elements";
import { loadFonts } from "./fonts";
import { InputQueue } from "./input";
import { paint } from "./paint";
import { print } from "./paper";
import type { Frame, Input, Link, Picture, Reply, Request, Scene } from "./protocol";
import { keepOffline } from "./releases";
import { showWords } from "./words";

// Quicker work than this is over before a progress bar could be read.
const millisecondsBeforeProgress = 300;
// Browsers limit how often the address may change.
const millisecondsBetweenLinks = 350;
const millisecondsToStop = 2000;

const canvas = byId("picture", HTMLCanvasElement);
const busy = byId("busy", HTMLElement);
const problem = byId("problem", HTMLElement);
const input = new InputQueue(canvas, wantFrame);
const overlaid = new OverlaidElements(canvas, input);
const coding = new Coding(canvas, warn, (action) => {
  send({ kind: "code", action });
});
const embedded = isEmbedded();
/** They are given again to a worker that replaces a stopped one. */
const openedFiles = new Map<string, File>();

let worker: Worker;
let scene: Scene | undefined;
let unanswered: Input | undefined;
let frameWanted = false;
let following = true;
/** The address has changed, and its scene has not yet come. */
let addressAhead = false;
let sentBeforeAddress: Input | undefined;
let linkShownAt = 0;
const timers = { frame: 0, wake: 0, busy: 0, link: 0, stop: 0 };
let permit = URL.createObjectURL(new Blob());
/** Set while the worker has an estimate in hand. */
let estimatePermit = "";

/** An estimate gives way to all but the pointer's hovering, and starts again after the next frame. */
function interruptEstimate(): void {
  if (estimatePermit) URL.revokeObjectURL(estimatePermit);
}

function send(request: Request): void {
  interruptEstimate();
  worker.postMessage(request);
}

function startEstimate(): void {
  const fresh = URL.createObjectURL(new Blob());
  send({ kind: "estimate", permit: fresh });
  estimatePermit = fresh;
}

function endEstimate(): void {
  interruptEstimate();
  estimatePermit = "";
}

function wantFrame(): void {
  frameWanted = true;
  cancelAnimationFrame(timers.frame);
  timers.frame = requestAnimationFrame(() => {
    if (unanswered || estimatePermit) return;
    frameWanted = false;
    unanswered = input.take();
    send({ kind: "frame", input: unanswered, permit });
    timers.busy = window.setTimeout(() => (busy.hidden = false), millisecondsBeforeProgress);
  });
}

function endWait(): void {
  clearTimeout(timers.stop);
  clearTimeout(timers.busy);
  busy.hidden = true;
  unanswered = undefined;
}

function updateAddress(): void {
  clearTimeout(timers.link);
  // A link that failed stays, to be corrected. A knob that is being dragged has not yet come to rest.
  if (!scene || addressAhead || (following && scene.failure) || input.buttonDown) return;
  const wait = scene.playing ? linkShownAt + millisecondsBetweenLinks - performance.now() : 0;
  if (wait > 0) {
    timers.link = window.setTimeout(updateAddress, wait);
    return;
  }
  linkShownAt = performance.now();
  showLink(scene.link, following);
  following = false;
  byId("whole", HTMLAnchorElement).hash = new URLSearchParams(scene.link.map(({ key, value }) => [key, value])).toString();
}

function showScene(fresh: Scene): void {
  const presentingChanged = scene !== undefined && scene.present !== fresh.present;
  if (!scene) canvas.dispatchEvent(new Event("shown"));
  scene = fresh;
  if (unanswered !== sentBeforeAddress) addressAhead = false;
  showWords(fresh);
  if (problem.textContent !== fresh.failure) {
    problem.textContent = fresh.failure;
    problem.hidden = false;
  }
  document.body.classList.toggle("present", fresh.present && !embedded);
  if (!presentingChanged || embedded) return;
  // Where that is refused, present mode fills the tab.
  (fresh.present ? document.body.requestFullscreen() : document.exitFullscreen()).catch(() => undefined);
}

function showFrame(frame: Frame): void {
  const pointer = unanswered?.pointer ?? { x: 0, y: 0 };
  if (frame.scene) showScene(frame.scene);
  endWait();
  paint(canvas, frame.picture);
  if (frame.picture.pngs.length > 0) void decodeBitmaps(frame.picture).then(wantFrame);
  overlaid.show(frame.elements, pointer);
  input.controlFocused = frame.focused;
  input.atLastControl = frame.elements.atLastControl;
  input.pinch.areas = frame.elements.zooming;
  updateAddress();
  clearTimeout(timers.wake);
  if (frame.estimating && input.empty) startEstimate();
  if (frameWanted || !input.empty || frame.nextFrame === 0) wantFrame();
  else if (frame.nextFrame !== null) timers.wake = window.setTimeout(wantFrame, frame.nextFrame * 1000);
}

async function savePicture(name: string, picture: Picture): Promise<void> {
  await decodeBitmaps(picture);
  const sheet = element("canvas");
  paint(sheet, picture);
  sheet.toBlob((png) => {
    if (png) download(name, png);
  });
}

function hear(reply: Reply): void {
  switch (reply.kind) {
    case "frame":
      showFrame(reply.frame);
      break;
    case "stale":
      wantFrame();
      break;
    case "estimated":
      endEstimate();
      wantFrame();
      break;
    case "code":
      coding.hear(reply.news);
      break;
    case "progress":
      byId("activity", HTMLElement).textContent = reply.activity;
      if (reply.share === null) byId("share", HTMLProgressElement).removeAttribute("value");
      else byId("share", HTMLProgressElement).value = reply.share;
      break;
    case "picture":
      savePicture(reply.name, reply.picture).catch(warn);
      break;
    case "svg":
      download(reply.name, new Blob([reply.svg], { type: "image/svg+xml" }));
      break;
    case "print":
      print(reply.title, reply.sheets, reply.upright);
      break;
    case "warning":
      byId("warning", HTMLElement).textContent = reply.message;
      break;
    case "failed":
      clearTimeout(timers.busy);
      busy.hidden = true;
      problem.hidden = false;
      problem.className = "fatal";
      problem.textContent = `warpchalk has stopped: ${reply.message} Reload the page to go on.`;
  }
}

function startWorker(link: Link): void {
  worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    void fontsLoaded.then(() => {
      hear(data);
    });
  };
  worker.onerror = () => {
    hear({ kind: "failed", message: "Its files could not be loaded." });
  };
  following = true;
  send({ kind: "start", link, stageOnly: embedded, files: [...openedFiles.values()], coding: coding.start() });
  wantFrame();
}

function replaceWorker(): void {
  worker.terminate();
  endEstimate();
  endWait();
  startWorker(scene?.link ?? []);
}

/** The work undoes itself. Only if it does not answer is its worker replaced, at what was last shown. */
function stop(): void {
  URL.revokeObjectURL(permit);
  permit = URL.createObjectURL(new Blob());
  input.clear();
  canvas.focus();
  clearTimeout(timers.stop);
  timers.stop = window.setTimeout(replaceWorker, millisecondsToStop);
}

function openFiles(files: File[]): void {
  // A lecture may come with its pictures.
  const file = files.find(({ name }) => !/\.png$/i.test(name)) ?? files[0];
  if (!file || coding.openProgram(files)) return;
  for (const one of files) openedFiles.set(one.name, one);
  send({ kind: "open", file, beside: files.filter((one) => one !== file) });
  canvas.focus();
}

function warn(error: unknown): void {
  hear({ kind: "warning", message: error instanceof Error ? error.message : String(error) });
}

function chooseFile(button: string, accept: string, use: (files: File[]) => void, multiple = false): void {
  const chooser = Object.assign(element("input"), { type: "file", accept, multiple });
  byId(button, HTMLElement).onclick = chooser.click.bind(chooser);
  chooser.onchange = () => {
    use([...(chooser.files ?? [])]);
    chooser.value = "";
  };
}

function listen(): void {
  new ResizeObserver(wantFrame).observe(canvas);
  window.addEventListener("resize", wantFrame);
  for (const use of ["pointerdown", "pointerup", "keydown", "wheel", "resize", "change"])
    window.addEventListener(use, interruptEstimate, { capture: true });
  window.addEventListener("pointermove", ({ buttons }) => {
    if (buttons) interruptEstimate();
  });
  // The findings still have it.
  for (const use of ["pointerdown", "keydown"])
    window.addEventListener(use, () => (problem.hidden = problem.className !== "fatal"), { capture: true });
  window.addEventListener("hashchange", () => {
    if (isEmbedded() !== embedded) location.reload();
    following = true;
    addressAhead = true;
    problem.textContent = "";
    sentBeforeAddress = unanswered;
    send({ kind: "show", link: takeLink() });
  });
  window.addEventListener("dragover", (event) => {
    event.preventDefault();
  });
  window.addEventListener("drop", (event) => {
    event.preventDefault();
    openFiles([...(event.dataTransfer?.files ?? [])]);
  });
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !busy.hidden) stop();
  });
  // The picture has the keyboard from the start, so it is outlined only when Tab brings the keyboard back.
  canvas.addEventListener("keyup", ({ key }) => {
    if (key === "Tab") canvas.classList.toggle("reached", !input.controlFocused);
  });
  canvas.addEventListener("blur", () => {
    canvas.classList.remove("reached");
  });
  byId("stop", HTMLElement).onclick = stop;
  chooseFile("open", "", openFiles, true);
  chooseFile("load", ".json", ([file]) => void (file && loadBackup(file).catch(warn)));
  byId("save", HTMLElement).onclick = () => saveBackup().catch(warn);
  const reading = byId("reading", HTMLElement);
  reading.onclick = () => (reading.ariaPressed = String(document.body.classList.toggle("reading")));
  for (const button of document.querySelectorAll<HTMLElement>("[data-key]"))
    button.onclick = () => {
      input.add({ keys: [button.dataset.key ?? ""] });
    };
}

const fontsLoaded = loadFonts(document.fonts).catch(() => undefined);
document.body.classList.toggle("embed", embedded);
listen();
startWorker(takeLink());
if (!embedded) canvas.focus();
const shown = new Promise((resolve) => {
  canvas.addEventListener("shown", resolve);
});
// Where it fails, the site still works online.
if (!embedded) keepOffline(shown).catch(() => undefined);
