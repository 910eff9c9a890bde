// A PDF is the browser's own print of the sheets, which are SVG.
import { byId } from "./dom";

const paper = byId("paper", HTMLElement);

export function print(title: string, sheets: string[], upright: boolean): void {
  const before = document.title;
  paper.className = upright ? "upright" : "wide";
  paper.replaceChildren(...sheets.map((svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement));
  // The browser names the file after it.
  document.title = title;
  const clear = () => {
    paper.replaceChildren();
    document.title = before;
  };
  window.addEventListener("afterprint", clear, { once: true });
  const shown = [...paper.querySelectorAll("image")].map((image) => Object.assign(new Image(), { src: image.href.baseVal }).decode());
  void Promise.allSettled(shown).then(() => {
    window.print();
  });
}
