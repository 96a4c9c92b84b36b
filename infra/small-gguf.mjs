// Usage: node small-gguf.mjs FILE
// Fetches SmolLM2-135M-Instruct (Apache 2.0) and repacks it as GGUF for llama.cpp, whose own converter needs PyTorch.
import { renameSync, writeFileSync } from "node:fs";
import { EnvHttpProxyAgent, fetch } from "undici";

const HUB = process.env.HF_ENDPOINT || "https://huggingface.co";
const SOURCE = `${HUB}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/12fd25f77366fa6b3b4b768ec3050bf629380bac`;
const ALIGNMENT = 32;
const TENSOR_TYPE = { float32: 0, bfloat16: 30 };
const TOKEN_TYPE = { normal: 1, control: 3 };

const NAMES = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

async function download(name) {
  const response = await fetch(`${SOURCE}/${name}`, { dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

const bytesOf = (array) => Buffer.from(array.buffer);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

// A GGUF value is written as its type's number, followed by its bytes.
const count = (value) => [4, u32(value)];
const integer = (value) => [5, u32(value)];
const real = (value) => [6, bytesOf(Float32Array.of(value))];
const flag = (value) => [7, Buffer.of(Number(value))];
const text = (value) => [8, string(value)];
const list = (items) => [9, Buffer.concat([u32(items[0][0]), u64(items.length), ...items.map(([, bytes]) => bytes)])];

const [weights, ...descriptions] = await Promise.all(
  ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"].map(download),
);
const [config, tokenizer, { chat_template }] = descriptions.map((bytes) => JSON.parse(bytes));
const headSize = config.hidden_size / config.num_attention_heads;
const tokens = Object.entries(tokenizer.model.vocab).sort((a, b) => a[1] - b[1]);
const controls = new Set(tokenizer.added_tokens.map(({ id }) => id));

const metadata = Object.entries({
  "general.architecture": text("llama"),
  "llama.block_count": count(config.num_hidden_layers),
  "llama.context_length": count(config.max_position_embeddings),
  "llama.embedding_length": count(config.hidden_size),
  "llama.feed_forward_length": count(config.intermediate_size),
  "llama.attention.head_count": count(config.num_attention_heads),
  "llama.attention.head_count_kv": count(config.num_key_value_heads),
  "llama.attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
  "llama.rope.freq_base": real(config.rope_theta),
  "tokenizer.ggml.model": text("gpt2"),
  "tokenizer.ggml.pre": text("smollm"),
  "tokenizer.ggml.tokens": list(tokens.map(([token]) => text(token))),
  "tokenizer.ggml.token_type": list(
    tokens.map(([, id]) => integer(TOKEN_TYPE[controls.has(id) ? "control" : "normal"])),
  ),
  "tokenizer.ggml.merges": list(tokenizer.model.merges.map(text)),
  "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
  "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
  "tokenizer.ggml.add_bos_token": flag(false),
  "tokenizer.chat_template": text(chat_template),
});

/** The checkpoint rotates the two halves of each head against each other, and llama.cpp rotates neighbouring rows. */
function interleaved(data, [rows, columns]) {
  const source = (row) => row - (row % headSize) + (row % 2) * (headSize / 2) + ((row % headSize) >> 1);
  const rowAt = (row) => data.subarray(2 * columns * row, 2 * columns * (row + 1));
  return Buffer.concat(Array.from({ length: rows }, (_, row) => rowAt(source(row))));
}

/** llama.cpp wants its norms in float32, of which bfloat16 is the upper half. */
const widened = (data) =>
  bytesOf(Uint32Array.from({ length: data.length / 2 }, (_, at) => data.readUInt16LE(2 * at) << 16));

const dataStart = 8 + weights.readUInt32LE();
const { __metadata__, ...index } = JSON.parse(weights.subarray(8, dataStart));
let offset = 0;
const tensors = Object.entries(index).map(
  ([
    key,
    {
      shape,
      data_offsets: [start, end],
    },
  ]) => {
    const [part, layer] = [key.split(".").at(-2), /\d+/.exec(key)?.[0]];
    const stored = weights.subarray(dataStart + start, dataStart + end);
    const isNorm = shape.length === 1;
    const data = padded(isNorm ? widened(stored) : /^[qk]_/.test(part) ? interleaved(stored, shape) : stored);
    const name = `${layer ? `blk.${layer}.` : ""}${NAMES[part]}.weight`;
    const type = TENSOR_TYPE[isNorm ? "float32" : "bfloat16"];
    const entry = [string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset)];
    offset += data.length;
    return { entry, data };
  },
);

const header = Buffer.concat([
  ...[Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(metadata.length)],
  ...metadata.flatMap(([key, [type, bytes]]) => [string(key), u32(type), bytes]),
  ...tensors.flatMap(({ entry }) => entry),
]);
const [file] = process.argv.slice(2);
writeFileSync(`${file}.partial`, Buffer.concat([padded(header), ...tensors.map(({ data }) => data)]));
renameSync(`${file}.partial`, file);
