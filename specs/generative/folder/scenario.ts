import { join } from "node:path";
import { en, Faker } from "@faker-js/faker";
import { outcomeOf } from "../../documents/support/erasure.ts";
import type { startHost } from "../../documents/support/quick-host.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { CONTENTS, type Content } from "./contents.ts";
import { Disk } from "./disk.ts";
import { ContainerModel, mayRead, type Occurrence, Partition } from "./model.ts";

const FILES = ["a.txt", "b.eml", "hr/a.txt", "hr/c d.eml", "hr/old/é.txt", "hr-2/a.txt"];
const FOLDERS = ["hr", "hr/old", "hr-2"];

/**
 * Keeper can read and delete everything. Ana is a viewer who gets denials. Ben has no role, and gets grants and
 * denials.
 */
const ROLES = { keeper: "Admin", ana: "Viewer", ben: undefined };

type Container = {
  label: string;
  partition: string;
  model: Partition;
  containerModel: ContainerModel;
  disk: Disk;
  name: string;
};

const collectionOf = ({ partition, name }: Container) => `${partition}/_Ingest/${name}`;
const sorted = (values: Iterable<string>) => [...new Set(values)].sort();
const labelOf = (sha256: string) => CONTENTS.find((content) => content.sha256 === sha256)?.label;

/** A random history of three containers, two of which share a partition. It is applied to both Heddle and the model. */
export class Scenario {
  readonly actions: string[] = [];
  readonly #random = new Faker({ locale: en });
  readonly #containers: Container[];
  readonly #host: Awaited<ReturnType<typeof startHost>>;
  readonly #seed: number;

