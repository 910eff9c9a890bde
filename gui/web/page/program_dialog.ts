// Asks for a whole program, and lists those that this browser keeps.
import type { CodeAction } from "./coding_protocol";
import { byId, element } from "./dom";
import { Journal } from "./journal";

export class ProgramDialog {
  private readonly dialog = byId("ask", HTMLDialogElement);
  private readonly pasted = byId("pasted", HTMLTextAreaElement);
  private readonly chooser = byId("sources", HTMLInputElement);
  private readonly words = byId("ask-arguments", HTMLInputElement);
  private readonly refusal = byId("refusal", HTMLElement);
  private readonly journal = new Journal("pasted");
  private listed = "";
  private submitted = false;

  constructor(private readonly act: (action: CodeAction) => void) {
    this.pasted.value = this.journal.entries[0]?.[1] ?? "";
    this.pasted.oninput = () => {
      this.journal.note("program", this.pasted.value);
    };
    byId("ask-close", HTMLElement).onclick = () => {
      this.dialog.close();
    };
    byId("ask-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
  }

  /** With files, they are the ones chosen. */
  show(files?: File[]): void {
    if (files) {
      const chosen = new DataTransfer();
      for (const file of files) chosen.items.add(file);
      this.chooser.files = chosen.files;
    }
    this.refusal.textContent = "";
    this.dialog.showModal();
    (files ? this.words : this.pasted).focus();
  }

  get open(): boolean {
    return this.dialog.open;
  }

  showLack(lack: string): void {
    byId("lack", HTMLElement).textContent = lack;
  }

  stored(refusal: string): void {
    this.refusal.textContent = refusal;
    const submitted = this.submitted;
    this.submitted = false;
    if (refusal !== "" && !this.open) this.dialog.showModal();
    if (refusal !== "" || !submitted) return;
    this.dialog.close();
    this.pasted.value = this.chooser.value = this.words.value = "";
    this.journal.clear();
  }

  list(programs: { name: string; open: boolean }[]): void {
    if (this.listed === (this.listed = JSON.stringify(programs))) return;
    const rows = programs.map(({ name, open }) => {
      const link = Object.assign(element("a", name), { href: `#${new URLSearchParams({ target: name }).toString()}` });
      link.onclick = () => {
        this.dialog.close();
      };
      const remove = Object.assign(element("button", "Remove"), { ariaLabel: `Remove ${name}`, hidden: open });
      remove.onclick = () => {
        if (confirm(`Remove ${name}, with your edits, from this browser?`)) this.act({ kind: "remove", name });
      };
      return element("li", link, " ", remove);
    });
    byId("programs", HTMLElement).replaceChildren(...(rows.length > 0 ? [element("h2", "Your programs"), element("ul", ...rows)] : []));
  }

  private submit(): void {
    const files = [...(this.chooser.files ?? [])];
    if (this.pasted.value.trim() !== "") files.push(new File([this.pasted.value], "program.cu"));
    this.submitted = true;
    this.act({ kind: "program", files, arguments: this.words.value });
  }
}
