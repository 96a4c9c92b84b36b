import { randomUUID } from "node:crypto";
import pg from "pg";

/** A temporary database. `drop` deletes it. */
export type ScratchDatabase = Readonly<{ url: string; drop(): Promise<void> }>;

/** Creates a new database on a server, so that a test never drops read models that are in use. */
export async function createScratchDatabase(serverUrl: string): Promise<ScratchDatabase> {
  const name = `spec_${randomUUID().replaceAll("-", "")}`;
  async function run(text: string): Promise<void> {
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(text).finally(() => client.end());
  }
  await run(`create database ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { url: url.href, drop: () => run(`drop database ${name} with (force)`) };
}
