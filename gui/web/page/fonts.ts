// In the order of `Face`.
const faces = ["sans", "bold", "mono", "italic", "symbols"];

export function font(face: number, pixels: number): string {
  return `${pixels}px warpchalk-${faces[face] ?? "sans"}, warpchalk-symbols, sans-serif`;
}

export async function loadFonts(into: FontFaceSet): Promise<void> {
  const loading = faces.map((face) => new FontFace(`warpchalk-${face}`, `url(${face}.ttf)`).load());
  for (const loaded of await Promise.all(loading)) into.add(loaded);
}
