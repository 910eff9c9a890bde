// The worker's line to `warpchalk serve`.
const secondsBetweenTries = 2;
const secondsForProbe = 5;
/** The server counts rates by this, since a class may share one address. */
const client = crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Server {
  /** While it is, orders fail at once, and do not hold up the picture. */
  private away = false;
  private pause = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly onReturn: () => void) {}

  // The C++ cannot wait for a promise, and a worker may block.
  post(route: string, order: string, seconds: number): { status: number; body: Uint8Array } {
    const unreached = { status: 0, body: new Uint8Array() };
    if (this.away) return unreached;
    const request = new XMLHttpRequest();
    request.open("POST", route, false);
    request.responseType = "arraybuffer";
    request.timeout = seconds * 1000;
    request.setRequestHeader("Content-Type", "application/json");
    request.setRequestHeader("Warpchalk-Client", client);
    try {
      request.send(order);
    } catch {
      this.away = true;
      return unreached;
    }
    this.pause = Number(request.getResponseHeader("Retry-After")) || 0;
    return { status: request.status, body: new Uint8Array(request.response as ArrayBuffer) };
  }

  retryLater(): void {
    // A class that lost its server together must not come back together.
    const seconds = Math.max(this.pause, secondsBetweenTries / 2) + Math.random() * secondsBetweenTries;
    this.timer ??= setTimeout(() => void this.probe(), seconds * 1000);
  }

  private async probe(): Promise<void> {
    const signal = AbortSignal.timeout(secondsForProbe * 1000);
    const answer = await fetch("server.json", { method: "HEAD", cache: "no-store", signal }).catch(() => undefined);
    this.timer = undefined;
    this.away = answer === undefined;
    if (this.away) this.retryLater();
    else this.onReturn();
  }
}
