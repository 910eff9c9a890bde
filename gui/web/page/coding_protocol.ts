// What passes between the page's editor and gui/web/coding.cpp. Places in a text are counted as a string counts them.
import type { Link, Rect } from "./protocol";

export interface LineMark {
  line: number;
  text: string;
  tip: string;
  kind: "error" | "cost" | "aside";
  finding: number | null;
}

/** The file that is being edited: `EditedSource`. Lines count from 1, and a colour is 0xRRGGBB. */
export interface Source {
  path: string;
  name: string;
  text: string;
  /** The number of the page's latest text that this follows. */
  heard: number;
  cursor: number;
  focused: boolean;
  /** The start, the end and the colour of each. */
  tokens: Uint32Array;
  line: number;
  underline: { from: number; to: number } | null;
  marks: LineMark[];
  errors: { line: number; at: number | null; message: string }[];
  breakpoints: number[];
  palette: Record<string, number>;
}

export interface CodingScene {
  editable: boolean;
  /** Whether any of the code is the user's. */
  own: boolean;
  /** What a compiler needs; empty if there is one. */
  lack: string;
  exercise: { verdict: string; paragraphs: string[] } | null;
}

export interface ProgramRun {
  output: string;
  outcome: string;
  arguments: string;
}

export interface NamedText {
  name: string;
  text: string;
}

export type CodeNews =
  | { kind: "source"; news: Source }
  | { kind: "place"; news: (Rect & { em: number }) | null }
  | { kind: "scene"; news: CodingScene }
  | { kind: "program"; news: ProgramRun | null }
  | { kind: "programs"; news: { name: string; open: boolean }[] }
  /** The texts up to this number are stored. Those of the journal count as 0. */
  | { kind: "kept"; news: number }
  /** `swap` labels the button that brings back a version that was set aside, and is empty if there is none. */
  | { kind: "status"; news: { text: string; swap: string } }
  | { kind: "share"; news: Link }
  | { kind: "download"; news: NamedText }
  /** Why a program was not stored; empty if it was. */
  | { kind: "stored"; news: string }
  | { kind: "pick" | "ask"; news: null };

export type CodeAction =
  | { kind: "text"; path: string; text: string; number: number }
  | { kind: "open" | "blur" | "close" | "run" | "share" | "download" | "swap" | "retry" }
  | { kind: "breakpoint"; line: number }
  | { kind: "finding"; index: number }
  | { kind: "arguments"; text: string }
  | { kind: "remove"; name: string }
  | { kind: "program"; files: File[]; arguments: string };

export interface CodingStart {
  /** By path: what was typed, and may not have been stored. */
  journal: [string, string][];
  /** Whether the user has stopped the worker before this one. */
  stopped: boolean;
}

export interface CodingHost {
  tell(news: CodeNews): void;
  /** The status is 0 if the server was not reached. */
  post(route: string, order: string, seconds: number): { status: number; body: Uint8Array };
  retryLater(): void;
}

export interface CodingSimulator {
  keepText(path: string, text: string): void;
  storeProgram(files: { name: string; bytes: Uint8Array }[], words: string): { path: string } | { refusal: string };
  holdOwnCode(held: boolean): void;
}
