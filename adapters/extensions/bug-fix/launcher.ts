import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { constants } from "node:os";

// This is the first program to run in the sandbox, which has only a loopback network. It opens the model proxy's port,
// passes that socket to the host, and starts the agent. It cannot import other Heddle files, because they are not
// mounted in the sandbox.

const CANNOT_RUN = 127;

const [port, program = "", argv0, ...args] = process.argv.slice(2);

const server = createServer().listen(Number(port), "127.0.0.1");
await once(server, "listening");
process.send?.("listening", server);
// The host closes the IPC channel once it has the socket, so the agent never gets access to that channel.
await once(process, "disconnect");
server.close();

spawn(program, args, { argv0, stdio: "inherit" })
  .on("error", ({ message }) => {
    console.error(`The agent or its interpreter is not in the sandbox (${message}). Add it to fixing.agentPaths.`);
    process.exit(CANNOT_RUN);
  })
  .on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
