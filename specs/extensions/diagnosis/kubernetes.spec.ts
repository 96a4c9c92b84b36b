// On a real kube-apiserver and a real Traefik, from infra/with-kubernetes.sh. No kubelet runs, so the specs write pods' status.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createTlsServer } from "node:https";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { Agent, fetch } from "undici";
import { instruments } from "../../../adapters/extensions/diagnosis/instruments.ts";
import { createLog } from "../../../adapters/http/log.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { install } from "../../support/installation.ts";
import { afterwards, range, scratchFolder, until, writeFiles } from "../../support/scratch.ts";
import { secretFile, titlesOf, watching } from "./support.ts";

const {
  HEDDLE_TEST_KUBERNETES_URL: url,
  HEDDLE_TEST_KUBERNETES_TOKEN: adminToken,
  HEDDLE_TEST_KUBERNETES_CA: ca,
} = process.env;
const PODS = "/api/v1/namespaces/heddle/pods";
const API = "/apis/apps/v1/namespaces/heddle/deployments/heddle-api";

(url ? describe : describe.skip)("in Kubernetes", () => {
  const warnings: string[] = [];
  let dispatcher;
  let kubernetes;

  async function call(method: string, path: string, body?: unknown, type = "application/json"): Promise<any> {
    const headers = { authorization: `Bearer ${adminToken}`, "content-type": type };
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const response = await fetch(url + path, { method, headers, body: text, dispatcher });
    warnings.push(...[response.headers.get("warning") ?? []].flat());
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  beforeAll(async () => {
    dispatcher = new Agent({ connect: { ca: readFileSync(ca) } });
    afterwards(() => dispatcher.close());
    const overlay = scratchFolder();
    const base = relative(overlay, packageFile("infra/kubernetes"));
    const kustomization = { namespace: "heddle", resources: [base], components: [join(base, "diagnosis")] };
    writeFiles(overlay, { "kustomization.yaml": JSON.stringify(kustomization) });
    for (const manifest of execFileSync("kustomize", ["build", overlay], { encoding: "utf8" }).split("---\n")) {
      const [version, kind] = ["apiVersion", "kind"].map((field) => manifest.match(`(?<=^|\n)${field}: (.*)`)[1]);
      const place = `/${version === "v1" ? "api" : "apis"}/${version}${kind === "Namespace" ? "" : "/namespaces/heddle"}`;
      await call("POST", `${place}/${kind.toLowerCase()}s?fieldValidation=Strict`, manifest, "application/yaml");
    }
    const accounts = "/api/v1/namespaces/heddle/serviceaccounts";
    await call("POST", accounts, { metadata: { name: "default" } });
    const { status } = await call("POST", `${accounts}/heddle-diagnosis/token`, { spec: {} });
    kubernetes = { url, ca: `file:${ca}`, token: secretFile(status.token), namespace: "heddle" };
  });

  /** Does what the Deployment's controllers and a kubelet would do. */
  async function addPod(name: string, owner: string, status?: object) {
    const { metadata, spec } = (await call("GET", API)).spec.template;
    const labels = { ...metadata.labels, "pod-template-hash": "5f7d8", case: name.split("-")[0] };
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `${owner}-5f7d8`, uid: "1" }];
    await call("POST", PODS, { metadata: { name, labels, ownerReferences }, spec });
    if (status) await call("PATCH", `${PODS}/${name}/status`, { status }, "application/merge-patch+json");
  }

  const container = (state: object, more = {}) => ({
    phase: "Running",
    containerStatuses: [
      { name: "heddle", image: "heddle", imageID: "", ready: false, restartCount: 0, state, ...more },
    ],
  });
  const lacking = (type: string, minutes: number) => ({
    conditions: [{ type, status: "False", lastTransitionTime: new Date(Date.now() - minutes * 60_000) }],
  });
  const killed = (minutes: number) => ({
    ready: true,
    restartCount: 1,
    lastState: {
      terminated: { reason: "OOMKilled", exitCode: 137, finishedAt: new Date(Date.now() - minutes * 60_000) },
    },
  });
  const crashing = container({ waiting: { reason: "CrashLoopBackOff" } });

  test("the API server accepts the manifests without a warning, and their pods meet the restricted policy", async () => {
    await addPod("admitted", "heddle-api");
    expect(warnings).toEqual([]);
    const { spec } = (await call("GET", API.replace("heddle-api", "heddle-worker"))).spec.template;
    expect(spec.serviceAccountName).toBe("heddle-diagnosis");
    expect(spec.volumes.at(-1).secret.defaultMode).toBe(0o440);
  });

  test("each workload problem on any page of pods makes one finding, and a starting pod makes none", async () => {
    await Promise.all(range(100).map((n) => addPod(`many-a${n}`, "well")));
    for (const [name, owner, status] of [
      ["many-b1", "crasher", crashing],
      ["many-b2", "crasher", { ...crashing, ...lacking("Ready", 60) }],
      ["many-c1", "puller", container({ waiting: { reason: "ErrImagePull" } })],
      ["many-c2", "puller", container({ waiting: { reason: "ImagePullBackOff" } })],
      ["many-d1", "glutton", container({ running: {} }, killed(1))],
      ["many-d2", "recovered", container({ running: {} }, killed(600))],
      ["many-e1", "huge", lacking("PodScheduled", 60)],
      ["many-e2", "starting", { ...container({ waiting: { reason: "ContainerCreating" } }), ...lacking("Ready", 1) }],
    ]) {
      await addPod(name, owner, status);
    }
    const { first, passAfter } = await watching({ kubernetes: { ...kubernetes, selector: "case=many" } });
    expect([first.sources.pods, ...titlesOf(first)]).toEqual([
      "Pods: 108.",
      "prod: crasher is in CrashLoopBackOff",
      "prod: glutton is in OOMKilled",
      "prod: huge is in Unschedulable",
      "prod: puller is in ImagePullBackOff",
    ]);
    expect((await passAfter(1)).filed).toEqual([]);
    expect(titlesOf(await passAfter(5))).toEqual(["prod: starting is in NotReady"]);
  });

  test("a remedy restarts a Deployment once, even if a crash repeats the request", async () => {
    await addPod("loop", "heddle-api", crashing);
    const remedies = { roll: { when: { source: "pods", contains: "CrashLoop" }, do: { restart: "heddle-api" } } };
    const { first, passAfter } = await watching({ kubernetes: { ...kubernetes, selector: "case=loop" }, remedies });
    expect(first).toMatchObject({ applied: ["roll"], filed: [] });
    expect((await call("GET", API)).metadata.generation).toBe(2);
    await instruments.restart(kubernetes, "heddle-api", first.at, new AbortController().signal);
    expect(titlesOf(await passAfter(10))).toEqual(["prod: heddle-api is in CrashLoopBackOff"]);
    expect((await call("GET", API)).metadata.generation).toBe(2);
  });

  test.each([
    [{ namespace: "default" }, "answered 403"],
    [{ ca: undefined }, "SELF_SIGNED_CERT_IN_CHAIN"],
    [{ selector: "case=none" }, "no such pods"],
  ])("wrong settings are not reported as a fault of the instance: %p", async (change, why) => {
    const { first } = await watching({ kubernetes: JSON.parse(JSON.stringify({ ...kubernetes, ...change })) });
    expect(first).toMatchObject({ sources: { pods: expect.stringMatching(`^Could not find out.*${why}`) }, filed: [] });
  });

  test("a host that is down behind its ingress is filed on the second pass", async () => {
    const host = await (await install({ database: "unused" })).open();
    const server = await host.serve({ port: 0, log: createLog(undefined, "silent") });
    const free = createServer().listen(0, "127.0.0.1");
    await once(free, "listening");
    const address = `127.0.0.1:${free.address().port}`;
    await once(free.close(), "close");
    const http = {
      routers: { heddle: { rule: "PathPrefix(`/`)", service: "heddle" } },
      services: { heddle: { loadBalancer: { servers: [{ url: server.url }] } } },
    };
    const folder = scratchFolder({ "routes.yaml": JSON.stringify({ http }) });
    const flags = [
      `--entrypoints.web.address=${address}`,
      "--providers.file.filename=routes.yaml",
      "--global.checknewversion=false",
    ];
    const traefik = spawn("traefik", flags, { cwd: folder, stdio: "ignore" });
    afterwards(() => traefik.kill("SIGKILL"));
    const live = `http://${address}/health/live`;
    await until(() =>
      fetch(live).then(
        ({ ok }) => ok,
        () => false,
      ),
    );

    const { first, passAfter } = await watching({ ingress: { url: live } });
    expect(first.sources).toEqual({ ingress: "It is well." });
    await server.close();
    expect((await passAfter(5)).filed).toEqual([]);
    expect(titlesOf(await passAfter(5))).toEqual(["prod: ingress answers with a server error"]);
  });

  test("a certificate that is about to expire, or is for another name, is a fault", async () => {
    const folder = scratchFolder();
    execFileSync("bash", [
      packageFile("infra/compose/make-certificates.sh"),
      folder,
      `${process.getuid()}`,
      "a=127.0.0.1",
    ]);
    const [key, cert] = ["key", "crt"].map((kind) => readFileSync(join(folder, `a/node.${kind}`)));
    const server = createTlsServer({ key, cert }, (_, response) => response.end()).listen(0, "127.0.0.1");
    await once(server, "listening");
    afterwards(() => server.close());
    const look = async (name: string, days: number) => {
      const endpoint = { url: `https://${name}:${server.address().port}`, ca: `file:${folder}/authority/ca.crt` };
      const { signal } = new AbortController();
      return (await instruments.ingress(endpoint, { sinceMs: 0, nowMs: Date.now() + days * 86_400_000, signal }))
        .extent;
    };
    expect([await look("127.0.0.1", 0), await look("127.0.0.1", 1_820), await look("localhost", 0)]).toEqual([
      "It is well.",
      "It has a certificate that ends within 7 days.",
      "It has a certificate for another name.",
    ]);
  });
});
