// Prints how closely Heddle's graph of all-MiniLM-L6-v2 follows the published export, as one cosine for each piece.
// It is a process of its own, because ONNX Runtime refuses the typed arrays of Jest's sandbox.
import ort from "onnxruntime-node";
import { loadEncoder } from "../../../dist/adapters/documents/models/encoder.js";
import { dot, unitMean } from "../../../dist/domain/documents/labelling/vectors.js";

const [built, published, sentence] = process.argv.slice(2);
const encoder = await loadEncoder(built, 1);
const pieces = sentence.split(" ").flatMap(encoder.pieces);
const ours = await encoder.encode(pieces);

const ids = [encoder.idOf("[CLS]"), ...pieces, encoder.idOf("[SEP]")];
const tensor = (values) => new ort.Tensor(BigInt64Array.from(values, BigInt), [1, ids.length]);
const session = await ort.InferenceSession.create(published, { intraOpNumThreads: 1 });
const { last_hidden_state: theirs } = await session.run({
  input_ids: tensor(ids),
  attention_mask: tensor(ids.map(() => 1)),
  token_type_ids: tensor(ids.map(() => 0)),
});
const cosines = ours.map((state, row) =>
  dot(unitMean([state]), unitMean([theirs.data.subarray(row * 384, (row + 1) * 384)])),
);
console.log(JSON.stringify(cosines));
