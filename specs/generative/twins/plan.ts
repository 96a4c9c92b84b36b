// What two systems hold, and which of it differs. Nothing here asks Heddle.

import { mailOf } from "../../documents/support/documents.ts";
import type { World } from "../../simulation/world.ts";
import { range } from "../../support/scratch.ts";

export const PARTITIONS = ["acme", "zeta"];
export const FOLDERS = ["hr", "hr/pay", "hr-x", "sales", "sales/été"];
export const WORDS = ["boiler", "flood", "invoice", "salary", "Quillfeather", "Okafor", "DOC-2027-0001"];

/** The first twin's secrets hold this word, and nothing else does. */
export const CANARY = "xylophone";

/** One value for each twin. Where it is undefined, that twin has nothing at the path. */
export type Item<Value> = { path: string; twins: [Value, Value | undefined]; isSecret: boolean };

export const JOB_SOURCES = ["node", "query", "wait", "child", "document", "absence"] as const;
export const JOB_OUTLETS = ["result", "log", "failure", "child", "question", "approval", "orphan", "event"] as const;

export const collectionOf = (partition: string) => `${partition}/_Ingest/${partition}-files`;

const sentence = (dice: World) =>
  `${range(5)
    .map(() => dice.pick(WORDS))
    .join(" ")}.`;

function item<Value>(dice: World, path: string, isSecret: boolean, make: (mark: string) => Value): Item<Value> {
  const first = make(isSecret ? CANARY : "plain");
  if (!isSecret) return { path, twins: [first, first], isSecret };
  return { path, twins: [first, dice.chance(0.3) ? undefined : make("marimba")], isSecret };
}

function nodesOf(dice: World, partition: string) {
  const paths = [...FOLDERS, ...FOLDERS.map((folder) => `${folder}/note`)];
  const secret = dice.pick(paths);
  return paths.map((path) =>
    item(dice, `${partition}/${path}`, path === secret || dice.chance(0.15), (mark) => ({
      text: `${mark} ${sentence(dice)}`,
      amount: dice.between(1, 9),
    })),
  );
}

/** Secret files share words, names and bytes with plain ones, and plain ones refer to them. */
function filesOf(dice: World, partition: string) {
  const place = (name: string) => `${collectionOf(partition)}/${dice.pick(FOLDERS)}/${name}`;
  const letter = (mark: string) => Buffer.from(`Dear Ms Quillfeather,\n${mark} ${sentence(dice)}\nBen Okafor`);
  const plain = [
    item(dice, place("letter.txt"), false, letter),
    item(dice, place("cover.txt"), false, () => Buffer.from(`See DOC-2027-0001. ${sentence(dice)}`)),
    item(dice, place("terms.txt"), false, () => Buffer.from("The usual terms for a flood.")),
  ];
  const copy = () => dice.pick(plain).twins[0];
  const mail = (mark: string) =>
    mailOf({
      text: `${mark} ${sentence(dice)}`,
      attachments: [
        { name: `${mark}.txt`, bytes: copy() },
        { name: "note.txt", bytes: letter(mark) },
      ],
    });
  const secret = [
    item(dice, place("DOC-2027-0001.txt"), true, letter),
    item(dice, place("mail.eml"), true, mail),
    item(dice, place(`${CANARY}-copy.txt`), true, copy),
    item(dice, place("broken.pdf"), true, (mark) => Buffer.from(`%PDF-1.7 ${mark}`)),
  ];
  return [...plain, ...secret, item(dice, place("memo.txt"), false, letter)];
}

/** A job that reads any other plain file also reads its secret places, in the twin that has some. */
const standsAlone = ({ path, isSecret }: Item<unknown>) => isSecret || path.endsWith("memo.txt");

export function planOf(dice: World) {
  const nodes = PARTITIONS.flatMap((partition) => nodesOf(dice, partition));
  const files = PARTITIONS.flatMap((partition) => filesOf(dice, partition));
  // A job that found its data in one twin alone would end differently, and anyone may learn a job's status.
  const inBoth = <Value>(items: Item<Value>[]) => items.filter(({ twins }) => twins[1] !== undefined);
  const jobs = range(3 * JOB_OUTLETS.length).map((index) => {
    const from = dice.pick(JOB_SOURCES);
    const sources: Item<unknown>[] = from === "document" ? inBoth(files).filter(standsAlone) : inBoth(nodes);
    const secrets = sources.filter(({ isSecret }) => isSecret);
    const { path } = dice.pick(secrets.length > 0 && dice.chance(0.6) ? secrets : sources);
    const input = { from, path, to: JOB_OUTLETS[index % JOB_OUTLETS.length] };
    return { id: `job-${index}`, partition: dice.pick(PARTITIONS), input };
  });
  return { nodes, files, jobs };
}

export type Plan = ReturnType<typeof planOf>;
