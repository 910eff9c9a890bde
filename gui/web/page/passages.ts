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

// The paragraph has no width, so each part falls on a line of its own, from where it is moved into its place.
function write(box: HTMLElement, prose: HTMLElement, { lines, clip }: Passage): void {
  const { face, em, y } = lines[0] ?? { face: 0, em: 0, y: 0 };
  const pitch = devicePixelRatio * Math.ceil(em / devicePixelRatio);
  Object.assign(box.style, { left: css(clip.x), top: css(clip.y), width: css(clip.w), height: css(clip.h) });
  Object.assign(prose.style, { font: font(face, em / devicePixelRatio), lineHeight: css(pitch) });
  prose.style.top = css(y - baselineInEms * em - pitch / 2 - clip.y);
  // Only a space or nothing stands between two parts, so a search finds a phrase that runs over both.
  const gapAfter = (index: number) => (lines[index + 1]?.y === lines[index]?.y ? element("wbr") : " ");
  const fresh = element("p", ...lines.flatMap(({ text }, index) => [element("span", text), gapAfter(index)]));
  const parts = (paragraph: HTMLElement) => JSON.stringify([...paragraph.childNodes].map((part) => part.textContent));
  if (parts(fresh) !== parts(prose)) prose.replaceChildren(...fresh.childNodes);
  const spans = prose.querySelectorAll("span");
  lines.forEach((line, index) => {
    const top = line.y - y - index * pitch;
    const place = { font: font(line.face, line.em / devicePixelRatio), lineHeight: "0", left: css(line.x - clip.x), top: css(top) };
    Object.assign(spans[index]?.style ?? {}, place);
  });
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
