// The pictures that pages and notes show. Each one's PNG comes only with the first frame that has it.
import type { Picture } from "./protocol";

export const bitmaps = new Map<string, ImageBitmap>();
let decoded: Promise<unknown> = Promise.resolve();

/** Settles once all that have come so far can be painted. A damaged one is left blank. */
export function decodeBitmaps({ pngs }: Picture): Promise<unknown> {
  for (const { key, bytes } of pngs) {
    const bitmap = createImageBitmap(new Blob([bytes], { type: "image/png" }));
    decoded = Promise.allSettled([decoded, bitmap.then((ready) => bitmaps.set(key, ready))]);
  }
  return decoded;
}
