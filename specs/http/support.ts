import { createLog } from "../../adapters/http/log.ts";
import { connectMesh, defineJob, defineNodeType, FinalError, z } from "../../adapters/sdk/index.ts";
import { install } from "../support/installation.ts";
import { afterwards } from "../support/scratch.ts";

export const List = defineNodeType(
  "List",
  z.object({ items: z.array(z.number()).default([]), note: z.string().optional() }),
);

export const double = defineJob("double")
  .input(z.number())
  .run((job, number) => job.step("double", () => number * 2));

export const awaitGo = defineJob("await-go").run((job) => job.waitForAny("go", [{ signal: "go" }]));

export const refuse = defineJob("refuse").run(() => {
  throw new FinalError("no");
});

/** A host that serves on a free port. `restart` starts a new one with the same data and port. */
export async function served({ database = "PGlite", log: store = "SQLite", mesh: options = {}, ...serving }: any = {}) {
  const heddle = await install({ database, log: store });
  const lines: string[] = [];
  const log = createLog({ write: (line) => lines.push(line) }, "debug");

  async function start(port: number) {
    const mesh = await heddle.open({ jobs: [double, awaitGo, refuse], ...options });
    return { mesh, server: await mesh.serve({ port, log, ...serving }) };
  }

  const first = await start(0);
  const { url } = first.server;
  const host = {
    heddle,
    url,
    lines,
    ...first,
    async restart(meanwhile = async () => {}) {
      await host.mesh.close();
      await meanwhile();
      Object.assign(host, await start(Number(new URL(url).port)));
    },
    tokenOf: async (user = "owner", wanted = {}) => (await host.mesh.as(user).tokens.create(wanted)).token,
    async connect(token?: string, more = {}) {
      const remote = await connectMesh({ url, token: token ?? (await host.tokenOf()), ...more });
      afterwards(remote.close);
      return remote;
    },
    /** `route` has the form "POST /api/jobs". */
    send(route: string, { token, body, headers }: any = {}) {
      const [method, path] = route.split(" ");
      return fetch(new URL(path, url), {
        method,
        redirect: "manual",
        body: body && JSON.stringify(body),
        headers: {
          ...(token && { authorization: `Bearer ${token}` }),
          ...(body && { "content-type": "application/json" }),
          ...headers,
        },
      });
    },
  };
  return host;
}

export type Served = Awaited<ReturnType<typeof served>>;

export const cookiesOf = (response: Response) => response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);

export function collect(values$: any) {
  const seen = { values: [] as any[], error: undefined as any };
  const subscription = values$.subscribe({
    next: (value) => seen.values.push(value),
    error: (error) => Object.assign(seen, { error }),
  });
  afterwards(() => subscription.unsubscribe());
  return seen;
}
