export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${id}.`);
  return found;
}

/** Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (string | Node)[]) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A length in the canvas's pixels, for a style. */
export function css(pixels: number): string {
  return `${pixels / devicePixelRatio}px`;
}

export function download(name: string, contents: Blob): void {
  const link = Object.assign(element("a"), { href: URL.createObjectURL(contents), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
