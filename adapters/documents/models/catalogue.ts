/** The needed byte ranges of a file on the hub. The hash covers those ranges, concatenated. */
export type PinnedFile = Readonly<{
  name: string;
  byteRanges: readonly (readonly [start: number, end: number])[];
  sha256: string;
}>;

/** A BERT, XLM-R or SigLIP checkpoint on the Hugging Face hub, cut off after `layers`. */
export type PinnedModel = Readonly<{
  repository: string;
  revision: string;
  layers: number;
  attentionHeads: number;
  /** RoBERTa and XLM-R number their positions from 2. Default: 0. */
  firstPosition?: number;
  /** Only the state of the opening marker is used, so the last layer computes no other. */
  givesFirstStateOnly?: true;
  weights: PinnedFile;
  /** A model that reads pictures has none. */
  tokenizer?: PinnedFile;
  siglipHalf?: "pictures" | "descriptions";
}>;

/** Trained for retrieval, so it gives the vectors for search. */
export const embeddingModel: PinnedModel = {
  repository: "ibm-granite/granite-embedding-107m-multilingual",
  revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
  layers: 6,
  attentionHeads: 12,
  firstPosition: 2,
  givesFirstStateOnly: true,
  weights: {
    name: "model.safetensors",
    byteRanges: [[0, 214_000_232]],
    sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
  },
  tokenizer: {
    name: "tokenizer.json",
    byteRanges: [[0, 9_081_382]],
    sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
  },
};

/** Encodes what a passage is about, as a feature for the heads. */
export const gistModel: PinnedModel = {
  repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
  revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
  layers: 12,
  attentionHeads: 12,
  weights: {
    name: "model.safetensors",
    byteRanges: [[0, 470_050_240]],
    sha256: "440efcaec3fccb53e1224acf19b47c10c655aa7105ff8dcef999480ffce6e5e1",
  },
  tokenizer: {
    name: "tokenizer.json",
    byteRanges: [[0, 9_081_518]],
    sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
  },
};

export const labellingModel: PinnedModel = {
  repository: "google-bert/bert-base-multilingual-cased",
  revision: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
  layers: 8,
  attentionHeads: 12,
  weights: {
    name: "model.safetensors",
    // Tensors are sorted by name, so layers 10 and 11 lie between layers 1 and 2.
    byteRanges: [
      [0, 425_560_582],
      [482_263_558, 652_372_486],
    ],
    sha256: "596d162fe14b242d0e731234f1b627daadf3cec380ee47433f9c6fb0abb78eaf",
  },
  tokenizer: {
    name: "tokenizer.json",
    byteRanges: [[0, 1_961_828]],
    sha256: "f4a4d5bf7301717e261fafbe26e1eb967f6ba4cb3ae0ab7a29f4642ec229f386",
  },
};

const SIGLIP = {
  repository: "google/siglip2-base-patch16-224",
  revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
  layers: 12,
  attentionHeads: 12,
};

/** Turns a picture into a vector that lies near those of its descriptions. */
export const pictureModel: PinnedModel = {
  ...SIGLIP,
  siglipHalf: "pictures",
  weights: {
    name: "model.safetensors",
    byteRanges: [
      [0, 49_024],
      [1_129_264_008, 1_500_800_904],
    ],
    sha256: "6fe38e4e77df5f63da0f0ab0b38bacd10f13122921b8c28c7d2926ad9701c3d9",
  },
};

/** Gives the vectors of descriptions. Packs ship those, so this half is needed only to define a new kind of picture. */
export const descriptionModel: PinnedModel = {
  ...SIGLIP,
  siglipHalf: "descriptions",
  weights: {
    name: "model.safetensors",
    byteRanges: [[0, 1_129_264_008]],
    sha256: "fecef132c2bc721ec362f3cac838f27c5eaa4dd168a8655a71cb7185dec56ddd",
  },
  tokenizer: {
    name: "tokenizer.json",
    byteRanges: [[0, 34_363_039]],
    sha256: "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
  },
};

/** Raise this when the built files change, so that old caches, vectors and heads are told apart. */
const BUILD_VERSION = 1;

export function modelId({ repository, revision, layers, givesFirstStateOnly, siglipHalf }: PinnedModel): string {
  const part = givesFirstStateOnly ? "-first" : siglipHalf ? `-${siglipHalf}` : "";
  return `${repository.split("/").at(-1)}@${revision.slice(0, 8)}-${layers}l${part}-q${BUILD_VERSION}`;
}

export const filesOf = ({ tokenizer, weights }: PinnedModel): readonly PinnedFile[] =>
  tokenizer ? [tokenizer, weights] : [weights];

export const sizeInBytes = (file: PinnedFile): number =>
  file.byteRanges.reduce((sum, [start, end]) => sum + end - start, 0);

/** What a built model's folder holds. A model without a tokenizer has only the graph. */
export const builtFiles = { graph: "encoder.onnx", pieceTable: "pieces.bin", vocabulary: "vocabulary.json" } as const;
