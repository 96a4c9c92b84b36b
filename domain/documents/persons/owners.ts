// Decides whose a fact is, from the words and the layout between it and the nearest name. A fact in doubt is nobody's.

import type { Span } from "../document/labels.ts";
import {
  BIRTH,
  CLOSING,
  CONNECTING,
  FROM,
  GREETING,
  KIN,
  MERELY_AT,
  OF_ADDRESSEE,
  OF_SUBJECT,
  OF_WRITER,
  OWN_RELATION,
} from "./cues.ts";
import { type Found, leadOf, masked } from "./facts.ts";
import { isInitial, type Name, spelling } from "./name.ts";

export type Named = Readonly<{ name: Name; spans: readonly Span[] }>;

/** One place where the text names a person. */
type Naming = Readonly<{ person: Named; span: Span }>;

// The rules read a copy of the text in which these private characters stand for what has been recognised.
const [PERSON, ORGANISATION, VALUE] = ["\ue000", "\ue001", "\ue002"];

/** How far from a name its details may lie, in characters. */
const REACH = 400;
/** A document with more persons is a list, in which no number or pronoun is about them all. */
const PARTIES_MAX = 6;
/** Bounds the rules that compare each fact with every person or signature. */
const COMPARED_MAX = 100;

const isConnecting = (words: string): boolean => !/[\p{L}\ue001]/u.test(words.replace(CONNECTING, ""));
const isField = (line: string): boolean => /^[^:\t]{1,40}[:\t]\s*\S/.test(line);
const isJobTitle = (line: string): boolean =>
  line.trim().split(/\s+/).length <= 6 && !/[:!?]|\p{L}{5}\.\s*$/u.test(line);

/** What may precede a name that opens its line: titles, and whoever shares the line with it. */
const OPENING =
  /^[>\s]*(?:(?:\p{L}{1,4}\.|Mrs?|Ms|Miss|Dr|Herrn?|Frau|Mme|Madame|Monsieur|Maître|(?:Signed|Signé|Unterschrift) ?:|and|und|et|pp|&|\ue000+)\s*)*$/u;
