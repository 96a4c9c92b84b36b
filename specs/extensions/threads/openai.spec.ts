import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { openAiResponder } from "../../../adapters/sdk/index.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { afterwards, scratchFolder } from "../../support/scratch.ts";

const KEY = "sk-for-this-spec";
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (content) => event({ model: "tiny-2027", choices: [{ delta: { content }, finish_reason: null }] });
const usage = event({ model: "tiny-2027", choices: [], usage: { prompt_tokens: 7, completion_tokens: 2 } });
const whole = (response) => {
  const bytes = Buffer.from(`: ping\n\n${delta("Grü")}${delta("ezi")}${usage}data: [DONE]\n\n`);
  const insideUmlaut = bytes.indexOf("ü") + 1;
  response.write(bytes.subarray(0, insideUmlaut), () => response.end(bytes.subarray(insideUmlaut)));
};

/** A thread whose responder talks to a server that gives these answers in turn. */
async function converse(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, body: await json(request) });
    answers.shift()(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => server.close().closeAllConnections());
  const responder = openAiResponder({
    baseUrl: `http://127.0.0.1:${server.address().port}/v1/`,
    model: "tiny",
    region: "eu",
    apiKey: `file:${join(scratchFolder({ key: `${KEY}\n` }), "key")}`,
    instructions: "Be brief.",
    retries: { firstDelayMs: 1 },
  });
  const heddle = await install({ database: "unused" });
  const { threads } = await heddle.open({ responders: { default: responder } });
  const { messages } = await threads.atRest(await threads.start("default/topic", "Hello"));
  const leaks = inLogFile(heddle.store.data, `select 1 from records where data like '%${KEY}%'`);
  return { requests, messages, leaks };
}

test("a streamed answer becomes the response, with the model really used and its token counts", async () => {
  const { requests, messages, leaks } = await converse(whole);
  const sent = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Hello" },
  ];
  expect(requests).toMatchObject([
    { url: "/v1/chat/completions", authorization: `Bearer ${KEY}`, body: { model: "tiny", messages: sent } },
  ]);
  expect(messages[1]).toMatchObject({ text: "Grüezi", model: "tiny-2027", inputTokens: 7, outputTokens: 2 });
  expect(leaks).toEqual([]);
});

test("a rate limit or an interrupted answer is retried, and leaves no partial text", async () => {
  const limited = (response) => response.writeHead(429).end();
  const { messages } = await converse(limited, (response) => response.end(delta("Gr")), whole);
  expect(messages.map(({ text }) => text)).toEqual(["Hello", "Grüezi"]);
});

test("a refused key fails the round at once, and is not stored even if the server repeats it", async () => {
  const { messages, leaks } = await converse((response) => response.writeHead(401).end(`Bad key ${KEY}`));
  expect(messages[2]).toMatchObject({ role: "error", text: expect.stringMatching(/401: Bad key \[secret\]/) });
  expect(leaks).toEqual([]);
});

test("a literal API key is refused, and the error does not repeat it", () => {
  const open = () => openAiResponder({ baseUrl: "http://localhost/v1", model: "tiny", apiKey: KEY });
  expect(open).toThrow(/env:NAME or file:PATH/);
  expect(open).not.toThrow(KEY);
});
