// Turns a pinch on a picture that zooms into notches of the wheel. Anywhere else, the browser zooms the page.
import type { Point, Rect } from "./protocol";

// As the logarithm of how much the fingers have spread.
const spreadPerNotch = 0.3;
// Browsers tell of a pinch on a touchpad as the wheel with Ctrl.
const wheelPixelsPerSpread = 100;

export interface PinchListener {
  place: (at: { clientX: number; clientY: number }) => Point;
  began: () => void;
  turned: (at: Point, notches: number) => void;
}

export class Pinch {
  /** In the canvas's pixels. */
  areas: Rect[] = [];
  /** From the second finger's landing until the last is lifted. */
  private fingers: { middle: Point; apart: number } | undefined;
  private spread = 0;

  constructor(
    surfaces: HTMLElement[],
    private readonly listener: PinchListener,
  ) {
    for (const surface of surfaces) {
      surface.addEventListener("touchstart", this.touched, { passive: false });
      surface.addEventListener("touchmove", this.moved, { passive: false });
      surface.addEventListener("touchend", this.lifted);
      surface.addEventListener("touchcancel", this.lifted);
      surface.addEventListener("wheel", this.wheeled, { passive: false });
    }
  }

  /** For when a new gesture begins: the end of the last may have gone to text that was no longer there. */
  end(): void {
    this.fingers = undefined;
  }

  get underWay(): boolean {
    return this.fingers !== undefined;
  }

  /** A page that the browser has magnified must be able to shrink again, wherever the fingers land. */
  private zoomsAt({ x, y }: Point): boolean {
    if ((window.visualViewport?.scale ?? 1) > 1.01) return false;
    return this.areas.some((area) => x >= area.x && x < area.x + area.w && y >= area.y && y < area.y + area.h);
  }

  private pairOf(event: TouchEvent): { middle: Point; apart: number } | undefined {
    const [first, second] = [event.touches.item(0), event.touches.item(1)];
    if (!first || !second) return undefined;
    const [one, other] = [this.listener.place(first), this.listener.place(second)];
    const middle = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
    return { middle, apart: Math.max(1, Math.hypot(one.x - other.x, one.y - other.y)) };
  }

  private spreadBy(more: number, at: Point): void {
    this.spread += more;
    if (Math.abs(this.spread) < spreadPerNotch) return;
    this.listener.turned(at, Math.sign(this.spread));
    this.spread = 0;
  }

  private touched = (event: TouchEvent): void => {
    const pair = this.pairOf(event);
    if (!pair || !event.cancelable || !(this.fingers ?? this.zoomsAt(pair.middle))) return;
    event.preventDefault();
    this.fingers = pair;
    this.spread = 0;
    this.listener.began();
  };

  private moved = (event: TouchEvent): void => {
    const pair = this.pairOf(event);
    if (!this.fingers || !pair) return;
    if (event.cancelable) event.preventDefault();
    this.spreadBy(Math.log(pair.apart / this.fingers.apart), this.fingers.middle);
    this.fingers.apart = pair.apart;
  };

  private lifted = (event: TouchEvent): void => {
    if (event.touches.length === 0) this.end();
  };

  private wheeled = (event: WheelEvent): void => {
    const at = this.listener.place(event);
    if (!event.ctrlKey || !this.zoomsAt(at)) return;
    event.preventDefault();
    this.spreadBy(-event.deltaY / wheelPixelsPerSpread, at);
  };
}