const AND = /\ue000,? (?:and|und|et|&) (?:\p{L}{1,8}\.? )?$/u;
const WORKS_FOR =
  /^(?:,[^,.:\n\ue002]{1,40})?(?:, | \(| [|–-] |,? (?:of|from|at|von|vom|bei|de|du|chez) (?:the |der |la )?)$/u;
const SENTENCE_END = /(?<=\p{L}{4}|[\ue000-\ue002\d])[.!?]\s|\n\s*\n/u;

export class Owners {
  readonly #text: string;
  readonly #persons: readonly Named[];
  readonly #byStart = new Map<number, Naming>();
  readonly #byEnd = new Map<number, Naming>();
  readonly #signatures: readonly Naming[];
  readonly #senders: readonly Naming[];
  readonly #greeted: readonly Naming[];
  /** Those who do not act for an organisation. The document's numbers are about them. */
  readonly #parties: ReadonlySet<Named>;

  constructor(text: string, persons: readonly Named[], facts: readonly Found[]) {
    const namings = persons.flatMap((person) => person.spans.map((span) => ({ person, span })));
    namings.sort((a, b) => a.span[0] - b.span[0]);
    this.#persons = persons;
    this.#text = masked(text, [
      ...facts.map(({ kind, span }) => [span, kind === "employer" ? ORGANISATION : VALUE] as const),
      ...namings.map(({ span }) => [span, PERSON] as const),
    ]);
    for (const naming of namings) {
      this.#byStart.set(naming.span[0], naming);
      this.#byEnd.set(naming.span[1], naming);
    }
    const where = (test: (naming: Naming) => boolean) => namings.filter(test).slice(0, COMPARED_MAX);
    this.#signatures = where((naming) => this.#isSignature(naming));
    this.#senders = where(({ span }) => FROM.test(leadOf(this.#text, span[0])));
    this.#greeted = where(({ span }) => GREETING.test(leadOf(this.#text, span[0]).slice(-40)));
    const atWork = new Set([
      ...facts.flatMap((fact) => (fact.kind === "employer" ? this.#employees(fact) : [])),
      ...this.#signatures.filter(({ span }) => this.#hasJobTitle(span)).map(({ person }) => person),
    ]);
    // A private person writes to staff, and that "Mr Lee" may have a namesake among the parties.
    if (this.#signatures.some(({ person }) => !atWork.has(person))) {
      for (const { person } of this.#greeted) if (person.name.given.length === 0) atWork.add(person);
    }
    this.#parties = new Set(persons.filter((person) => !atWork.has(person)));
  }

  of(fact: Found): readonly Named[] {
    if (fact.kind === "employer") return this.#employees(fact);
    if (fact.kind === "number") return this.#numbered(fact);
    const owner = fact.kind === "email" ? this.#spelledIn(fact.value) : undefined;
    if (owner) return [owner];
    const naming = this.#following(fact) ?? this.#attached(fact) ?? this.#spokenOf(fact);
    if (!naming) return [];
    const partner = this.#partnerOf(naming);
    if (!partner) return [naming.person];
    // After "Ann and Tom", an address is that of both, and a birthday may be that of either.
    return fact.kind === "birthday" ? this.#bornOfTwo(fact, naming, partner) : [naming.person, partner.person];
  }

  #before = (offset: number): string => this.#text.slice(Math.max(0, offset - REACH), offset);
  #after = (offset: number): string => this.#text.slice(offset, offset + REACH);
  #opensLine = ({ span }: Naming): boolean =>
    OPENING.test(
      leadOf(this.#text, span[0])
        .replace(/\ue000+/g, PERSON)
        .slice(-30),
    );

  /** The last name before an offset, and the text between them. */
  #previous(offset: number): Readonly<{ naming: Naming; gap: string }> | undefined {
    const gap = this.#before(offset).split(PERSON).at(-1) ?? "";
    const naming = this.#byEnd.get(offset - gap.length);
    return naming && { naming, gap };
  }

  #next(offset: number, gap: RegExp): Naming | undefined {
    const between = this.#after(offset).split(PERSON)[0] ?? "";
    return gap.test(between) ? this.#byStart.get(offset + between.length) : undefined;
  }

  #partnerOf({ span }: Naming): Naming | undefined {
    return AND.test(this.#before(span[0])) ? this.#previous(span[0])?.naming : undefined;
  }

  #bornOfTwo({ span }: Found, naming: Naming, partner: Naming): readonly Named[] {
    const gap = this.#text.slice(naming.span[1], span[0]);
    if (/both|beide|tous/i.test(gap)) return [naming.person, partner.person];
    return gap.includes("(") ? [naming.person] : [];
  }

  #isSignature(naming: Naming): boolean {
    const above = this.#before(naming.span[0]).split("\n").slice(0, -1);
    const lines = above.filter((line) => /[\p{L}\ue000]/u.test(line));
    const isLast = naming.span[1] > this.#text.length - REACH && this.#after(naming.span[1]).trim() === "";
    return this.#opensLine(naming) && (isLast || CLOSING.test(lines.at(-1) ?? ""));
  }

  #hasJobTitle([, end]: Span): boolean {
    const [, below = ""] = this.#after(end).split("\n");
    return /^[\p{L} ,&/-]+$/u.test(below) && isJobTitle(below) && !isConnecting(below);
  }

  /** An organisation employs the person whose signature or address block names it, or who is said to be from it. */
  #employees({ span: [start, end] }: Found): readonly Named[] {
    const signer = this.#next(end, /^\s*\n\s*(?:\p{L}{1,4}\. ?)*$/u);
    if (signer && this.#signatures.includes(signer)) return [signer.person];
    const { naming, gap = "" } = this.#previous(start) ?? {};
    if (!naming) return [];
    const lines = gap.split("\n");
    const isInBlock =
      lines.length > 1 &&
      lines.length <= 4 &&
      this.#opensLine(naming) &&
      !/\n\s*\n|[\ue001\ue002]/.test(gap) &&
      lines.every(isJobTitle);
    // After a caption, as in "Patient: Ann Lee, Mercy Hospital", the organisation may be anyone's.
    const isSaid = WORKS_FOR.test(gap) && !leadOf(this.#text, naming.span[0]).includes(":");
    return isInBlock || isSaid ? [naming.person] : [];
  }

  /** A number is about the last person on its line, or else about all parties. What follows a signature is a footer. */
  #numbered(fact: Found): readonly Named[] {
    const [start] = fact.span;
    const { naming, gap = "" } = this.#previous(start) ?? {};
    if (this.#parties.size > PARTIES_MAX) {
      return naming && gap.length < REACH / 2 && !/\n\s*\n|\n.*\ue002.*\n$|\n[^:]*$/.test(gap) ? [naming.person] : [];
    }
    if (naming && this.#parties.has(naming.person) && !gap.includes("\n") && !SENTENCE_END.test(PERSON + gap)) {
      return [...this.#parties].filter(({ name }) => name.surname === naming.person.name.surname);
    }
    const signer = this.#signatures.at(-1);
    const isFooter = signer !== undefined && signer === naming && !this.#parties.has(signer.person);
    return isFooter || leadOf(this.#text, start).trimStart().startsWith(ORGANISATION) ? [] : [...this.#parties];
  }

  /** The only person whose name an e-mail address spells, as jane.doe@, jdoe@, doe.j@ and doe@ do. */
  #spelledIn(email: string): Named | undefined {
    if (this.#persons.length > COMPARED_MAX) return undefined;
    const local = spelling(email.replace(/@.*/, "")).replace(/[\d ]/g, "");
    const fitting = this.#persons.filter(({ name }) => {
      const [given = "", surname = ""] = [name.given[0] ?? "", name.surname].map((word) => word.replaceAll("-", ""));
      const forms = given === "" ? [] : [given, given.slice(0, 1)];
      if (local === surname || forms.some((form) => local === form + surname || local === surname + form)) return true;
      return given !== "" && isInitial(given) && local.startsWith(given) && local.endsWith(surname);
    });
    return fitting.length === 1 ? fitting[0] : undefined;
  }

  /** A birthday may precede the name, as in "der am 1.2.1980 geborene Jan Roth" and "Born on 1 May 1980, Ann Lee". */
  #following({ kind, span: [start, end] }: Found): Naming | undefined {
    if (kind !== "birthday") return undefined;
    const opensSentence = /(?:^|[.!?] )(?:Born|Née?|Geboren) (?:\p{Ll}+ )?$/u.test(leadOf(this.#text, start));
    return this.#next(
      end,
      opensSentence ? /^[^\n.,]{0,25}, (?:\p{L}+\.? )?$/u : /^ geborenen?\s(?:\p{L}+\.?\s){0,2}$/u,
    );
  }

  /** The name before a fact, if only connecting words lie between them, or the lines of one block or form. */
  #attached({ kind, span: [start] }: Found): Naming | undefined {
    const { naming, gap: written = "" } = this.#previous(start) ?? {};
    const gap = written.replace(OWN_RELATION, "");
    if (!naming || this.#greeted.includes(naming) || KIN.test(gap)) return undefined;
    if (kind === "address" && MERELY_AT.test(gap)) return undefined;
    const [rest = "", ...lines] = gap.split("\n");
    const lead = lines.pop();
    const hasBlankLine = lines.some((line) => line.trim() === "");
    if (!hasBlankLine && isConnecting(gap.replace(/both|beide|tous (?:les )?deux/, ""))) return naming;
    // Only a person has a birthday, so other details may stand before it in the sentence.
    if (lead === undefined)
      return kind === "birthday" && gap.length < 80 && !SENTENCE_END.test(PERSON + gap) ? naming : undefined;
    if (!isConnecting(lead)) return undefined;
    const isBlock =
      !hasBlankLine &&
      this.#opensLine(naming) &&
      [rest, ...lines].every((line) => isJobTitle(line) || isConnecting(line));
    const isOwnField = (line: string) => isField(line) && (kind === "birthday" || !line.includes(ORGANISATION));
    const isForm =
      /\p{L}/u.test(lead || (lines.at(-1) ?? "").replace(/.*:\s*\S.*/, "")) &&
      !this.#senders.includes(naming) &&
      lines.every((line) => isConnecting(line) || isOwnField(line) || line.search(BIRTH) === 0);
    return isBlock || isForm ? naming : undefined;
  }

  /** The person whom the fact's sentence calls "I", "you", "he" or "she". */
  #spokenOf({ span: [start] }: Found): Naming | undefined {
    const sentence = this.#before(start).split(SENTENCE_END).at(-1) ?? "";
    const cued = (cue: RegExp) => {
      const after = sentence.split(cue).slice(1).at(-1);
      return after !== undefined && after.length < 100 && !KIN.test(after) && !/[\ue000\ue001]/.test(after);
    };
    if (cued(OF_WRITER)) return this.#writerAt(start);
    if (cued(OF_ADDRESSEE) && !KIN.test(sentence)) return this.#greeted.findLast(({ span }) => span[0] < start);
    const { naming, gap = "" } = this.#previous(start) ?? {};
    if (!naming || !cued(OF_SUBJECT) || KIN.test(gap) || /\n\s*\n/.test(gap)) return undefined;
    const other = this.#previous(naming.span[0]);
    return !other || other.naming.person === naming.person || /\n\s*\n/.test(other.gap) ? naming : undefined;
  }

  /** In a thread, each message lies between its From line and its signature. */
  #writerAt(offset: number): Naming | undefined {
    const signer = this.#signatures.find(({ span }) => span[0] > offset);
    const nextSender = this.#senders.find(({ span }) => span[0] > offset);
    if (signer && (!nextSender || signer.span[0] < nextSender.span[0])) return signer;
    return this.#senders.findLast(({ span }) => span[0] < offset);
  }
}
