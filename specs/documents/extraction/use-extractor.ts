import { createExtractor } from "../../../adapters/documents/extractors/extractor.ts";

/** One extractor for a spec file, closed after it. */
export function useExtractor() {
  const extractor = createExtractor({ workersMax: 1 });
  afterAll(() => extractor.close());

  const extract = (file: string | Uint8Array, password?: string): Promise<any> =>
    extractor.extract(typeof file === "string" ? Buffer.from(file) : file, password);

  /** Returns the whole outcome if there is no text, so that a failing spec shows the reason. */
  async function textOf(file: string | Uint8Array, password?: string): Promise<any> {
    const outcome = await extract(file, password);
    return outcome.text ?? outcome;
  }
  return { extractor, extract, textOf };
}
