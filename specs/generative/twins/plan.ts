// Plans the data of two systems, the twins, which differ only in their secrets. Nothing here calls Heddle.

import { mailOf } from "../../documents/support/documents.ts";
import type { World } from "../../simulation/world.ts";
import { range } from "../../support/scratch.ts";

export const PARTITIONS = ["acme", "zeta"];
export const FOLDERS = ["hr", "hr/pay", "hr-x", "sales", "sales/été"];
export const WORDS = ["boiler", "flood", "invoice", "salary", "Quillfeather", "Okafor", "DOC-2027-0001"];

/** The first twin's secrets hold this word, and nothing else does. */
export const CANARY = "xylophone";

/**
 * Queries that match plain files only loosely. The first twin's secret letters have some of them as they are, and use
 * a plain word as a name, either of which would change how the query is read.
 */
export const NEAR_MISSES = ["Okafer", "Boilen", "Quillfether", "feather", "Okafoer flood", "flood", "Xylofone"];
const NEAR_WORDS = "\n\nThe okafer and the Floodgate came.\n\nKind regards,\nMr Tom Boiler and Ms Ann Quillfether";

/** One value for each twin. Where it is undefined, that twin has nothing at the path. */
export type Item<Value> = { path: string; twins: [Value, Value | undefined]; isSecret: boolean };

export const JOB_SOURCES = ["node", "query", "wait", "child", "document", "absence"] as const;
export const JOB_OUTLETS = ["result", "log", "failure", "child", "question", "approval", "orphan", "event"] as const;

const EMAIL = "ben.okafor@example.org";

export const collectionOf = (partition: string) => `${partition}/_Ingest/${partition}-files`;

const sentence = (world: World) =>
  `${range(5)
    .map(() => world.pick(WORDS))
    .join(" ")}.`;

function item<Value>(world: World, path: string, isSecret: boolean, make: (mark: string) => Value): Item<Value> {
  const first = make(isSecret ? CANARY : "plain");
  if (!isSecret) return { path, twins: [first, first], isSecret };
  return { path, twins: [first, world.chance(0.3) ? undefined : make("marimba")], isSecret };
}

function nodesOf(world: World, partition: string) {
  const paths = [...FOLDERS, ...FOLDERS.map((folder) => `${folder}/note`)];
  const secret = world.pick(paths);
  return paths.map((path) =>
    item(world, `${partition}/${path}`, path === secret || world.chance(0.15), (mark) => ({
      text: `${mark} ${sentence(world)}`,
      amount: world.between(1, 9),
    })),
  );
}

/** Secret files share words, names and bytes with plain ones, and plain ones refer to them. */
function filesOf(world: World, partition: string) {
  const place = (name: string) => `${collectionOf(partition)}/${world.pick(FOLDERS)}/${name}`;
  // Each mark has another length, so the twins' secrets differ in every field.
  const fields = (mark: string) =>
    `Invoice no. ${mark}-1\nInvoice date: 2027-0${mark.length}-15\nTotal due: ${mark.length}.00 EUR`;
  const plainDetails = ["born 1 May 1980", EMAIL];
  // Only the secret letters that hold the canary can join the two persons of the plain ones.
  const letter = (mark: string) => {
    const both = `born 1 May 1980, ${EMAIL}, ${CANARY}@example.org`;
    const details = mark === CANARY ? both : mark === "plain" ? plainDetails.pop() : "born 2 June 1955";
    const body = `Dear Ms Quillfeather,\n${mark} ${sentence(world)}\nBen Okafor, ${details}`;
    return Buffer.from(`${fields(mark)}\n${body}${mark === CANARY ? NEAR_WORDS : ""}`);
  };
  const plain = [
    item(world, place("letter.txt"), false, letter),
    item(world, place("cover.txt"), false, () => Buffer.from(`See DOC-2027-0001. ${sentence(world)}`)),
    item(world, place("terms.txt"), false, () => Buffer.from("The usual terms for a flood.")),
  ];
  const copy = () => world.pick(plain).twins[0];
  const mail = (mark: string) =>
    mailOf({
      text: `${mark} ${sentence(world)}`,
      attachments: [
        { name: `${mark}.txt`, bytes: copy() },
        { name: "note.txt", bytes: letter(mark) },
      ],
    });
  const secret = [
    item(world, place("DOC-2027-0001.txt"), true, letter),
    item(world, place("mail.eml"), true, mail),
    item(world, place(`${CANARY}-copy.txt`), true, copy),
    item(world, place("broken.pdf"), true, (mark) => Buffer.from(`%PDF-1.7 ${mark}`)),
  ];
  return [...plain, ...secret, item(world, place("memo.txt"), false, letter)];
}

/** Excludes plain files that may have secret copies, because reading such a file also reads its secret places. */
const standsAlone = ({ path, isSecret }: Item<unknown>) => isSecret || path.endsWith("memo.txt");

export function planOf(world: World) {
  const nodes = PARTITIONS.flatMap((partition) => nodesOf(world, partition));
  const files = PARTITIONS.flatMap((partition) => filesOf(world, partition));
  // A job whose data exists in only one twin would end differently, and anyone may learn a job's status.
  const inBoth = <Value>(items: Item<Value>[]) => items.filter(({ twins }) => twins[1] !== undefined);
  const jobs = range(3 * JOB_OUTLETS.length).map((index) => {
    const from = world.pick(JOB_SOURCES);
    const sources: Item<unknown>[] = from === "document" ? inBoth(files).filter(standsAlone) : inBoth(nodes);
    const secrets = sources.filter(({ isSecret }) => isSecret);
    const { path } = world.pick(secrets.length > 0 && world.chance(0.6) ? secrets : sources);
    const input = { from, path, to: JOB_OUTLETS[index % JOB_OUTLETS.length] };
    return { id: `job-${index}`, partition: world.pick(PARTITIONS), input };
  });
  return { nodes, files, jobs };
}

export type Plan = ReturnType<typeof planOf>;
