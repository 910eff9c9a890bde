// What the window knows of the source, as CodeMirror's decorations: colours, the current line, marks, errors, breakpoints.
import { type Extension, type Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, WidgetType, lineNumberMarkers, lineNumbers } from "@codemirror/view";
import type { CodeAction, LineMark, Source } from "./coding_protocol";
import { element } from "./dom";

type Act = (action: CodeAction) => void;

export const showSource = StateEffect.define<Source>();

export function cssColour(colour: number): string {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

class MarkWidget extends WidgetType {
  constructor(
    private readonly mark: LineMark,
    private readonly act: Act,
  ) {
    super();
  }

  override eq(other: MarkWidget): boolean {
    return JSON.stringify(other.mark) === JSON.stringify(this.mark);
  }

  toDOM(): HTMLElement {
    const { text, tip, kind, finding } = this.mark;
    const badge = Object.assign(element("span", text), { className: `mark ${kind}`, title: tip });
    badge.onclick = () => {
      if (finding !== null) this.act({ kind: "finding", index: finding });
    };
    return badge;
  }
}

class ErrorWidget extends WidgetType {
  constructor(private readonly message: string) {
    super();
  }

  override eq(other: ErrorWidget): boolean {
    return other.message === this.message;
  }

  toDOM(): HTMLElement {
    return Object.assign(element("div", this.message), { className: "message" });
  }
}

const breakpoint = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();

function lineAt(doc: Text, number: number) {
  return number >= 1 && number <= doc.lines ? doc.line(number) : undefined;
}

function decorationsOf({ tokens, line, underline, marks, errors }: Source, doc: Text, act: Act): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  const span = (from: number, to: number, spec: Parameters<typeof Decoration.mark>[0]) => {
    if (from < to && to <= doc.length) ranges.push(Decoration.mark(spec).range(from, to));
  };
  const dress = (number: number, name: string) => {
    const found = lineAt(doc, number);
    if (found) ranges.push(Decoration.line({ class: name }).range(found.from));
    return found;
  };
  for (let i = 0; i < tokens.length; i += 3) {
    const [from = 0, to = 0, colour = 0] = tokens.subarray(i, i + 3);
    span(from, to, { attributes: { style: `color: ${cssColour(colour)}` } });
  }
  dress(line, "current");
  if (underline) span(underline.from, underline.to, { class: "access" });
  for (const mark of marks) {
    const found = dress(mark.line, mark.kind === "aside" ? "noted" : "marked");
    if (found) ranges.push(Decoration.widget({ widget: new MarkWidget(mark, act), side: 1 }).range(found.to));
  }
  for (const error of errors) {
    const found = dress(error.line, "marked");
    if (!found) continue;
    ranges.push(Decoration.widget({ widget: new ErrorWidget(error.message), side: 2, block: true }).range(found.to));
    if (error.at !== null) span(error.at, error.at + (/^\w+|^./u.exec(doc.sliceString(error.at, found.to))?.[0].length ?? 0), { class: "wrong" });
  }
  return Decoration.set(ranges, true);
}

function breakpointsOf({ breakpoints }: Source, doc: Text): RangeSet<GutterMarker> {
  return RangeSet.of(
    breakpoints.flatMap((number) => lineAt(doc, number) ?? []).map(({ from }) => breakpoint.range(from)),
    true,
  );
}

/** Between two words from the worker, all of it moves with the text. */
export function sourceMarks(act: Act): Extension {
  const field = StateField.define<{ decorations: DecorationSet; breakpoints: RangeSet<GutterMarker> }>({
    create: () => ({ decorations: Decoration.none, breakpoints: RangeSet.of<GutterMarker>([]) }),
    update({ decorations, breakpoints }, { effects, changes, newDoc }) {
      for (const effect of effects)
        if (effect.is(showSource))
          return { decorations: decorationsOf(effect.value, newDoc, act), breakpoints: breakpointsOf(effect.value, newDoc) };
      return { decorations: decorations.map(changes), breakpoints: breakpoints.map(changes) };
    },
  });
  const toggle = (view: EditorView, { from }: { from: number }) => {
    act({ kind: "breakpoint", line: view.state.doc.lineAt(from).number });
    return true;
  };
  return [
    field,
    EditorView.decorations.from(field, ({ decorations }) => decorations),
    lineNumberMarkers.from(field, ({ breakpoints }) => breakpoints),
    lineNumbers({ domEventHandlers: { mousedown: toggle } }),
  ];
}
