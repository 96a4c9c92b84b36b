/**
 * WordPiece and Unigram tokenizers, for one word at a time. The specs compare them with `@huggingface/tokenizers`,
 * which is not used because it takes 0.9 s and 200 MB in each worker to load the embedding model's vocabulary.
 */

/** Pieces by id. Unigram vocabularies have a log-probability for each; WordPiece ones have none. */
export type Vocabulary = Readonly<{ pieces: readonly string[]; scores?: readonly number[] }>;

export type Tokenizer = Readonly<{
  /** The ids that open and close every window. */
  frame: readonly [first: number, last: number];
  pieces(word: string): number[];
  idOf(piece: string): number | undefined;
}>;

export function compactVocabulary(tokenizerJson: string): Vocabulary {
  const vocab: [string, number][] | Record<string, number> = JSON.parse(tokenizerJson).model.vocab;
  if (Array.isArray(vocab)) {
    return { pieces: vocab.map(([piece]) => piece), scores: vocab.map(([, score]) => Number(score.toFixed(5))) };
  }
  const pieces: string[] = [];
  for (const [piece, id] of Object.entries(vocab)) pieces[id] = piece;
  return { pieces };
}

export function createTokenizer({ pieces, scores }: Vocabulary): Tokenizer {
  const ids = new Map<string, number>();
  for (let id = 0; id < pieces.length; id++) ids.set(pieces[id] ?? "", id);
  const idOf = (piece: string) => ids.get(piece);
  const [first = 0, last = 0, unknown = 0] = (scores ? ["<s>", "</s>", "<unk>"] : ["[CLS]", "[SEP]", "[UNK]"]).map(
    idOf,
  );
  const split = scores
    ? (word: string) =>
        (word.normalize("NFKC").match(/[^\s\p{C}]+/gu) ?? []).flatMap((part) => likeliest(part, ids, scores, unknown))
    : (word: string) =>
        (word.replace(/\p{C}/gu, "").normalize().match(BERT_PART) ?? []).flatMap(
          (part) => longestFirst(part, ids) ?? unknown,
        );
  return { frame: [first, last], pieces: split, idOf };
}

/** BERT sets each punctuation mark and Han character apart. */
const BERT_PART = /[\p{P}$+<=>^`|~\p{sc=Han}]|[^\p{P}$+<=>^`|~\p{sc=Han}\s]+/gu;
const PIECE_LENGTH_MAX = 24;
const UNKNOWN_SCORE = -40;

function longestFirst(part: string, ids: ReadonlyMap<string, number>): number[] | undefined {
  const found: number[] = [];
  for (let start = 0, end = part.length; start < part.length; ) {
    if (end === start) return undefined;
    const id = ids.get((start ? "##" : "") + part.slice(start, end));
    if (id === undefined) {
      end--;
    } else {
      found.push(id);
      [start, end] = [end, part.length];
    }
  }
  return found;
}

type Path = Readonly<{ score: number; id: number; before?: Path }>;

function likeliest(part: string, ids: ReadonlyMap<string, number>, scores: readonly number[], unknown: number) {
  const text = `▁${part}`;
  const best: Path[] = [{ score: 0, id: -1 }];
  for (let start = 0; start < text.length; start++) {
    const before = best[start];
    for (let end = start + 1; before && end <= Math.min(text.length, start + PIECE_LENGTH_MAX); end++) {
      const id = ids.get(text.slice(start, end));
      if (id === undefined && end > start + 1) continue;
      const score = before.score + (id === undefined ? UNKNOWN_SCORE : (scores[id] ?? 0));
      if (score > (best[end]?.score ?? Number.NEGATIVE_INFINITY)) best[end] = { score, id: id ?? unknown, before };
    }
  }
  const found: number[] = [];
  for (let path = best[text.length]; path?.before; path = path.before) {
    if (path.id !== unknown || found.at(-1) !== unknown) found.push(path.id);
  }
  return found.reverse();
}
