// Runs a real `warpchalk serve`, and uses the page's editor.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root, scratch } from "./browser.js";

/** `stop` kills it, and `start` brings it back at the same address. */
export async function serve(...targets) {
  const env = { ...process.env, WARPCHALK_PATH: join(scratch, "own"), XDG_DATA_HOME: join(scratch, "data") };
  let child;
  const host = {
    url: "",
    async start() {
      const port = host.url ? new URL(host.url).port : "0";
      const options = { cwd: scratch, env, stdio: ["ignore", "pipe", "ignore"] };
      child = spawn(join(root, "build/bin/warpchalk"), ["serve", ...targets, "--port", port], options);
      for await (const line of createInterface(child.stdout)) return (host.url = line);
      throw new Error("warpchalk serve printed no link");
    },
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
  await host.start();
  return host;
}

export async function openEditor(page) {
  await page.click("#code-open");
  await page.locator(".cm-focused").waitFor();
}

export const codeOf = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

/** In one change, as a paste is. */
export async function retype(page, text) {
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}
