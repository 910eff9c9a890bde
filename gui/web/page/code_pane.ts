// CodeMirror, over the source panel. The text is the window's document: this sends it changes, and shows it.
import { defaultKeymap, history, historyKeymap, indentLess, indentMore, isolateHistory } from "@codemirror/commands";
import { StreamLanguage, bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate, keymap } from "@codemirror/view";
import { cssColour, showSource, sourceMarks } from "./code_marks";
import { codeTheme } from "./code_theme";
import type { CodeAction, Source } from "./coding_protocol";
import { byId, css } from "./dom";
import { Journal } from "./journal";
import type { Rect } from "./protocol";

// For indenting and commenting out. The colours come from the window's own reader of CUDA.
const language = StreamLanguage.define(cpp);

export class CodePane {
  readonly journal = new Journal("typed");
  private readonly box = byId("code", HTMLElement);
  // The page's policy forbids the style element that CodeMirror would add to a document.
  private readonly view = new EditorView({ parent: this.box.attachShadow({ mode: "open" }) });
  /** By path: those that are not shown, with their histories. */
  private readonly states = new Map<string, EditorState>();
  private shown: Source | undefined;
  private sent = 0;
  private wantsFocus = false;

  constructor(
    private readonly canvas: HTMLElement,
    private readonly act: (action: CodeAction) => void,
  ) {
    this.box.addEventListener("focusin", () => {
      act({ kind: "open" });
    });
    // Dropped files are the page's to open, and are not pasted in.
    this.box.addEventListener(
      "drop",
      (event) => {
        if (event.dataTransfer?.files.length) event.preventDefault();
      },
      { capture: true },
    );
    this.box.addEventListener("focusout", () => {
      act({ kind: "blur" });
    });
  }

  get open(): boolean {
    return !this.box.hidden;
  }

  /** A new worker starts from the journal. */
  restart(): void {
    this.sent = 0;
    this.place(null);
  }

  kept(number: number): void {
    if (number === this.sent) this.journal.clear();
  }

  place(rect: (Rect & { em: number }) | null): void {
    if (!rect) {
      if (document.activeElement === this.box) this.canvas.focus();
      this.box.hidden = true;
      return;
    }
    Object.assign(this.box.style, { left: css(rect.x), top: css(rect.y), width: css(rect.w), height: css(rect.h), fontSize: css(rect.em) });
    this.box.hidden = false;
    this.view.requestMeasure();
    this.takeFocus();
  }

  show(source: Source): void {
    const before = this.shown;
    const other = before?.path !== source.path;
    // It is older than what has been typed.
    if (!other && source.heard !== this.sent) return;
    if (other && before) this.states.set(before.path, this.view.state);
    if (other) this.view.setState(this.states.get(source.path) ?? this.newState(source));
    this.shown = source;
    for (const [name, colour] of Object.entries(source.palette)) this.box.style.setProperty(`--${name}`, cssColour(colour));

    const { doc } = this.view.state;
    const arriving = (other || !this.open || !before.focused) && document.activeElement !== this.box;
    const replaced = doc.toString() !== source.text;
    this.view.dispatch({
      changes: replaced ? { from: 0, to: doc.length, insert: source.text } : undefined,
      selection: replaced || (arriving && source.focused) ? { anchor: source.cursor } : undefined,
      scrollIntoView: arriving && source.focused,
      effects: showSource.of(source),
      annotations: replaced ? [Transaction.remote.of(true), isolateHistory.of("full")] : [],
    });
    if (!source.focused && source.line !== before?.line) this.reveal(source.line);
    this.wantsFocus = arriving && source.focused;
    this.takeFocus();
  }

  focus(): void {
    if (this.open) this.view.focus();
    else this.act({ kind: "open" });
  }

  /** At once, so that the next key is not typed. */
  private readonly leave = (): CodeAction => {
    this.canvas.focus();
    return { kind: "close" };
  };

  private takeFocus(): void {
    if (!this.wantsFocus || !this.open) return;
    this.wantsFocus = false;
    this.view.focus();
  }

  private reveal(line: number): void {
    const { doc } = this.view.state;
    if (line >= 1 && line <= doc.lines) this.view.dispatch({ effects: EditorView.scrollIntoView(doc.line(line).from, { yMargin: 40 }) });
  }

  private readonly typed = ({ docChanged, transactions, state }: ViewUpdate): void => {
    if (!docChanged || !this.shown || transactions.some((one) => one.annotation(Transaction.remote))) return;
    const { path } = this.shown;
    const text = state.doc.toString();
    this.journal.note(path, text);
    this.act({ kind: "text", path, text, number: ++this.sent });
  };

  private newState({ name, text }: Source): EditorState {
    const acting = (key: string, action: (view: EditorView) => CodeAction) => ({
      key,
      run: (view: EditorView) => {
        this.act(action(view));
        return true;
      },
    });
    const extensions = [
      keymap.of([
        ...searchKeymap,
        acting("Escape", this.leave),
        acting("Mod-e", this.leave),
        acting("Mod-Enter", () => ({ kind: "run" })),
        acting("Mod-s", () => ({ kind: "download" })),
        acting("Mod-b", ({ state }) => ({ kind: "breakpoint", line: state.doc.lineAt(state.selection.main.head).number })),
        { key: "Tab", run: indentMore, shift: indentLess },
        ...historyKeymap,
        ...defaultKeymap,
      ]),
      name.endsWith(".toml") ? [] : [language, indentOnInput(), bracketMatching()],
      indentUnit.of(/^(\t| {4}| {2})(?=\S)/m.exec(text)?.[0] ?? "  "),
      history(),
      sourceMarks(this.act),
      codeTheme,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": `${name}. Tab indents, and Escape leaves.`, tabindex: "0" }),
      EditorView.updateListener.of(this.typed),
    ];
    return EditorState.create({ doc: text, extensions });
  }
}
