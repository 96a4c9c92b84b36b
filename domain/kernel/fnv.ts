/** FNV-1a over UTF-16 code units, as a signed 32-bit number. Pass an earlier hash to continue from it. */
export function fnv(text: string, earlier = 0x811c9dc5 | 0): number {
  let hash = earlier;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}
