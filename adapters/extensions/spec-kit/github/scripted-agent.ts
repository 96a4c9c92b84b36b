import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";

// A minimal agent: it calls its model once, and writes the files that the response lists.

type Completion = { choices: [{ message: { content: string } }] };

const { OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL: model } = process.env;
const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
  method: "POST",
  headers: { authorization: `Bearer ${OPENAI_API_KEY}`, "content-type": "application/json" },
  body: JSON.stringify({ model, messages: [{ role: "user", content: await text(process.stdin) }] }),
});
const { choices } = (await response.json()) as Completion;
const { files = {}, summary }: { files?: Record<string, string>; summary: string } = JSON.parse(
  choices[0].message.content,
);
for (const [path, content] of Object.entries(files)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
console.log(summary);
