// What passes between the page, the worker and the C++ of gui/web. Places are in the canvas's own pixels.
import type { CodeAction, CodeNews, CodingHost, CodingSimulator, CodingStart } from "./coding_protocol";

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  w: number;
  h: number;
}

/** What the user has done since the last frame: `PageInput` in web_canvas.hpp. */
export interface Input {
  size: Point;
  density: number;
  now: number;
  elapsed: number;
  keys: string[];
  typed: string;
  pasted: string;
  shift: boolean;
  repeating: boolean;
  pointer: Point;
  moved: Point;
  scrolled: Point;
  wheel: number;
  clicks: number;
  rightClick: boolean;
  buttonDown: boolean;
  dragging: boolean;
  byTouch: boolean;
  pointerUsed: boolean;
  field: number;
  fieldText?: string;
  menuChoice?: number;
}

/** A `Drawing`, packed by `js_picture`. */
export interface Picture {
  width: number;
  height: number;
  shapes: Float32Array;
  /** For each shape that is a text, or the key of one that is a picture. */
  texts: string[];
  pngs: { key: string; bytes: Uint8Array<ArrayBuffer> }[];
}

export interface Field {
  number: number;
  label: string;
  text: string;
  rect: Rect;
  em: number;
  active: boolean;
}

/** Lines of the picture's text, or parts of lines, that are read together. Each `y` is a baseline. */
export interface Passage {
  lines: { text: string; x: number; y: number; face: number; em: number }[];
  clip: Rect;
}

export interface Elements {
  fields: Field[];
  passages: Passage[];
  /** Where the wheel zooms a picture. */
  zooming: Rect[];
  atLastControl: boolean;
  menu: { label: string; ticked: boolean; heading: boolean }[];
  menuAnchor: Rect;
  tooltip: string;
  cursor: string;
  copied: string | null;
  /** The address of a link that was clicked. */
  opened: string | null;
}

export type Link = { key: string; value: string }[];

export interface Scene {
  title: string;
  link: Link;
  caption: string;
  /** Of a lecture's bookmark. */
  note: string;
  page: { heading: string; paragraphs: string[] } | null;
  findings: { heading: string; text: string }[];
  notice: string;
  failure: string;
  light: boolean;
  present: boolean;
  playing: boolean;
}

export interface Frame {
  picture: Picture;
  elements: Elements;
  /** Null if it is the same as before. */
  scene: Scene | null;
  /** Whether one of the picture's controls has the keyboard. */
  focused: boolean;
  /** Whether the scene lacks an estimate, which an `estimate` request would work out. */
  estimating: boolean;
  /** In how many seconds another is wanted. */
  nextFrame: number | null;
}

export type Request =
  | { kind: "start"; link: Link; stageOnly: boolean; files: File[]; coding: CodingStart }
  | { kind: "code"; action: CodeAction }
  /** `permit` is a blob's URL, which the page revokes to stop the work. */
  | { kind: "frame"; input: Input; permit: string }
  | { kind: "estimate"; permit: string }
  | { kind: "show"; link: Link }
  | { kind: "open"; file: File; beside: File[] };

export type Reply =
  | { kind: "frame"; frame: Frame }
  | { kind: "stale" }
  | { kind: "estimated" }
  | { kind: "code"; news: CodeNews }
  | { kind: "progress"; activity: string; share: number | null }
  | { kind: "picture"; name: string; picture: Picture }
  | { kind: "svg"; name: string; svg: string }
  | { kind: "print"; title: string; sheets: string[]; upright: boolean }
  | { kind: "warning"; message: string }
  | { kind: "failed"; message: string };

export interface Host extends CodingHost {
  /** A file of the site; null if it has none such; or why it could not be had. */
  fetch(path: string): Uint8Array | null | string;
  /** In ems. */
  advance(face: number, character: string): number;
  /** Whether to go on. */
  progress(activity: string, share: number | null): boolean;
  savePicture(name: string, picture: Picture): void;
  saveSvg(name: string, svg: string): void;
  print(title: string, sheets: string[], upright: boolean): void;
}

export interface Shell {
  show(link: Link): void;
  open(path: string): void;
  act(action: CodeAction): void;
  watch(): boolean;
  estimate(): void;
  frame(input: Input): Frame;
}

export interface FileSystem {
  mkdirTree(path: string): void;
  writeFile(path: string, data: string | Uint8Array): void;
  readFile(path: string, options: { encoding: "utf8" }): string;
  readdir(path: string): string[];
  stat(path: string): { mode: number };
  isDir(mode: number): boolean;
  chdir(path: string): void;
}

export interface Simulator extends CodingSimulator {
  Shell: new (link: Link, stageOnly: boolean) => Shell;
  FS: FileSystem;
  getExceptionMessage(exception: unknown): [type: string, message: string];
}
