import { budgetFault } from "../../../domain/extensions/bug-fix/budget.ts";
import {
  CONNECTIONS_PATH,
  type Connection,
  Connections,
  confinementFault,
  settingsSchema,
  TRIAGE_NAME,
  TRIAGE_PARTITION,
  TRIAGE_SERVICE,
} from "../../../domain/extensions/github/connection.ts";
import { derivedId, HeddleError, hasCode, type Mesh, parseArgument } from "../../kernel/public.ts";
import { requirePerson } from "../finding/findings.ts";
import { advanceCheckpoint } from "./checkpoint.ts";

/** The mesh of the host's operator. Remote callers never get it, so they cannot configure a command or a secret. */
export type HostMesh = Mesh & Readonly<{ as(identity: string): Mesh }>;

export const OPERATED = `${TRIAGE_PARTITION}/_Job`;

/** `triage` is the triage service's mesh, which has no access until the first repository is connected. */
export async function connectionsIn(triage: Mesh): Promise<readonly Connection[]> {
  const node = await triage
    .node(Connections, CONNECTIONS_PATH)
    .get()
    .catch((error) => (hasCode(error, "AccessDenied") ? null : Promise.reject(error)));
  // Trust only what the service wrote: someone else may have created this partition first and given it access.
  return node?.modifiedBy === TRIAGE_SERVICE ? node.content.repositories : [];
}

export const connectionIn = async (triage: Mesh, repository: string): Promise<Connection | undefined> =>
  (await connectionsIn(triage)).find((one) => one.repository === repository.toLowerCase());

/** People may read all that triage does, and retry, cancel or pause its jobs. They can write nothing else there. */
const MAINTAINERS_ROLES = [
  [TRIAGE_PARTITION, "Reader"],
  [OPERATED, "Operator"],
  [`${TRIAGE_PARTITION}/_Queue`, "Operator"],
] as const;

async function setUp(admin: HostMesh, { maintainer, partition }: Connection): Promise<void> {
  await admin.access.createService(TRIAGE_NAME).catch((error) => {
    if (!hasCode(error, "NodeAlreadyExists")) throw error;
  });
  await admin.access.createPartition(TRIAGE_PARTITION, { owner: TRIAGE_SERVICE });
  const { access } = admin.as(TRIAGE_SERVICE);
  await access.defineRole(TRIAGE_PARTITION, "Reader", ["Read", "Api", "Export"]);
  await access.defineRole(TRIAGE_PARTITION, "Operator", ["Read", "Api", "Update"]);
  for (const person of ["owner", maintainer])
    for (const [scope, role] of MAINTAINERS_ROLES) await access.grant(scope, person, role);
  if (partition === undefined) return;
  for (const scope of ["_Correlation", "_Job"])
    await admin.access.grant(`${partition}/${scope}`, TRIAGE_SERVICE, "Editor");
}

/** Also revokes the roles of a user who no longer maintains any repository. */
async function replace(triage: Mesh, before: Connection | undefined, after: Connection | undefined): Promise<void> {
  const node = triage.node(Connections, CONNECTIONS_PATH);
  await node.createIfAbsent({ repositories: [] });
  const { content } = await node.update(({ repositories }) => ({
    repositories: repositories.filter((one) => one.repository !== (after ?? before)?.repository).concat(after ?? []),
  }));
  if (!before || ["owner", ...content.repositories.map((one) => one.maintainer)].includes(before.maintainer)) return;
  for (const [scope, role] of MAINTAINERS_ROLES) await triage.access.revoke(scope, before.maintainer, role);
}

/** Replaces the repository's settings if it is connected already. `check` throws if they do not work. */
export async function connect(
  admin: HostMesh,
  given: unknown,
  newSalt: string,
  check: (connection: Connection) => Promise<unknown>,
): Promise<void> {
  const settings = parseArgument(settingsSchema, given, "The connection");
  const fault = settings.fixing && (budgetFault(settings.fixing) ?? confinementFault(settings.fixing));
  if (fault) throw new HeddleError("InvalidArgument", fault);
  await requirePerson(admin, settings.maintainer);
  const triage = admin.as(TRIAGE_SERVICE);
  const before = await connectionIn(triage, settings.repository);
  // The JSON round trip drops undefined values.
  const connection: Connection = JSON.parse(JSON.stringify({ ...settings, salt: before?.salt ?? newSalt }));
  await check(connection);
  await setUp(admin, connection);
  if (!before) await advanceCheckpoint(triage, connection.repository, derivedId(newSalt));
  await replace(triage, before, connection);
}

/** Disconnects a repository. Its unfinished jobs fail at their next step. */
export async function disconnect(admin: HostMesh, name: string): Promise<void> {
  const triage = admin.as(TRIAGE_SERVICE);
  const connection = await connectionIn(triage, name);
  if (!connection) throw new HeddleError("NodeNotFound", `${name} is not connected.`);
  await replace(triage, connection, undefined);
}
