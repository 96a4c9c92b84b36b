import { compare } from "compare-versions";
import pg from "pg";
import { messageOf } from "../../domain/kernel/errors.ts";
import { broken, type Check, ok, PATIENCE_MS, type Verdict } from "./check.ts";

const SERVER_VERSION_MIN = 17;
/** The first version with halfvec and binary_quantize. */
const PGVECTOR_VERSION_MIN = "0.7.0";

type Facts = Readonly<{
  /** `role` and `database` are quoted as SQL identifiers. */
  role: string;
  database: string;
  version: number;
  encoding: string;
  isReadOnly: boolean;
  mayCreate: boolean;
  foreignSchemas: readonly string[];
  installed: string | null;
  available: string | null;
  mayInstall: boolean;
  isInPath: boolean;
}>;

const FACTS = `select quote_ident(current_user) as role, quote_ident(current_database()) as database,
  current_setting('server_version_num')::int / 10000 as version, current_setting('server_encoding') as encoding,
  current_setting('transaction_read_only')::bool as "isReadOnly",
  has_database_privilege(current_database(), 'create') as "mayCreate",
  array(select nspname::text from pg_namespace where nspname ~ '^heddle(_|$)' and not pg_has_role(nspowner, 'usage')
    order by 1 limit 3) as "foreignSchemas",
  (select extversion from pg_extension where extname = 'vector') as installed,
  (select default_version from pg_available_extensions where name = 'vector') as available,
  current_setting('is_superuser')::bool
    or exists (select from pg_available_extension_versions where name = 'vector' and trusted) as "mayInstall",
  to_regtype('vector') is not null as "isInPath"`;

const MEND_BY_CODE: Readonly<Record<string, string>> = {
  "28P01": "Correct the user or the password in HEDDLE_POSTGRES_URL, and URL-encode them.",
  "28000": "Correct the user in HEDDLE_POSTGRES_URL, or allow it to connect from this machine in pg_hba.conf.",
  "3D000": "Create the database, or correct its name in HEDDLE_POSTGRES_URL.",
  "42501": "Grant this user CONNECT on the database.",
  "53300": "Raise max_connections: each host takes up to 11, and 10 more if it has projections.",
};

/** An unescaped character in a password turns the rest of it into a host or database name, which errors would show. */
const isWellFormed = (url: string): boolean =>
  /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/.test(url.replace(/([?&]\w+=)[^&]*/g, "$1"));

async function readFacts(url: string): Promise<Facts> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: PATIENCE_MS,
    query_timeout: PATIENCE_MS,
  }).on("error", () => {}); // A broken connection also fails the query.
  try {
    await client.connect();
    return (await client.query(FACTS)).rows[0];
  } finally {
    void client.end();
  }
}

function judgeServer({ version, encoding, database }: Facts): Verdict {
  if (version < SERVER_VERSION_MIN) {
    return broken(`The server is PostgreSQL ${version}.`, `Use PostgreSQL ${SERVER_VERSION_MIN} or later.`);
  }
  if (encoding === "UTF8") return ok(`PostgreSQL ${version}, database ${database}.`);
  return broken(`${database} uses the encoding ${encoding}.`, "Use a database that was created with: encoding 'UTF8'");
}

function judgeRights({ role, database, isReadOnly, mayCreate, foreignSchemas }: Facts): Verdict {
  if (isReadOnly) {
    return broken(
      `${database} is read-only.`,
      "Connect to the primary server, and turn default_transaction_read_only off.",
    );
  }
  if (!mayCreate) {
    return broken(`${role} may not create schemas.`, `Run: grant create on database ${database} to ${role};`);
  }
  if (foreignSchemas.length === 0) return ok(`${role} may create and drop Heddle's schemas.`);
  return broken(
    `Another role owns the schema ${foreignSchemas.join(", ")}.`,
    "Connect as that role, or drop Heddle's schemas, which a host then rebuilds from the log.",
  );
}

function judgePgvector({ database, role, installed, available, mayInstall, isInPath }: Facts): Verdict {
  const version = installed ?? available;
  const install = `Install pgvector ${PGVECTOR_VERSION_MIN} or later on the server`;
  if (!version) return broken("The server has no pgvector.", `${install}. The image pgvector/pgvector has it.`);
  if (compare(version, PGVECTOR_VERSION_MIN, "<")) {
    return broken(`pgvector ${version} is too old.`, `${install}, and run: alter extension vector update;`);
  }
  if (installed) {
    if (isInPath) return ok(`pgvector ${installed} is installed.`);
    return broken(`${role} does not see pgvector's types.`, "Put its schema in this user's search_path, with USAGE.");
  }
  if (mayInstall) return ok(`pgvector ${version} will be installed by the first host.`);
  return broken(`${role} may not install pgvector.`, `As a superuser in ${database}, run: create extension vector;`);
}

export async function checkPostgres(url: string): Promise<readonly Check[]> {
  if (!isWellFormed(url)) {
    const mend = "Write postgres://user:password@host:port/database, with the user and the password URL-encoded.";
    return [{ check: "read models", ...broken("HEDDLE_POSTGRES_URL is not a PostgreSQL URL.", mend) }];
  }
  let facts: Facts;
  try {
    facts = await readFacts(url);
  } catch (error) {
    // A refused connection is an AggregateError without a message.
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const mend =
      (error instanceof pg.DatabaseError && MEND_BY_CODE[error.code ?? ""]) ||
      "Start the server, or correct the host, port, password or sslmode in HEDDLE_POSTGRES_URL.";
    return [{ check: "read models", ...broken(`PostgreSQL cannot be used: ${cause}.`, mend) }];
  }
  return [
    { check: "read models", ...judgeServer(facts) },
    { check: "database rights", ...judgeRights(facts) },
    { check: "pgvector", ...judgePgvector(facts) },
  ];
}
