// The smallest GGUF file that llama-server will load: one layer, a token for each byte, and every weight zero.
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];
const [UNKNOWN, CONTROL, BYTE] = [2, 3, 6];
const [WIDTH, ALIGNMENT] = [32, 32];

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const text = (value) => Buffer.concat([u64(value.length), Buffer.from(value)]);
const array = (type, items) => [ARRAY, Buffer.concat([u32(type), u64(items.length), ...items])];

const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
const tokens = ['<unk>', '<s>', '</s>', ...bytes];

const SETTINGS = Object.entries({
  'general.architecture': [STRING, text('llama')],
  'llama.context_length': [UINT32, u32(8192)],
  'llama.embedding_length': [UINT32, u32(WIDTH)],
  'llama.feed_forward_length': [UINT32, u32(WIDTH)],
  'llama.block_count': [UINT32, u32(1)],
  'llama.attention.head_count': [UINT32, u32(1)],
  'llama.attention.layer_norm_rms_epsilon': [FLOAT32, f32(1e-5)],
  'tokenizer.ggml.model': [STRING, text('llama')],
  'tokenizer.ggml.tokens': array(STRING, tokens.map(text)),
  'tokenizer.ggml.token_type': array(INT32, [UNKNOWN, CONTROL, CONTROL, ...bytes.map(() => BYTE)].map(u32)),
});

const MATRICES = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
const TENSORS = [
  ['token_embd', [WIDTH, tokens.length]],
  ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, [WIDTH]]),
  ...MATRICES.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH]]),
];

export function blankModel() {
  const parts = [Buffer.from('GGUF'), u32(3), u64(TENSORS.length), u64(SETTINGS.length)];
  for (const [key, [type, value]] of SETTINGS) parts.push(text(key), u32(type), value);
  let offset = 0;
  for (const [name, shape] of TENSORS) {
    parts.push(text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += shape.reduce((size, side) => size * side, Float32Array.BYTES_PER_ELEMENT);
  }
  const head = Buffer.concat(parts);
  return Buffer.concat([head], Math.ceil(head.length / ALIGNMENT) * ALIGNMENT + offset);
}
