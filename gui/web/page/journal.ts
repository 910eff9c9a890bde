// What was typed, from the keystroke until the worker has stored it: a worker may be busy, or be stopped.
import { homeName } from "./home";

export class Journal {
  private readonly prefix: string;
  private readonly texts = new Map<string, string>();

  constructor(purpose: string) {
    this.prefix = `${homeName} ${purpose} `;
    this.use((storage) => {
      for (const key of Object.keys(storage))
        if (key.startsWith(this.prefix)) this.texts.set(key.slice(this.prefix.length), storage.getItem(key) ?? "");
    });
  }

  get entries(): [string, string][] {
    return [...this.texts];
  }

  note(name: string, text: string): void {
    this.texts.set(name, text);
    this.use((storage) => {
      storage.setItem(this.prefix + name, text);
    });
  }

  clear(): void {
    this.use((storage) => {
      // Any other text is another tab's.
      for (const [name, text] of this.texts) if (storage.getItem(this.prefix + name) === text) storage.removeItem(this.prefix + name);
    });
    this.texts.clear();
  }

  private use(deed: (storage: Storage) => void): void {
    try {
      deed(localStorage);
    } catch {
      // The worker warns where a browser refuses to store.
    }
  }
}
