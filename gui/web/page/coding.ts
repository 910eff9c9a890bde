// All that the page has for the user's own code: the editor, marks as text, whole programs, and links with code.
import { packCode } from "./code_link";
import { CodePane } from "./code_pane";
import type { CodeAction, CodeNews, CodingScene, CodingStart, ProgramRun } from "./coding_protocol";
import { byId, download, element } from "./dom";
import { ProgramDialog } from "./program_dialog";
import type { Link } from "./protocol";
import { fill } from "./words";

const programFile = /\.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx)$/i;

export class Coding {
  private readonly pane: CodePane;
  private readonly dialog: ProgramDialog;
  private scene: CodingScene | undefined;
  private wasOpen = false;

  constructor(
    canvas: HTMLElement,
    private readonly warn: (error: unknown) => void,
    private readonly act: (action: CodeAction) => void,
  ) {
    this.pane = new CodePane(canvas, act);
    this.dialog = new ProgramDialog(act);
    for (const kind of ["download", "share", "swap"] as const)
      byId(`code-${kind}`, HTMLElement).onclick = () => {
        act({ kind });
      };
    byId("code-open", HTMLElement).onclick = () => {
      this.pane.focus();
    };
    byId("check", HTMLElement).onclick = () => {
      this.dialog.show();
    };
    byId("again", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      act({ kind: "arguments", text: byId("arguments", HTMLInputElement).value });
    };
    const copy = byId("copy", HTMLElement);
    // Over plain HTTP there is no clipboard, and the link is copied by hand.
    copy.hidden = !isSecureContext;
    copy.onclick = () => navigator.clipboard.writeText(byId("link", HTMLInputElement).value).catch(warn);
  }

  /** For a worker that is about to start. */
  start(): CodingStart {
    this.wasOpen = this.pane.open;
    this.pane.restart();
    return { journal: this.pane.journal.entries, stopped: this.scene !== undefined };
  }

  /** Returns whether they are a program's. */
  openProgram(files: File[]): boolean {
    if (!files.some(({ name }) => programFile.test(name))) return false;
    if (this.dialog.open) this.dialog.show(files);
    else this.act({ kind: "program", files, arguments: "" });
    return true;
  }

  hear({ kind, news }: CodeNews): void {
    if (kind === "source") this.pane.show(news);
    if (kind === "status") {
      fill("code-status", news.text);
      Object.assign(byId("code-swap", HTMLElement), { textContent: news.swap, hidden: news.swap === "" });
    }
    if (kind === "place") this.pane.place(news);
    if (kind === "kept") this.pane.kept(news);
    if (kind === "scene") this.showScene(news);
    if (kind === "program") showProgram(news);
    if (kind === "programs") this.dialog.list(news);
    if (kind === "stored") this.dialog.stored(news);
    if (kind === "share") showLink(news).catch(this.warn);
    if (kind === "download") download(news.name, new Blob([news.text]));
    if (kind === "ask") this.dialog.show();
    if (kind === "pick") byId("open", HTMLElement).click();
    if (kind === "place" || kind === "scene") this.offerButtons();
  }

  private showScene(scene: CodingScene): void {
    this.scene = scene;
    this.dialog.showLack(scene.lack);
    fill("verdict", scene.exercise ? `Marks: ${scene.exercise.verdict}` : "");
    fill("exercise", ...(scene.exercise?.paragraphs ?? []).map((text) => element("p", text)));
    if (this.wasOpen) this.act({ kind: "open" });
    this.wasOpen = false;
  }

  private offerButtons(): void {
    const { editable = false, own = false } = this.scene ?? {};
    byId("code-open", HTMLElement).hidden = !editable;
    for (const id of ["code-download", "code-share"]) byId(id, HTMLElement).hidden = !editable || !(own || this.pane.open);
  }
}

function showProgram(run: ProgramRun | null): void {
  byId("program", HTMLElement).hidden = !run;
  if (!run) return;
  fill("outcome", run.outcome);
  fill("output", run.output);
  const words = byId("arguments", HTMLInputElement);
  if (document.activeElement !== words) words.value = run.arguments;
}

async function showLink(code: Link): Promise<void> {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (code.length > 0) fields.set("code", await packCode(code));
  const link = byId("link", HTMLInputElement);
  link.value = new URL(`#${fields.toString()}`, location.href).href;
  byId("sharing", HTMLDialogElement).showModal();
  link.select();
}
