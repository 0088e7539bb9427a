/** A result with `isError`, taken apart: `[CODE] message {details}`. */
export class ToolError extends Error {
  constructor(tool, text) {
    super(`${tool}: ${text}`);
    this.name = 'ToolError';
    this.text = text;
    this.code = /^\[([A-Z_]+)\] /.exec(text)?.[1];
    this.details = trailingObject(text);
  }
}

// The message may hold braces of its own, so the details start at the first that parses.
function trailingObject(text) {
  for (const { index } of text.matchAll(/ \{/g)) {
    try {
      return JSON.parse(text.slice(index));
    } catch {
      continue;
    }
  }
  return undefined;
}
