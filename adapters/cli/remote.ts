import { HeddleError } from "../../domain/kernel/errors.ts";
import { connectMesh } from "../client/connect-mesh.ts";
import { needsTheHost } from "../client/wire.ts";
import type { Output, Session } from "./task.ts";

/** Runs a command on a remote host, as the token's user. */
export async function withRemote<Result>(
  url: string,
  token: string | undefined,
  output: Output,
  run: (session: Session) => Promise<Result>,
): Promise<Result> {
  if (!token)
    throw new HeddleError(
      "InvalidArgument",
      "A remote host needs a token. Create one with heddle tokens create, and set HEDDLE_TOKEN or pass --token.",
    );
  const remote = await connectMesh({ url, token });
  const mesh = {
    ...remote,
    as(): never {
      throw needsTheHost("Acting as someone else");
    },
  };
  const local = () => {
    throw needsTheHost("This command");
  };
  return run({ ...output, mesh, local }).finally(remote.close);
}
