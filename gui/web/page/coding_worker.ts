// The worker's side of the editor: it passes actions to the C++, and sees that what was typed is stored.
import type { CodeAction, CodeNews, CodingHost, CodingStart } from "./coding_protocol";
import type { Reply, Request, Shell, Simulator } from "./protocol";
import { Server } from "./server";

/** No server takes more, and reading it would fill the memory. */
const mostProgramBytes = 16 << 20;

/** After a Stop, the user's code waits for one of these. */
export function isDeliberate(request: Request): boolean {
  if (request.kind === "frame") return request.input.clicks > 0 || request.input.keys.length > 0;
  return request.kind !== "code" || !["open", "blur", "retry"].includes(request.action.kind);
}

export class CodingWorker {
  private readonly server: Server;
  private keepHome = () => Promise.resolve();
  readonly host: CodingHost = {
    tell: (news) => {
      if (news.kind === "kept") this.keepAndTell(news);
      else this.reply({ kind: "code", news });
    },
    post: (route, order, seconds) => this.server.post(route, order, seconds),
    retryLater: () => {
      this.server.retryLater();
    },
  };

  constructor(
    private readonly reply: (message: Reply) => void,
    retry: (action: CodeAction) => void,
  ) {
    this.server = new Server(() => {
      retry({ kind: "retry" });
    });
  }

  start(simulator: Simulator, { journal, stopped }: CodingStart, keepHome: () => Promise<void>): void {
    this.keepHome = keepHome;
    for (const [path, text] of journal) simulator.keepText(path, text);
    simulator.holdOwnCode(stopped);
    this.keepAndTell({ kind: "kept", news: 0 });
  }

  async act(simulator: Simulator, shell: Shell, action: CodeAction): Promise<void> {
    if (action.kind !== "program") {
      shell.act(action);
      return;
    }
    const stored = await this.store(simulator, action.files, action.arguments);
    // Before it runs, since Stop may end this worker.
    await this.keepHome().catch(() => undefined);
    this.reply({ kind: "code", news: { kind: "stored", news: "refusal" in stored ? stored.refusal : "" } });
    if ("path" in stored) shell.open(stored.path);
  }

  private async store(simulator: Simulator, files: File[], words: string) {
    if (files.reduce((sum, file) => sum + file.size, 0) > mostProgramBytes) return { refusal: "These files are too large." };
    try {
      const read = files.map(async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }));
      return simulator.storeProgram(await Promise.all(read), words);
    } catch {
      return { refusal: "The files cannot be read. Choose them again, and not their folder." };
    }
  }

  /** If the browser refuses, the journal keeps the text. */
  private keepAndTell(news: CodeNews): void {
    this.keepHome().then(
      () => {
        this.reply({ kind: "code", news });
      },
      () => undefined,
    );
  }
}
