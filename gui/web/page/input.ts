// Gathers what the user does into one Input for each frame.
import { hasSelection, passageLayer } from "./passages";
import { Pinch } from "./pinch";
import type { Input, Point } from "./protocol";

const namedKeys: Record<string, string> = {
  ArrowLeft: "Left",
  ArrowRight: "Right",
  ArrowUp: "Up",
  ArrowDown: "Down",
  Escape: "Esc",
  ...Object.fromEntries(["PageUp", "PageDown", "Home", "End", "Enter", "Tab", "Backspace", "Delete"].map((k) => [k, k])),
};
// The rest are the browser's. Ctrl+V comes as a paste.
const keysWithCtrl = /^[aceosxyz/0+=-]$/i;
const nowhere: Point = { x: -1e6, y: -1e6 };
const dragPixels = 6;
const wheelPixelsPerNotch = 100;
const doubleClickMilliseconds = 300;

/** As `Input::keys` names it; undefined for what is not the window's. */
export function keyName(event: KeyboardEvent): string | undefined {
  const ctrl = (event.ctrlKey && !event.altKey) || event.metaKey;
  const held = (ctrl ? "Ctrl+" : "") + (event.altKey ? "Alt+" : "") + (event.shiftKey ? "Shift+" : "");
  const named = namedKeys[event.key];
  const goesBackOrForward = (event.altKey || event.metaKey) && (named === "Left" || named === "Right");
  if (named) return goesBackOrForward ? undefined : held + named;
  if (!ctrl) return event.key === " " ? "Space" : /^.$/u.test(event.key) ? event.key : undefined;
  if (!keysWithCtrl.test(event.key)) return undefined;
  return /[a-z]/i.test(event.key) ? held + event.key.toUpperCase() : `Ctrl+${event.key.replace("=", "+")}`;
}

