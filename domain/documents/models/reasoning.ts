import { joined, type Labels, type Person, type Span } from "../document/labels.ts";

/** Below this, the head is unsure of a role. */
const SURE = 0.7;

// A question stays under 6,000 characters, which a model with a context of 4,096 tokens can read.
const OPENING_LENGTH = 1_200;
const PERSONS_PER_QUESTION = 4;
const MENTIONS_SHOWN = 2;
const CONTEXT_LENGTH = 250;

/** Only the least certain persons are asked about, so that ten thousand names do not cause thousands of requests. */
const PERSONS_ASKED_MAX = 40;

export type RoleQuestion = Readonly<{ passages: readonly string[]; persons: readonly string[] }>;

function passagesAbout(text: string, persons: readonly Person[]): readonly string[] {
  const around = ([start, end]: Span): Span => [Math.max(0, start - CONTEXT_LENGTH), end + CONTEXT_LENGTH];
  const wanted = persons.flatMap(({ spans }) => spans.slice(0, MENTIONS_SHOWN).map(around));
  return joined([[0, OPENING_LENGTH], ...wanted]).map((span) => text.slice(...span).toWellFormed());
}

export function roleQuestions(text: string, persons: readonly Person[]): readonly RoleQuestion[] {
  const unsure = persons
    .filter(({ roleConfidence }) => roleConfidence < SURE)
    .sort((a, b) => a.roleConfidence - b.roleConfidence)
    .slice(0, PERSONS_ASKED_MAX);
  return Array.from({ length: Math.ceil(unsure.length / PERSONS_PER_QUESTION) }, (_, index) => {
    const asked = unsure.slice(index * PERSONS_PER_QUESTION, (index + 1) * PERSONS_PER_QUESTION);
    return { passages: passagesAbout(text, asked), persons: asked.map(({ name }) => name) };
  });
}

type Answer = Readonly<{
  verdicts: readonly (readonly [name: string, role: unknown])[];
  /** The roles of the taxonomy. */
  roles: readonly string[];
  by: string;
}>;

/** Applies an answer. It can only give one of the taxonomy's roles to a person who was asked about. */
export function withRoles(labels: Labels, { persons: asked }: RoleQuestion, { verdicts, roles, by }: Answer): Labels {
  const said = new Map(verdicts.filter(([name]) => asked.includes(name)));
  const persons = labels.persons.map((person) => {
    const role = roles.find((one) => one === said.get(person.name));
    return role === undefined ? person : { ...person, role, roleModel: by };
  });
  return { ...labels, persons };
}
