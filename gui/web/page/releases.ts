// Keeps the site for use offline, and moves to a new release once that is kept.
import { byId } from "./dom";

export async function keepOffline(firstPicture: Promise<unknown>): Promise<void> {
  // Browsers offer this only over HTTPS and on localhost, and some not in a private window.
  if (!("serviceWorker" in navigator)) return;
  const { serviceWorker } = navigator;
  let used = false;
  for (const use of ["pointerdown", "keydown", "drop"]) addEventListener(use, () => (used = true), { capture: true });
  const update = byId("update", HTMLElement);
  update.onclick = location.reload.bind(location);
  const wasKept = serviceWorker.controller !== null;
  // Fetching the whole site would slow a first visit. A later one must not miss the coming of a release.
  if (!wasKept) await firstPicture;
  const registration = await serviceWorker.register("offline.js");
  if (!wasKept) return;
  const watch = (): void => {
    const { installing } = registration;
    if (!installing) return;
    installing.onstatechange = () => {
      if (installing.state !== "installed") return;
      if (used) update.hidden = false;
      else location.reload();
    };
  };
  registration.onupdatefound = watch;
  watch();
  await registration.update();
}
