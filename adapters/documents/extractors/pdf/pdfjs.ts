// The build of pdf.js for Node replaces Array.prototype.push, for the whole process, with a slow polyfill for a
// corner that nothing here meets. Putting the native one back takes a sixth off the time for a text PDF.
const { push } = Array.prototype;
export const { AnnotationMode, getDocument, OPS, PDFWorker, Util, VerbosityLevel } = await import(
  "pdfjs-dist/legacy/build/pdf.mjs"
);
/** In Node this is no thread, but the parsing half of pdf.js, loaded into this one. */
export const worker = PDFWorker.create({ verbosity: VerbosityLevel.WARNINGS });
await worker.promise;
Array.prototype.push = push;

/** pdf.js goes on past a stream or picture that it cannot read, and says so only on the console. */
export async function withWarnings<Result>(hear: (warning: string) => void, use: () => Promise<Result>) {
  const { warn } = console;
  console.warn = hear;
  try {
    return await use();
  } finally {
    console.warn = warn;
  }
}
