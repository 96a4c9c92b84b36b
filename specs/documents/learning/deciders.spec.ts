import { withCorrections } from "../../../domain/documents/annotation/corrected-labels.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { examplesOf } from "../../../domain/documents/learning/corrected-example.ts";
import { learner } from "../../../domain/documents/learning/learner.ts";
import { NOW_MS, specOf } from "../../support/given.ts";

const content = { from: 0, count: 1, bytes: 1, hash: "h" };

describe("a partition's learner", () => {
  const given = specOf(learner, "acme/_Learning");
  const begun = (number: number, ...learnedFrom: string[]) =>
    ({
      type: "TrainingBegun",
      number,
      lesson: { pack: "p", base: "b", taxonomy: "t", digest: "d", learnedFrom },
    }) as const;
  const adopted = (number: number, ...learnedFrom: string[]) =>
    [begun(number, ...learnedFrom), { type: "HeadsAdopted", number, content }] as const;

  test("changes share the training that is due, unless they cannot wait for it or it has started", () => {
    const request = { type: "Request", delayMs: 100 } as const;
    const requested = (afterMs: number) => ({ type: "LearningRequested", dueMs: NOW_MS + afterMs }) as const;
    expect([50, 500, 0].map((afterMs) => given(requested(afterMs)).when(request))).toEqual([
      [],
      [requested(100)],
      [requested(100)],
    ]);
  });

  test("an erasure deletes just the versions that read the document, and one in training cannot be adopted after it", () => {
    const history = [...adopted(1, "a"), ...adopted(2, "a", "b"), begun(3, "b")];
    const deleted = { type: "HeadsDeleted", numbers: [2, 3], because: "erasure" } as const;
    expect(given(...history).when({ type: "Forget", documents: ["b"] })).toEqual([deleted]);
    expect(given(...history, deleted).when({ type: "Adopt", number: 3, content })).toBe("StaleLease");
    expect(given().when({ type: "Forget", documents: ["b"] })).toEqual([]);
  });

  test("five versions are kept, and a version trained on an older pack cannot be restored", () => {
    const five = [1, 2, 3, 4, 5].flatMap((number) => adopted(number));
    expect(given(...five, begun(6)).when({ type: "Adopt", number: 6, content })).toEqual([
      { type: "HeadsAdopted", number: 6, content },
      { type: "HeadsDeleted", numbers: [1], because: "age" },
    ]);
    expect(given(...five).when({ type: "RollBack", pack: "p", base: "newer", to: 4 })).toBe("InvalidArgument");
  });
});

test("relabelling never overwrites newer labels, and never restores an erased document's labels", () => {
  const given = specOf(document, `acme/_Ingest/inbox/${"a".repeat(64)}`);
  const labelled = { type: "DocumentLabelled", content, pack: "p", heads: "1", taxonomy: "t", epoch: 1 } as const;
  const labelling = { content: { ...content, hash: "new" }, pack: "p", heads: "2", taxonomy: "t" };
  const relabel = (replaces: string) => ({ type: "Relabel", labelling, replaces }) as const;
  expect(given(labelled).when(relabel("h"))).toEqual([{ ...labelled, ...labelling }]);
  expect(given(labelled).when(relabel("older"))).toEqual([]);
  expect(given(labelled, { type: "DocumentErased", approvedBy: [] }).when(relabel("h"))).toEqual([]);
});

describe("a correction", () => {
  const person = (name: string, ...spans: number[][]) => ({
    name,
    spans,
    role: "mentioned",
    confidence: 0.9,
    roleConfidence: 0.5,
  });
  const labelsOf = (...persons) => ({ model: "m", messageType: null, persons, organisations: [], addresses: [] });
  const ofAnn = { about: "person", name: "Ann Lee", spans: [[0, 7]], class: "sender", path: "c" } as const;
  const corrected = { name: "Ann Lee", role: "sender", confidence: 1, roleConfidence: 1, correction: "c" };

  test("still applies if a later model finds a longer name, or misses the name", () => {
    expect(withCorrections(labelsOf(person("Ann Lee Sales", [0, 13], [40, 43])), [ofAnn]).persons).toEqual([
      {
        ...corrected,
        spans: [
          [0, 7],
          [40, 43],
        ],
      },
    ]);
    expect(withCorrections(labelsOf(), [ofAnn]).persons).toEqual([{ ...corrected, spans: [[0, 7]] }]);
  });

  test("to an organisation removes the person, and a later correction wins", () => {
    const asFirm = { about: "organisation", name: "Ann Lee", spans: [[0, 7]], path: "d" } as const;
    const labels = labelsOf(person("Ann Lee", [0, 7]));
    expect(withCorrections(labels, [ofAnn, asFirm])).toMatchObject({
      persons: [],
      organisations: [{ name: "Ann Lee" }],
    });
    expect(withCorrections(labels, [asFirm, ofAnn])).toMatchObject({ persons: [corrected], organisations: [] });
  });

  test("deep in a long document is learned from the text around it, without the uncertain roles", () => {
    const text = `${"A line of no interest.\n".repeat(1_000)}Ann Lee met Bo Yu.`;
    const deep = { ...ofAnn, spans: [[23_000, 23_007]] } as const;
    const [example] = examplesOf(text, withCorrections(labelsOf(person("Bo Yu", [23_012, 23_017])), [deep]), [deep]);
    expect(example.text.length).toBeLessThan(4_000);
    expect(example.entities.map(({ spans, classes }) => [example.text.slice(...spans[0]), classes])).toEqual([
      ["Ann Lee", ["sender"]],
      ["Bo Yu", []],
    ]);
  });

  test("that is far from a later correction is learned too, and so is the message type", () => {
    const filler = "A line of no interest.\n".repeat(1_000);
    const text = `${filler}Ann Lee\n${filler}Bo Yu`;
    const corrections = [
      { about: "messageType", class: "form", path: "a" },
      { ...ofAnn, spans: [[23_000, 23_007]] },
      { ...ofAnn, name: "Bo Yu", spans: [[46_008, 46_013]] },
    ] as const;
    const examples = examplesOf(text, withCorrections(labelsOf(), corrections), corrections);
    expect(examples.map((one) => one.messageType ?? one.text.slice(...one.entities[0].spans[0]))).toEqual([
      "Bo Yu",
      "Ann Lee",
      "form",
    ]);
  });
});
