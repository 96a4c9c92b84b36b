import { once } from "node:events";
import { createServer, get } from "node:http";
import Provider from "oidc-provider";
import { defineLogonAction } from "../../adapters/sdk/index.ts";
import { inLogFile } from "../support/installation.ts";
import { afterwards, range, until } from "../support/scratch.ts";
import { collect, cookiesOf, List, type Served, served } from "./support.ts";

const logons: string[] = [];
const noteLogon = defineLogonAction("note", { mode: "always", run: ({ user }) => void logons.push(user) });

const statusOf = async (answer: Promise<Response>) => (await answer).status;

describe("a host", () => {
  let host: Served;
  beforeAll(async () => {
    host = await served({ mesh: { logonActions: [noteLogon] } });
    await host.mesh.access.createUser("ana");
  });

  test("prints a first link, which signs in one browser and runs the logon actions", async () => {
    const answers = await Promise.all(range(3).map(() => host.send(`GET ${host.server.firstLink}`)));
    expect(answers.map(({ status }) => status).sort()).toEqual([303, 401, 401]);
    const [winner] = answers.filter(({ status }) => status === 303);
    expect(winner.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Strict/);
    const me = await host.send("GET /api/me", { headers: { cookie: cookiesOf(winner)[0] } });
    expect(await me.json()).toMatchObject({ id: "owner", isGlobalAdmin: true });
    await host.send(`GET ${await host.mesh.loginLink("ana")}`);
    await until(() => logons.includes("ana"));
  });

  test("accepts a session only from its own pages, and not after sign-out", async () => {
    const [cookie] = cookiesOf(await host.send(`GET ${await host.mesh.loginLink("ana")}`));
    const post = (headers: object) =>
      statusOf(host.send("POST /api/logon", { body: {}, headers: { cookie, ...headers } }));
    expect(await post({ origin: host.url, "sec-fetch-site": "same-origin" })).toBe(200);
    expect(await post({ origin: "http://127.0.0.1:1" })).toBe(403);
    expect(await post({ origin: "null" })).toBe(403);
    expect(await post({})).toBe(403);
    expect(await post({ origin: host.url, "content-type": "text/plain" })).toBe(415);
    expect(await statusOf(host.send("GET /api/me", { headers: { cookie, "sec-fetch-site": "same-site" } }))).toBe(403);
    expect(await statusOf(host.send("GET /api/me", { token: cookie.split("=")[1] }))).toBe(401);
    await host.send("POST /auth/sign-out", { body: {}, headers: { cookie, origin: host.url } });
    expect(await post({ origin: host.url })).toBe(401);
  });

  test("listens on loopback, and refuses a request for another host name", async () => {
    expect(host.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const [response] = await once(get(`${host.url}/health`, { headers: { host: "rebound.example" } }), "response");
    expect(response.resume().statusCode).toBe(403);
  });

  test("stores no token's secret, creates no token for another user, and lets no token outlive the one that created it", async () => {
    const parent = await host.mesh.tokens.create({ days: 1 });
    const make = (body: object) =>
      host.send("POST /api/tokens", { token: parent.token, body, headers: { "idempotency-key": "k" } });
    expect(await statusOf(make({ user: "ana" }))).toBe(400);
    const child = await (await make({ days: 100 })).json();
    expect(child).toMatchObject({ user: "owner", expiresAt: parent.expiresAt });
    const stored = JSON.stringify(inLogFile(host.heddle.store.data, "select data from records"));
    expect(stored).toContain("secretHash");
    for (const { token } of [parent, child]) expect(stored).not.toContain(token.slice(-43));

    const ana = await host.connect(await host.tokenOf("ana"));
    expect((await ana.tokens.list()).items.map(({ user }) => user)).toEqual(["ana"]);
    await expect(ana.tokens.revoke(parent.id)).rejects.toMatchObject({ code: "NodeNotFound" });
  });

  test("lets a token work only where its user has the Api permission, both by path and by query", async () => {
    const { mesh } = host;
    await mesh.node(List, "default/closed/list").create({});
    await mesh.access.defineRole("default", "InPerson", ["Read"]);
    await mesh.access.grant("default/closed", "ana", "InPerson");
    const remote = await host.connect(await host.tokenOf("ana"));
    const [cookie] = cookiesOf(await host.send(`GET ${await mesh.loginLink("ana")}`));
    const found = await host.send("GET /api/query?query=namespace:default/closed+nodeType:List", {
      headers: { cookie },
    });
    expect((await found.json()).items).toHaveLength(1);
    await expect(remote.node("default/closed/list").get()).rejects.toMatchObject({ code: "AccessDenied" });
    expect((await remote.query("namespace:default/closed")).items).toEqual([]);
    await mesh.access.grant("default/closed", "ana", "Viewer");
    expect(await remote.node("default/closed/list").get()).not.toBeNull();
  });

  test.each(["revoked", "expired", "disabled"])("ends the subscriptions of a token that is %s", async (how) => {
    await host.mesh.access.createUser(how);
    const { id, token } = await host.mesh.as(how).tokens.create({ days: how === "expired" ? 2 / 86_400 : 1 });
    const seen = collect((await host.connect(token)).node(`${how}/node`).changes$);
    await until(() => seen.values.length === 1);
    if (how === "revoked") await host.mesh.tokens.revoke(id);
    if (how === "disabled") await host.mesh.access.setDisabled(how, true);
    // A disabled user loses their rights at the same moment, and either refusal may come first.
    expect((await until(() => seen.error)).code).toMatch(
      how === "disabled" ? /Unauthenticated|AccessDenied/ : /Unauthenticated/,
    );
  });

  test("rate-limits the guessing of tokens, and keeps accepting tokens that were already in use", async () => {
    const [known, unused] = [await host.tokenOf(), await host.tokenOf()];
    const me = (token: string) => statusOf(host.send("GET /api/me", { token }));
    await me(known);
    const guesses = await Promise.all(range(40).map((n) => me(`${known.slice(0, -3)}${100 + n}`)));
    expect(guesses.filter((status) => status === 429).length).toBeGreaterThanOrEqual(20);
    expect([await me(unused), await me(known)]).toEqual([429, 200]);
  });
});

describe("with an identity provider", () => {
  const people = {
    ana: { email: "Ana@example.org", email_verified: true, name: "Ana" },
    twin: { email: "ana@example.org", email_verified: true, name: "Ana" },
    sly: { email: "boss@example.org", email_verified: false, name: "owner", groups: ["Admin"] },
  };
  let host: Served;

  beforeAll(async () => {
    // Silences the provider's warnings that its setup is not for production.
    const { warn, info } = console;
    Object.assign(console, { warn() {}, info() {} });
    afterwards(() => Object.assign(console, { warn, info }));
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    afterwards(() => server.close().closeAllConnections());
    const issuer = `http://127.0.0.1:${(server.address() as any).port}`;
    host = await served({ database: "unused", oidc: { issuer, clientId: "heddle", clientSecret: "s3cret" } });
    const provider = new Provider(issuer, {
      clients: [{ client_id: "heddle", client_secret: "s3cret", redirect_uris: [`${host.url}/auth/oidc/callback`] }],
      claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
      cookies: { keys: ["specs"] },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
    });
    server.on("request", provider.callback());
  });

  /** Acts as a browser that fills in the provider's forms, and stops before it visits Heddle's callback. */
  async function authorize(login: string) {
    const jar = new Map<string, string>();
    async function visit(url: string, form?: object) {
      const headers = { cookie: [...jar.values()].join("; ") };
      const body = form && new URLSearchParams({ ...form });
      const response = await fetch(url, { redirect: "manual", headers, method: form ? "POST" : "GET", body });
      for (const cookie of cookiesOf(response)) jar.set(cookie.split("=")[0], cookie);
      return response;
    }
    let url = `${host.url}/auth/oidc`;
    while (!url.includes("/callback?")) {
      const page = await visit(url);
      const prompt = /name="prompt" value="(\w+)"/.exec(await page.text())?.[1];
      const next = prompt ? await visit(url, { prompt, login, password: "any" }) : page;
      url = new URL(next.headers.get("location") as string, url).href;
    }
    return { url, visit };
  }

  async function signIn(login: string) {
    const { url, visit } = await authorize(login);
    await visit(url);
    return (await visit(`${host.url}/api/me`)).json();
  }

  test("a first sign-in creates a user, and never takes over an existing one", async () => {
    expect(await (await host.send("GET /api/me")).json()).toMatchObject({ signIn: "/auth/oidc" });
    expect(await signIn("ana")).toEqual({ id: "ana@example.org", name: "Ana", isGlobalAdmin: false });
    expect((await signIn("ana")).id).toBe("ana@example.org");
    expect((await signIn("twin")).id).toMatch(/^ana-[0-9a-f]{8}$/);
    expect(await signIn("sly")).toMatchObject({ id: expect.stringMatching(/^owner-/), isGlobalAdmin: false });
  });

  test("a sign-in cannot be finished in another browser", async () => {
    const [mine, theirs] = [await authorize("ana"), await authorize("sly")];
    expect(await statusOf(mine.visit(theirs.url))).toBe(401);
    expect(await statusOf(fetch(theirs.url))).toBe(401);
  });
});
