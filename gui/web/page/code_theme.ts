// The editor's look, after gui/panels/code_lines.cpp. The colours are the page's, so both themes follow.
import { EditorView } from "@codemirror/view";

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
const words = "warpchalk-sans, sans-serif";

export const codeTheme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", background: "var(--panel)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "warpchalk-mono, monospace", lineHeight: "1.55", scrollbarWidth: "thin" },
  ".cm-content": { padding: "0", caretColor: "var(--chosen)" },
  // The later rows of a long line hang.
  ".cm-line": { padding: "0 0.3em 0 calc(0.3em + 6ch)", textIndent: "-6ch" },
  ".cm-content ::selection": { background: tint("accent", 35) },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)", cursor: "pointer" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.4em", padding: "0 0.4em", margin: "0 0.15em" },
  ".cm-gutterElement.breakpoint": { color: "var(--bright)", background: "var(--bad)", borderRadius: "0.8em" },
  "&.cm-focused .cm-matchingBracket, .cm-searchMatch": { background: tint("accent", 22) },
  ".current": { background: tint("accent", 11) },
  ".marked": { boxShadow: "inset 3px 0 var(--bad)" },
  ".access, .access span": { color: "var(--accent) !important", textDecoration: "underline" },
  ".wrong": { textDecoration: "underline wavy var(--bad)", textDecorationSkipInk: "none" },
  ".message": { padding: "0.1em 0.6em", color: "var(--bad)", background: tint("bad", 9), fontFamily: words, whiteSpace: "pre-wrap" },
  ".mark": { float: "right", padding: "0 0.4em", textIndent: "0", color: "var(--bad)", font: "0.93em/1.65 warpchalk-bold, sans-serif", cursor: "pointer" },
  ".mark.aside": { color: "var(--accent)" },
  ".mark.error": { color: "var(--bright)", background: "var(--bad)", borderRadius: "4px" },
  ".cm-panels": { color: "inherit", background: "var(--raised)", border: "none", fontFamily: words },
  ".cm-textfield, .cm-button": { color: "inherit", background: "var(--window)", border: "1px solid var(--rule)", fontSize: "90%" },
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
});
