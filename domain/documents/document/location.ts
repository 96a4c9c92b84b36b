/** A document, and the files and parent documents in which it occurs. */
export type Located = Readonly<{
  sha256: string;
  /** The path of the document's node. */
  node: string;
  /** The paths of the files with this content, relative to the container. */
  paths: readonly string[];
  /** The documents that contain it, with their paths and its name in them. */
  attachedTo: readonly Readonly<{ sha256: string; paths: readonly string[]; name: string }>[];
}>;

/** Shown in place of the path of a parent that is itself an attachment. */
export const NESTED = "…";

/** Every place where a person could look for a document, its own files first. */
export const placesOf = ({ paths, attachedTo }: Located): readonly string[] => [
  ...new Set([...paths, ...attachedTo.map(({ paths: [holder = NESTED], name }) => `${holder} › ${name}`)]),
];