  constructor(host: Awaited<ReturnType<typeof startHost>>, seed: number) {
    this.#host = host;
    this.#seed = seed;
    this.#random.seed(seed);
    const [folder, shared] = [scratchFolder(), new Partition()];
    this.#containers = ["first", "second", "foreign"].map((label) => {
      const [partition, model] = label === "foreign" ? [`q${seed}`, new Partition()] : [`p${seed}`, shared];
      const containerModel = new ContainerModel();
      model.containerModels.push(containerModel);
      return { label, partition, model, containerModel, disk: new Disk(join(folder, label)), name: "" };
    });
  }

  async play(rounds: number): Promise<void> {
    const { access } = this.#mesh;
    for (const user of Object.keys(ROLES)) await access.createUser(this.#idOf(user));
    for (const partition of sorted(this.#containers.map((one) => one.partition))) {
      await access.createPartition(partition);
      for (const [user, role] of Object.entries(ROLES)) if (role) await access.grant(partition, this.#idOf(user), role);
    }
    for (let round = 0; round < rounds; round++) {
      const container = this.#containers[this.#pick([0, 0, 0, 0, 0, 1, 1, 2])];
      for (let left = this.#pick([1, 2, 3]) + (container.name ? 0 : 2); left > 0; left--) this.#changeDisk(container);
      await this.#run(container);
      if (this.#chance(0.5)) await this.#changeRight(container);
      if (this.#chance(0.3)) await this.#erase(container);
      if (this.#chance(0.05)) await this.#detach(container);
      if (this.#chance(0.1)) await this.#do("restart", () => this.#host.restart());
      for (const user of Object.keys(ROLES)) await this.#checkList(user);
      await this.#checkSearch(this.#pick(Object.keys(ROLES)));
      await this.#checkOriginal(this.#pick(Object.keys(ROLES)));
    }
    await this.#checkErased();
  }

  get #mesh() {
    return this.#host.mesh;
  }

  #idOf = (user: string) => `${user}${this.#seed}`;
  #as = (user: string) => this.#mesh.as(this.#idOf(user));
  #chance = (probability: number) => this.#random.datatype.boolean(probability);
  #pick = <Item>(items: readonly Item[]): Item => items[this.#random.number.int(Math.max(items.length - 1, 0))];

  #do<Result>(what: string, act: () => Result): Result {
    this.actions.push(what);
    return act();
  }

  #changeDisk({ label, disk }: Container): void {
    const [file, to, content] = [
      this.#pick(disk.files),
      this.#pick(FILES.filter((one) => disk.reaches(one))),
      this.#pick(CONTENTS),
    ];
    const kind = file
      ? this.#pick("write write write edit edit move move delete delete spoil mount rename".split(" "))
      : "write";
    const [how, folder] = [this.#pick(["too large", "a dangling link"] as const), file?.split("/")[0]];
    const write = (path: string) =>
      this.#do(`${label}: write ${content.label} to ${path}`, () => disk.write(path, content));
    if (kind === "write") write(to);
    else if (kind === "edit") write(file);
    else if (kind === "move") this.#do(`${label}: move ${file} to ${to}`, () => disk.move(file, to));
    else if (kind === "delete") this.#do(`${label}: delete ${file}`, () => disk.remove(file));
    else if (kind === "spoil") this.#do(`${label}: make ${file} ${how}`, () => disk.spoil(file, how));
    else if (kind === "rename") this.#do(`${label}: rename the folder`, () => disk.rename());
    else if (disk.away) this.#do(`${label}: mount ${disk.away}`, () => disk.mount());
    else if (folder !== file) this.#do(`${label}: unmount ${folder}`, () => disk.unmount(folder));
  }

  async #run(container: Container): Promise<void> {
    const { label, partition, disk, containerModel } = container;
    const { name } = await this.#mesh.storage.attachFolder(disk.path, { partition });
    container.name ||= name;
    if (this.#chance(0.15)) {
      const documents = this.#pick([1, 2, 4]);
      this.actions.push(`${label}: restart after ${documents} reports of progress`);
      let reports = 0;
      await new Promise((interrupt) => {
        const onProgress = () => ++reports === documents && interrupt(undefined);
        this.#mesh.storage.ingest(name, { root: "", onProgress }).then(interrupt, interrupt);
      });
      await this.#host.restart();
    }
    const { problems } = await this.#do(`${label}: run`, () => this.#mesh.storage.ingest(name, { root: "" }));
    containerModel.run(disk.readable, disk.away);
    const subfolder = this.#pick(FOLDERS.filter((folder) => disk.files.some((file) => file.startsWith(`${folder}/`))));
    if (subfolder && this.#chance(0.3)) {
      await this.#do(`${label}: ingest ${subfolder} by itself`, () =>
        this.#mesh.ingest(join(disk.path, subfolder), { partition }),
      );
    }
    const away = containerModel.present.some(({ file }) => !disk.reaches(file)) ? [disk.away] : [];
    const unreadable = [...away, ...disk.files.filter((file) => !disk.readable.has(file))];
    expect(sorted(problems.map(({ path }) => path))).toEqual(sorted(unreadable));
  }

  async #detach({ label, name, containerModel }: Container): Promise<void> {
    await this.#do(`${label}: detach`, () => this.#mesh.storage.detach(name));
    containerModel.run(new Map());
  }

  async #changeRight(container: Container): Promise<void> {
    const { label, containerModel } = container;
    const [user, occurrence] = [this.#pick(["ana", "ben"]), this.#pick(this.#occurrencesIn(container))];
    const set = (verb: string, scope: string, what = scope) =>
      this.#do(`${label}: ${verb} ${user} at ${what}`, () =>
        this.#mesh.access[verb](`${collectionOf(container)}/${scope}`, this.#idOf(user), "Viewer"),
      );
    if (user === "ana" && occurrence && this.#chance(0.3)) {
      await set("deny", occurrence.content.sha256, `the node of ${occurrence.content.label}`);
      containerModel.deniedNodes.ana = new Set([...(containerModel.deniedNodes.ana ?? []), occurrence.content]);
      return;
    }
    containerModel.rules[user] ??= new Map();
    const rules = containerModel.rules[user];
    const place = this.#pick([occurrence?.place ?? "a.txt", this.#pick(FOLDERS), this.#pick(FILES)]);
    const verb = rules.has(place) ? "revoke" : user === "ben" && this.#chance(0.7) ? "grant" : "deny";
    await set(verb, place);
    if (verb === "revoke") rules.delete(place);
    else rules.set(place, verb === "grant");
  }

  async #erase(container: Container): Promise<void> {
    const { label, model, containerModel } = container;
    const [fileVersion, occurrence] = [
      this.#pick(containerModel.fileVersions),
      this.#pick(this.#occurrencesIn(container)),
    ];
    if (!fileVersion) return;
    const isByNode = occurrence && this.#chance(0.4);
    const isUnique = this.#containers.every(
      (one) => one === container || one.containerModel.fileVersions.every(({ file }) => file !== fileVersion.file),
    );
    const named = isByNode ? [occurrence.content] : containerModel.versionsOf(fileVersion.file);
    const name = isByNode ? occurrence.content.sha256 : fileVersion.file;
    const request = this.#do(`${label}: erase ${isByNode ? `the node of ${occurrence.content.label}` : name}`, () =>
      this.#as("keeper").documents.requestErasure(isByNode || !isUnique ? `${collectionOf(container)}/${name}` : name, {
        approvers: ["owner"],
      }),
    );
    if (named.every((content) => model.erased.has(content)))
      return expect(request).rejects.toMatchObject({ code: "Conflict" });
    const { path, hash } = await request;
    await this.#mesh.approvals.sign(path, hash);
    if (this.#chance(0.2)) await this.#do("restart", () => this.#host.restart());
    const ended = await outcomeOf(this.#mesh, path);
    expect([ended.status, ended.reason]).toEqual(["completed", undefined]);
    model.erase(named);
  }

  #occurrencesIn({ model, containerModel }: Container): Occurrence[] {
    return model.occurrences.filter((one) => one.containerModel === containerModel);
  }

  /** What a user should see: each document, with the occurrences of it that they may read. */
  #shownTo(user: string) {
    return this.#containers.flatMap((container) => {
      const seen = this.#occurrencesIn(container).filter((one) =>
        mayRead(user, ROLES[user] !== undefined, one, container.model.erased),
      );
      const at = (content: Content) => seen.filter((one) => one.content === content);
      return CONTENTS.filter((content) => at(content).length > 0).map((content) => ({
        container,
        content,
        node: `${collectionOf(container)}/${content.sha256}`,
        paths: sorted(at(content).flatMap(({ above, place }) => (above.length === 0 ? [place] : []))),
        children: sorted(seen.filter(({ above }) => at(content).includes(above.at(-1))).map(({ name }) => name)),
      }));
    });
  }

  #describe(node: string): string {
    const container = this.#containers.find((one) => node.startsWith(`${collectionOf(one)}/`));
    return `${container?.label ?? node}: ${labelOf(node.slice(-64))}`;
  }

  async #checkList(user: string): Promise<void> {
    const { items } = await this.#as(user).documents.list({ text: true, limit: 100 });
    const found = items.map(({ node, status, text, paths, children }) => [
      this.#describe(node),
      { status, word: /about the (\w+)/.exec(text)?.[1], paths, children: sorted(children.map(({ name }) => name)) },
    ]);
    const expected = this.#shownTo(user).map(({ node, content: { word }, paths, children }) => [
      this.#describe(node),
      { status: "indexed", word, paths, children },
    ]);
    expect({ user, lists: Object.fromEntries(found) }).toEqual({ user, lists: Object.fromEntries(expected) });
  }

  /** A search by meaning returns everything that the user can read. */
  async #checkSearch(user: string): Promise<void> {
    const hits = await this.#as(user).documents.search("a note about an animal", { limit: 100 });
    const words = hits.flatMap(({ snippet }) => /about the (\w+)/.exec(snippet)?.[1] ?? []);
    const expected = this.#shownTo(user).flatMap(({ content }) => content.word ?? []);
    expect({ user, finds: sorted(words) }).toEqual({ user, finds: sorted(expected) });
  }

  async #checkOriginal(user: string): Promise<void> {
    const shown = this.#shownTo(user);
    const one = this.#pick(shown);
    if (!one) return;
    const { container, content, node } = one;
    const isWhole = (holder: Content): boolean =>
      Object.entries(holder.inside).every(
        ([name, inner]) =>
          shown.some(
            (other) => other.container === container && other.content === holder && other.children.includes(name),
          ) && isWhole(inner),
      );
    const isOnDisk = this.#occurrencesIn(container).some(
      (occurrence) => occurrence.content === content && container.disk.reaches(occurrence.fileVersion.file),
    );
    const served = await this.#as(user)
      .documents.original(node)
      .then(
        ({ bytes }) => content.bytes.equals(bytes),
        () => false,
      );
    const asked = { user, original: this.#describe(node) };
    if (isOnDisk || !isWhole(content)) expect({ ...asked, served }).toEqual({ ...asked, served: isWhole(content) });
  }

  /** Lists omit documents that have left their container, but a user who may erase them can still read their text. */
  async #checkErased(): Promise<void> {
    for (const container of this.#containers.filter(({ name }) => name !== "")) {
      const { items } = await this.#as("keeper").query(`namespace:${collectionOf(container)} nodeType:Document`, {
        limit: 100,
      });
      const found = items.map(({ path, content }) => [this.#describe(path), content.status === "erased"]);
      const expected = items.map(({ path, id }) => [
        this.#describe(path),
        [...container.model.erased].some(({ sha256 }) => sha256 === id),
      ]);
      expect({ isErased: Object.fromEntries(found) }).toEqual({ isErased: Object.fromEntries(expected) });
    }
  }
}
