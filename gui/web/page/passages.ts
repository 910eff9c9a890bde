// The picture's prose again, unseen and exactly over it, so that it can be selected and searched where it stands.
import { byId, css, element } from "./dom";
import { font } from "./fonts";
import type { Passage } from "./protocol";

// From the middle of a line to its baseline.
const baselineInEms = 0.37;

export const passageLayer = byId("passages", HTMLElement);
let shown: { box: HTMLElement; prose: HTMLElement; passage: string }[] = [];

export function hasSelection(): boolean {
  return getSelection()?.isCollapsed === false;
}

function write(box: HTMLElement, prose: HTMLElement, { lines, x, face, em, clip }: Passage): void {
  const first = lines[0]?.y ?? 0;
  const pitch = lines.length > 1 ? ((lines.at(-1)?.y ?? 0) - first) / (lines.length - 1) : 1.4 * em;
  Object.assign(box.style, { left: css(clip.x), top: css(clip.y), width: css(clip.w), height: css(clip.h) });
  Object.assign(prose.style, { left: css(x - clip.x), top: css(first - baselineInEms * em - pitch / 2 - clip.y) });
  Object.assign(prose.style, { font: font(face, em / devicePixelRatio), lineHeight: css(pitch) });
  // Only the spaces between the lines can break, so a search finds a phrase that runs over two.
  const fresh = element("p", ...lines.flatMap(({ text }) => [element("span", text), " "]));
  if (fresh.innerHTML !== prose.innerHTML) prose.replaceChildren(...fresh.childNodes);
}

export function showPassages(passages: Passage[], cursor: string): void {
  passageLayer.style.cursor = cursor === "default" ? "text" : cursor;
  for (const { box } of shown.slice(passages.length)) box.remove();
  shown = passages.map((passage, index) => {
    const prose = shown[index]?.prose ?? element("p");
    const box = shown[index]?.box ?? passageLayer.appendChild(element("div", prose));
    const now = JSON.stringify([passage, devicePixelRatio]);
    if (now !== shown[index]?.passage) write(box, prose, passage);
    return { box, prose, passage: now };
  });
}
