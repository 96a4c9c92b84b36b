// Measures start-up, and the calls that should not have to read all the data.
import { randomUUID } from "node:crypto";
import { openMesh } from "heddle";
import { PARAPHRASES, range } from "./corpus.mjs";
import { flat, heddle, linear, medianMs, under, withHost } from "./figures.mjs";
import { ship } from "./store.mjs";

const ORDER = "default/orders/777";

export async function start(store) {
  await withHost(store, () => {}); // Rebuilds the read models now if they are from another version.
  const oneOff = (...words) => medianMs(range(3), () => heddle(store, ...words));
  const ready = await medianMs(range(3), async () => {
    const mesh = await openMesh({ data: store.data, jobs: [ship] });
    await (await mesh.jobs.enqueue(ship, { order: 0 })).result();
    await mesh.jobs.list({ limit: 1 });
    await mesh.close();
  });
  return [
    ["open, run a job, answer a query and close, ms", ready, under(2_000)],
    ["heddle search, ms", await oneOff("search", PARAPHRASES[0]), under(3_000)],
    ["heddle node get, ms", await oneOff("node", "get", ORDER), flat],
    ["heddle history, ms", await oneOff("history", ORDER), flat],
    ["heddle jobs list --status failed, ms", await oneOff("jobs", "list", "--status", "failed"), flat],
  ];
}

function callsOf(mesh, { node, file }, job) {
  const [, , binding, sha256] = node.split("/");
  const newOrder = async () => {
    const path = `default/scratch/${randomUUID()}`;
    await mesh.nodes.create({ path, nodeType: "Order", content: { status: "new", amount: 1, note: "" } });
    return mesh.node(path);
  };
  const pages = {
    "a node": () => mesh.node(ORDER).get(),
    "a page of jobs": () => mesh.jobs.list(),
    "the last page of jobs": () => mesh.jobs.list({ after: "default/_Job/y" }),
    "a page of failed jobs": () => mesh.jobs.list({ statuses: ["failed"] }),
    "a page of documents": () => mesh.documents.list(),
    "the last page of documents": () => mesh.documents.list({ after: `default/_Ingest/${binding}/fff` }),
    "a page of history": () => mesh.audit.changes(node),
  };
  const others = {
    "a job": () => mesh.jobs.at(job).get(),
    "a document by its node": () => mesh.documents.get(node, { text: true }),
    "a document by its hash": () => mesh.documents.get(sha256),
    "a document by its file": () => mesh.documents.get(file),
    "a document's part": () => mesh.documents.part(node, 0),
    "a document's labels": () => mesh.labels.get(file),
    "a document's annotations": () => mesh.labels.annotations(file),
    "a person's documents": () => mesh.documents.list({ person: "bibawski" }),
    "a search in one document": () => mesh.documents.searchParts(PARAPHRASES[0], { namespace: node }),
    "a search of logs": () => mesh.documents.searchLogs("failed"),
    "a page of labels to review": () => mesh.labels.review(),
    "a page of children": () => mesh.query("namespace:default/orders"),
    "a page of one type": () => mesh.query("nodeType:Order status:shipped"),
    "a past state": () => mesh.audit.stateAt(ORDER, { revision: 1 }),
    "a chain of causes": () => mesh.audit.why(node),
    "a page of an actor's events": () => mesh.audit.byActor("owner"),
    queues: () => mesh.queues.list(),
    instances: () => mesh.queues.instances(),
    inbox: () => mesh.inbox.list(),
    tokens: () => mesh.tokens.list({ limit: 1 }),
    partitions: () => mesh.access.partitions(),
    taxonomy: () => mesh.taxonomy.get(),
    heads: () => mesh.labels.heads(),
    bindings: () => mesh.storage.list(),
    "create and delete a node": async () => (await newOrder()).delete(),
    "create, move and delete a node": async () => {
      const target = `default/scratch/${randomUUID()}`;
      await (await newOrder()).moveTo(target);
      await mesh.node(target).delete();
    },
    "run a job": async () => (await mesh.jobs.enqueue(ship, { order: 0 })).result(),
  };
  const scans = {
    "a binding's counts": () => mesh.storage.counts(binding),
    "a page of documents of one year": () => mesh.documents.list({ since: "2023", until: "2023" }),
    "a page of documents in one folder": () => mesh.documents.list({ path: "batch-7/" }),
    "jobs of a type that has none": () => mesh.jobs.list({ jobType: "none" }),
    "a query by content": () => mesh.query("nodeType:Order amount:777"),
  };
  return [
    [pages, under(20), 15],
    [others, flat, 5],
    [scans, linear, 1],
  ];
}

export const calls = (store) =>
  withHost(store, async (_, connect) => {
    const mesh = await connect("owner");
    const [job] = (await mesh.jobs.list({ limit: 1 })).items;
    const figures = [];
    for (const [named, target, runs] of callsOf(mesh, store.documents[0], job.path)) {
      for (const [name, call] of Object.entries(named)) {
        if (runs > 1) await call();
        figures.push([`${name}, ms`, await medianMs(range(runs), call), target]);
      }
    }
    await mesh.close();
    return figures;
  });
