// The Node build of pdf.js replaces Array.prototype.push in the whole process with a slow polyfill, for an edge case
// that never occurs here. Restoring the native one cuts the time for a text PDF by a sixth.
const { push } = Array.prototype;
export const { AnnotationMode, getDocument, OPS, PDFWorker, Util, VerbosityLevel } = await import(
  "pdfjs-dist/legacy/build/pdf.mjs"
);
/** In Node this is not a thread. It is the parsing half of pdf.js, loaded into the current thread. */
export const worker = PDFWorker.create({ verbosity: VerbosityLevel.WARNINGS });
await worker.promise;
Array.prototype.push = push;

/** pdf.js skips a stream or picture that it cannot read, and reports that only on the console. */
export async function withWarnings<Result>(onWarning: (warning: string) => void, use: () => Promise<Result>) {
  const { warn } = console;
  console.warn = onWarning;
  try {
    return await use();
  } finally {
    console.warn = warn;
  }
}
