import { Readable } from "node:stream";
import iconv from "iconv-lite";
import type { FeatureHandler } from "rtf-stream-parser/dist/src/features/types.js";
import type { ProcessTokensGlobalState } from "rtf-stream-parser/dist/src/ProcessTokens.types.js";
import { streamFlow } from "rtf-stream-parser/dist/src/stream-flow.js";
import { ToPlainText } from "rtf-stream-parser/dist/src/ToPlainText.js";
import { type Token, Tokenize } from "rtf-stream-parser/dist/src/tokenize.js";
import type { Content, Source } from "../reader.ts";

type Handler = (parser: ProcessTokensGlobalState) => true;

const write =
  (text: string): Handler =>
  (parser) => {
    parser._pushOutput(text);
    return true;
  };
const hideGroup =
  (hidden: boolean): Handler =>
  (parser) => {
    parser._state.destIgnorable = hidden;
    return true;
  };
const useCodePage =
  (codePage: number): Handler =>
  (parser) => {
    parser._cpg = codePage;
    return true;
  };
const each = (words: string, handler: Handler) => Object.fromEntries(words.split(" ").map((word) => [word, handler]));

/** The library was made for mail bodies. Documents also have tables, pictures, text boxes and tracked changes. */
const documentFeatures: FeatureHandler<ProcessTokensGlobalState> = {
  controlHandlers: {
    ...each("cell nestcell", write("\t")),
    ...each("row nestrow sect page", write("\n")),
    ...each("footnote emspace enspace", write(" ")),
    ...each("pict info objdata fldinst deleted shprslt sp nonesttables listtable revtbl xe tc", hideGroup(true)),
    shptxt: hideGroup(false),
    _: write("-"),
    mac: useCodePage(10_000),
    pc: useCodePage(437),
    pca: useCodePage(850),
  },
};

/** Word accepts invalid tokens, such as a second font table, so other programs write them. */
class ForgivingParser extends ToPlainText {
  override _handleToken(token: Token): void {
    super._handleToken(token); // It returns an error, which is ignored here.
  }
}

function decode(data: Buffer, encoding: string): string {
  if (encoding === "cp10000") return iconv.decode(data, "macintosh");
  return iconv.decode(data, iconv.encodingExists(encoding) ? encoding : "cp1252");
}

export async function rtfToText(bytes: Buffer): Promise<string> {
  const parser = new ForgivingParser({
    decode,
    allowCp0: true,
    replaceSymbolFontChars: true,
    warn: () => {},
  });
  parser._featureHandlers.unshift(documentFeatures);
  // A backslash before a line end is an old spelling of \par, which macOS still writes.
  const rtf = bytes
    .toString("latin1", bytes.indexOf("{"))
    .replace(/\\(?:\\|\r?\n)/g, (escaped) => (escaped === "\\\\" ? escaped : "\\par "));
  return (await streamFlow<string>(Readable.from([Buffer.from(rtf, "latin1")]), new Tokenize(), parser)).join("");
}

export const read = async ({ bytes }: Source): Promise<Content> => ({ body: await rtfToText(bytes) });
