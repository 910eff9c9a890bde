// The picture's text fields, menus and tooltips, as real elements that lie over it.
import { byId, css, element } from "./dom";
import { type InputQueue, keyName } from "./input";
import { showPassages } from "./passages";
import type { Elements, Field, Point, Rect } from "./protocol";

const keysLeavingFields = /^(Enter|Esc|(Shift\+)?Tab|Up|Down|PageUp|PageDown)$/;

export class OverlaidElements {
  private readonly fields = new Map<number, HTMLInputElement>();
  private readonly menu = byId("menu", HTMLDialogElement);
  private readonly tooltip = byId("tooltip", HTMLElement);

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly input: InputQueue,
  ) {
    this.menu.addEventListener("cancel", () => {
      this.choose(-1);
    });
    this.menu.addEventListener("click", (event) => {
      if (event.target === this.menu) this.choose(-1);
    });
    this.menu.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      const rows = [...this.menu.querySelectorAll("button")];
      const at = rows.findIndex((row) => row === document.activeElement);
      rows.at((at + (event.key === "ArrowDown" ? 1 : -1)) % rows.length)?.focus();
    });
  }

  show(elements: Elements, pointer: Point): void {
    this.canvas.style.cursor = elements.cursor;
    if (elements.copied !== null && isSecureContext) void navigator.clipboard.writeText(elements.copied);
    if (elements.opened !== null) window.open(elements.opened, "_blank", "noreferrer");
    showPassages(elements.passages, elements.cursor);
    this.showTooltip(elements.tooltip, pointer);
    // While input waits, the frame is older than what these hold.
    if (!this.input.empty) return;
    this.showFields(elements.fields);
    if (elements.menu.length === 0) this.menu.close();
    else if (!this.menu.open) this.openMenu(elements);
  }

  private showTooltip(words: string, pointer: Point): void {
    this.tooltip.hidden = words === "";
    if (words === "") return;
    this.tooltip.textContent = words;
    const reach = 16 * devicePixelRatio;
    this.placeBeside(this.tooltip, { ...pointer, w: reach, h: reach });
  }

  /** Beneath the anchor or above it, and within the window. */
  private placeBeside(box: HTMLElement, anchor: Rect): void {
    const origin = this.canvas.getBoundingClientRect();
    const top = origin.top + anchor.y / devicePixelRatio;
    box.style.left = "0";
    const y = top > innerHeight / 2 ? top - box.offsetHeight - 4 : top + anchor.h / devicePixelRatio + 4;
    const x = origin.left + anchor.x / devicePixelRatio;
    box.style.top = `${Math.max(0, Math.min(y, innerHeight - box.offsetHeight))}px`;
    box.style.left = `${Math.max(0, Math.min(x, innerWidth - box.offsetWidth - 8))}px`;
  }

  private choose(menuChoice: number): void {
    this.menu.close();
    this.input.add({ menuChoice });
  }

  private openMenu({ menu, menuAnchor }: Elements): void {
    const rows = menu.map(({ label, ticked, heading }, index) => {
      if (heading) return element("h2", label);
      const row = Object.assign(element("button", label), { autofocus: ticked, ariaCurrent: String(ticked) });
      row.addEventListener("click", () => {
        this.choose(index);
      });
      return row;
    });
    this.menu.replaceChildren(element("div", ...rows));
    this.menu.showModal();
    this.placeBeside(this.menu, menuAnchor);
  }

  private showFields(wanted: Field[]): void {
    for (const [number, box] of this.fields) {
      const field = wanted.find((one) => one.number === number);
      if (!field?.active && document.activeElement === box) this.canvas.focus();
      if (field) continue;
      box.remove();
      this.fields.delete(number);
    }
    for (const field of wanted) {
      const box = this.fields.get(field.number) ?? this.addField(field);
      const { x, y, w, h } = field.rect;
      Object.assign(box.style, { left: css(x), top: css(y), width: css(w), height: css(h), fontSize: css(field.em) });
      if (box.value !== field.text) box.value = field.text;
      if (field.active && document.activeElement === this.canvas) box.focus();
    }
  }

  private addField({ number, label }: Field): HTMLInputElement {
    const box = Object.assign(element("input"), { ariaLabel: label, tabIndex: -1, spellcheck: false });
    box.addEventListener("focus", () => {
      this.input.add({ field: number });
    });
    box.addEventListener("input", () => {
      this.input.add({ field: number, fieldText: box.value });
    });
    box.addEventListener("keydown", (event) => {
      const name = keyName(event);
      if (!name || event.isComposing || !keysLeavingFields.test(name)) return;
      event.preventDefault();
      this.input.add({ keys: [name] });
    });
    this.canvas.after(box);
    this.fields.set(number, box);
    return box;
  }
}
