/**
 * An environment variable that a user can set. `npm run reference` lists each one that is declared as
 * `export const NAME: Setting`. The texts are Markdown, and their links start from docs/reference.
 */
export type Setting = Readonly<{
  name: string;
  /** The heading under which the reference lists it. */
  topic: "Storing data" | "The CLI" | "Serving" | "Documents and models" | "Secrets" | "Testing";
  /** One plain sentence, which is also the help of its flag. */
  meaning: string;
  /** What only the reference says. */
  details?: string;
  /** The value, or a phrase that describes it, when the variable is not set. */
  default?: string;
  /** The CLI flag that overrides it. */
  flag?: string;
  /** The option of `openMesh` that overrides it. */
  option?: string;
}>;

/** Returns the variable's value. An empty variable counts as not set, since Compose files and shells often pass one. */
export const readSetting = ({ name }: Setting): string | undefined => process.env[name] || undefined;
