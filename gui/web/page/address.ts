// The part of the address after #, and the browser's history.
import type { Link } from "./protocol";

function fields(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

export function isEmbedded(): boolean {
  return fields().get("embed") === "1";
}

function currentLink(): Link {
  return [...fields()].filter(([key]) => key !== "embed").map(([key, value]) => ({ key, value }));
}

/** The address as it was last followed or written. */
let known = "";

export function takeLink(): Link {
  known = location.hash;
  return currentLink();
}

/** Back goes to the last lesson, page, view or knob, and not through every step. */
function withoutMoment(link: Link): string {
  return JSON.stringify(link.filter(({ key }) => !["step", "instruction", "pass", "unit"].includes(key)));
}

/** `followed`: it is what the address led to, spelt out in full. */
export function showLink(link: Link, followed: boolean): void {
  const written = new URLSearchParams(link.map(({ key, value }) => [key, value]));
  if (isEmbedded()) written.set("embed", "1");
  const hash = `#${written.toString()}`;
  // Back changes the address a moment before it says so.
  if (hash === location.hash || known !== location.hash) return;
  // The history of a page that embeds the stage is not ours to fill.
  if (followed || isEmbedded() || withoutMoment(link) === withoutMoment(currentLink())) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
  known = location.hash;
}
