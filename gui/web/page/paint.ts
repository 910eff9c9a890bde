// Paints a Drawing with Canvas 2D.
import { bitmaps } from "./bitmaps";
import { font } from "./fonts";
import type { Picture } from "./protocol";

// In the order of `Shape::Kind`.
const [box, line, curve, disc, triangle, text, picture] = [0, 1, 2, 3, 4, 5, 6];
const numbersPerShape = 16;

export function paint(canvas: HTMLCanvasElement, { width, height, shapes, texts }: Picture): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d", { alpha: false });
  if (!pen) throw new Error("This browser cannot draw on a canvas.");
  pen.fontKerning = "none";
  pen.textRendering = "geometricPrecision";
  pen.imageSmoothingQuality = "high";
  let textsPainted = 0;
  // Setting these is slow, even to what they are already.
  let clip = "";
  let colour = -1;
  let typeface = "";
  let at = 0;
  const get = (index: number) => shapes[at + index] ?? 0;
  pen.save();
  for (; at < shapes.length; at += numbersPerShape) {
    const wantedClip = `${get(12)} ${get(13)} ${get(14)} ${get(15)}`;
    if (wantedClip !== clip) {
      pen.restore();
      pen.save();
      pen.beginPath();
      pen.rect(get(12), get(13), get(14), get(15));
      pen.clip();
      [clip, colour, typeface] = [wantedClip, -1, ""];
    }
    if (get(1) * 256 + get(2) !== colour) {
      colour = get(1) * 256 + get(2);
      pen.fillStyle = pen.strokeStyle = `#${colour.toString(16).padStart(8, "0")}`;
    }
    if (get(0) === text) {
      const wanted = font(get(11), get(9));
      if (wanted !== typeface) pen.font = typeface = wanted;
      pen.fillText(texts[textsPainted++] ?? "", get(3), get(4));
    } else if (get(0) === picture) {
      const bitmap = bitmaps.get(texts[textsPainted++] ?? "");
      if (bitmap) pen.drawImage(bitmap, get(3), get(4), get(7) - get(3), get(8) - get(4));
    } else {
      paintFigure(pen, get);
    }
  }
  pen.restore();
}

function paintFigure(pen: CanvasRenderingContext2D, get: (index: number) => number): void {
  const [ax, ay, bx, by, cx, cy] = [get(3), get(4), get(5), get(6), get(7), get(8)];
  const radius = Math.max(0, get(9));
  const thickness = get(10);
  pen.beginPath();
  switch (get(0)) {
    case box: {
      const inset = thickness > 0 ? 0.5 : 0;
      pen.roundRect(ax + inset, ay + inset, cx - ax - 2 * inset, cy - ay - 2 * inset, radius);
      break;
    }
    case line:
      pen.moveTo(ax + 0.5, ay + 0.5);
      pen.lineTo(cx + 0.5, cy + 0.5);
      break;
    case curve:
      pen.moveTo(ax, ay);
      pen.bezierCurveTo(bx, by, cx, by, cx, cy);
      break;
    case disc:
      pen.arc(ax, ay, radius, 0, 2 * Math.PI);
      break;
    case triangle:
      pen.moveTo(ax, ay);
      pen.lineTo(bx, by);
      pen.lineTo(cx, cy);
  }
  if (thickness > 0) {
    pen.lineWidth = thickness;
    pen.stroke();
  } else {
    pen.fill();
  }
}
