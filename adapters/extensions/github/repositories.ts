import { randomUUID } from "node:crypto";
import { type Connection, type RepositorySettings, secretsOf } from "../../../domain/extensions/github/connection.ts";
import type { OpenFixRunner } from "../../../services/extensions/bug-fix/ports.ts";
import { connect, type HostMesh } from "../../../services/extensions/github/connections.ts";
import { triageJobs } from "../../../services/extensions/github/jobs.ts";
import type { OpenGitHub } from "../../../services/extensions/github/ports.ts";
import { type Mesh, readSecret, requirePackages } from "../../kernel/public.ts";

const openGitHub: OpenGitHub = async (connection) => {
  requirePackages("Connecting to GitHub", "@octokit/core");
  return (await import("./github.ts")).openGitHub(connection);
};

export function installTriage(as: (identity: string) => Mesh, data: string) {
  const openFixRunner: OpenFixRunner = async () => (await import("../bug-fix/fix-runner.ts")).createFixRunner(data);
  return triageJobs(as, openGitHub, openFixRunner);
}

async function check(connection: Connection): Promise<void> {
  for (const reference of secretsOf(connection)) await readSecret(reference);
  const github = await openGitHub(connection);
  // A fine-grained token may read a repository and not its checks.
  await github.redCheckNames((await github.head()).branch);
}

/**
 * Connects a GitHub repository for triage and bug fixes, after checking that its secrets can be read and that GitHub
 * accepts the credential. Connecting again replaces the settings.
 */
export const connectRepository = (mesh: HostMesh, settings: RepositorySettings): Promise<void> =>
  connect(mesh, settings, randomUUID(), check);
