// Keeps the site for use offline, and moves to a new release once that is kept.
import { byId } from "./dom";

export async function keepOffline(): Promise<void> {
  // Browsers offer this only over HTTPS and on localhost, and some not in a private window.
  if (!("serviceWorker" in navigator)) return;
  const { serviceWorker } = navigator;
  let used = false;
  for (const use of ["pointerdown", "keydown", "drop"]) addEventListener(use, () => (used = true), { capture: true });
  const update = byId("update", HTMLElement);
  update.onclick = location.reload.bind(location);
  let kept = serviceWorker.controller !== null;
  serviceWorker.addEventListener("controllerchange", () => {
    if (kept && !used) location.reload();
    update.hidden = !kept;
    kept = true;
  });
  await (await serviceWorker.register("offline.js")).update();
}
