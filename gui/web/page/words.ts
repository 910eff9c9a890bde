// The caption, the lesson's page and the findings, as text that can be selected, searched and read aloud.
import { byId, element } from "./dom";
import type { Scene } from "./protocol";

/** What is the same is left alone, so that it stays selected and is not read out again. */
export function fill(id: string, ...children: (string | Node)[]): void {
  const box = byId(id, HTMLElement);
  const fresh = element("div", ...children);
  if (fresh.textContent !== box.textContent) box.replaceChildren(...fresh.childNodes);
}

export function showWords({ title, caption, note, page, findings, notice, light }: Scene): void {
  document.title = title;
  document.documentElement.classList.toggle("light", light);
  fill("caption", caption);
  fill("note", note);
  fill("notice", notice);
  fill("page", ...(page ? [element("h2", page.heading), ...page.paragraphs.map((text) => element("p", text))] : []));
  const rows = findings.map(({ heading, text }) => element("li", element("strong", heading), " ", text));
  fill("findings", ...(rows.length > 0 ? [element("h2", "Findings"), element("ul", ...rows)] : []));
}
