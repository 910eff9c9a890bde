// The field `code` of a link: the fields of gui/web/code_link.hpp as JSON, deflated, in base64url.
import type { Link } from "./protocol";

const mostBytes = 1 << 20;
const tooLarge = "A link carries at most 1 MiB of code.";

export async function packCode(fields: Link): Promise<string> {
  const json = new Blob([JSON.stringify(fields.map(({ key, value }) => [key, value]))]);
  if (json.size > mostBytes) throw new RangeError(tooLarge);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function inflate(code: string): Promise<string> {
  const packed = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  // In small pieces, so that little is unpacked past the bound.
  const piece = 1024;
  let at = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull(stream) {
      if (at >= packed.length) stream.close();
      else stream.enqueue(packed.subarray(at, (at += piece)));
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const parts = [];
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    if ((size += part.value.length) > mostBytes) throw new RangeError(tooLarge);
    parts.push(part.value);
  }
  return new Blob(parts).text();
}

async function unpackCode(code: string): Promise<Link> {
  try {
    const fields = JSON.parse(await inflate(code)) as [unknown, unknown][];
    return fields.map(([key, value]) => ({ key: String(key), value: String(value) }));
  } catch (error) {
    const damaged = "The code in this link is damaged. The link may have been cut short.";
    return [{ key: "code", value: error instanceof RangeError ? tooLarge : damaged }];
  }
}

/** Where that fails, `code` is left, and holds the reason. */
export async function withCodeUnpacked(link: Link): Promise<Link> {
  const code = link.find(({ key }) => key === "code");
  return code ? [...link.filter(({ key }) => key !== "code"), ...(await unpackCode(code.value))] : link;
}