export class InputQueue {
  /** Whether one of the picture's controls has the keyboard. Without one, Shift+Tab leaves the picture. */
  controlFocused = false;
  /** Then Tab leaves it. */
  atLastControl = false;
  readonly pinch: Pinch;
  /** Each is one frame's news. A press, a release or a key has a frame of its own, so that none is lost. */
  private waiting: { news: Partial<Input>; open: boolean }[] = [];
  private held = { pointer: nowhere, buttonDown: false, dragging: false, byTouch: false, shift: false };
  private press = { at: nowhere, time: 0, count: 0 };
  private lastTime = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onInput: () => void,
  ) {
    this.pinch = new Pinch([canvas, passageLayer], {
      place: (at) => this.place(at),
      // The first finger has then neither tapped nor dragged.
      began: this.lost,
      turned: (pointer, wheel) => {
        this.add({ pointer, wheel, byTouch: false, pointerUsed: true });
        this.lost();
      },
    });
    for (const surface of [canvas, passageLayer]) {
      surface.addEventListener("pointerdown", this.pressed);
      surface.addEventListener("pointermove", this.moved);
      surface.addEventListener("pointercancel", this.lost);
      surface.addEventListener("pointerleave", (event) => {
        if (event.relatedTarget !== canvas && !passageLayer.contains(event.relatedTarget as Node | null)) this.lost();
      });
      surface.addEventListener("pointerup", this.released);
      surface.addEventListener("wheel", this.wheeled, { passive: false });
    }
    canvas.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      this.add({ rightClick: true, pointer: this.place(event), pointerUsed: true });
    });
    canvas.addEventListener("keydown", this.keyed);
    // Selecting text leaves the keyboard with no element.
    document.addEventListener("keydown", (event) => {
      if (event.target !== document.body || event.ctrlKey || event.metaKey || event.key === "Tab" || !keyName(event)) return;
      canvas.focus();
      this.keyed(event);
    });
    passageLayer.addEventListener("click", () => {
      if (!hasSelection()) canvas.focus();
    });
    document.addEventListener("paste", (event) => {
      if (document.activeElement === canvas) this.add({ keys: ["Ctrl+V"], pasted: event.clipboardData?.getData("text") ?? "" });
    });
  }

  get empty(): boolean {
    return this.waiting.length === 0;
  }

  get buttonDown(): boolean {
    return this.held.buttonDown;
  }

  add(news: Partial<Input>, open = false): void {
    this.waiting.push({ news, open });
    this.onInput();
  }

  clear(): void {
    this.waiting = [];
    this.held.buttonDown = false;
  }

  take(): Input {
    const now = performance.now() / 1000;
    const before = this.held.pointer;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const input: Input = {
      size: { x: Math.round(width * devicePixelRatio), y: Math.round(height * devicePixelRatio) },
      density: devicePixelRatio,
      now,
      elapsed: now - this.lastTime,
      ...{ keys: [], typed: "", pasted: "", repeating: false, field: 0 },
      ...{ moved: { x: 0, y: 0 }, scrolled: { x: 0, y: 0 }, wheel: 0, clicks: 0, rightClick: false, pointerUsed: false },
      ...this.held,
      ...this.waiting.shift()?.news,
    };
    const { pointer, buttonDown, dragging, byTouch, shift } = input;
    if (dragging) input.moved = { x: pointer.x - before.x, y: pointer.y - before.y };
    this.held = { pointer, buttonDown, dragging, byTouch, shift };
    this.lastTime = now;
    return input;
  }

  /** The news that movement may be added to. */
  private latest(): Partial<Input> {
    const last = this.waiting.at(-1);
    if (last?.open) return last.news;
    const news = { pointerUsed: true };
    this.add(news, true);
    return news;
  }

  private place(event: { clientX: number; clientY: number }): Point {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: (event.clientX - left) * devicePixelRatio, y: (event.clientY - top) * devicePixelRatio };
  }

  private hasLeftPress({ x, y }: Point): boolean {
    return Math.hypot(x - this.press.at.x, y - this.press.at.y) > dragPixels * devicePixelRatio;
  }

  private pressed = (event: PointerEvent): void => {
    if (event.button !== 0 || !event.isPrimary) return;
    this.pinch.end();
    // A mouse on text may be about to select it.
    if (event.target === this.canvas || event.pointerType === "touch") this.canvas.setPointerCapture(event.pointerId);
    if (event.target === this.canvas) getSelection()?.removeAllRanges();
    const pointer = this.place(event);
    const again = event.timeStamp - this.press.time < doubleClickMilliseconds && !this.hasLeftPress(pointer);
    this.press = { at: pointer, time: event.timeStamp, count: again ? this.press.count + 1 : 1 };
    const byTouch = event.pointerType === "touch";
    this.add({ pointer, byTouch, clicks: this.press.count, buttonDown: true, shift: event.shiftKey, pointerUsed: true });
  };

  private moved = (event: PointerEvent): void => {
    if (!event.isPrimary || this.pinch.underWay) return;
    const news = this.latest();
    news.pointer = this.place(event);
    news.byTouch = event.pointerType === "touch";
    if (event.buttons === 1 && this.hasLeftPress(news.pointer)) news.dragging = true;
  };

  private released = (event: PointerEvent): void => {
    if (event.button !== 0 || !event.isPrimary || this.pinch.underWay) return;
    if (hasSelection() && event.pointerType !== "touch") this.lost();
    else this.add({ pointer: this.place(event), buttonDown: false, dragging: false, pointerUsed: true });
  };

  private lost = (): void => {
    this.add({ pointer: nowhere, buttonDown: false, dragging: false, pointerUsed: true });
  };

  private wheeled = (event: WheelEvent): void => {
    // A page that embeds the stage scrolls as usual.
    if (event.ctrlKey || document.body.classList.contains("embed")) return;
    event.preventDefault();
    const news = this.latest();
    const { x, y } = news.scrolled ?? { x: 0, y: 0 };
    news.scrolled = { x: x + event.deltaX * devicePixelRatio, y: y + event.deltaY * devicePixelRatio };
    news.wheel = (news.wheel ?? 0) - event.deltaY / wheelPixelsPerNotch;
  };

  private keyed = (event: KeyboardEvent): void => {
    const name = keyName(event);
    if (!name || (name === "Shift+Tab" && !this.controlFocused)) return;
    if (name === "Ctrl+C" && hasSelection()) return;
    if (name === "Tab" && this.atLastControl && this.empty) {
      this.add({ keys: ["Esc"] });
      return;
    }
    event.preventDefault();
    // A key that is held down must not run on after it is let go.
    if (event.repeat && !this.empty) return;
    const typed = name === "Space" || name === event.key ? (/^.$/u.exec(event.key)?.[0] ?? "") : "";
    this.add({ keys: [name], typed, shift: event.shiftKey, repeating: event.repeat });
  };
}
