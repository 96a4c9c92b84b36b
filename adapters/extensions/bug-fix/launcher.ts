import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { constants } from "node:os";

// The first program inside the sandbox, whose network is a loopback device alone. It opens the model proxy's port there,
// hands that socket to the host, and starts the agent. It is the only file of Heddle in there, so it imports no other.

const CANNOT_RUN = 127;

const [port, program = "", argv0, ...args] = process.argv.slice(2);

const server = createServer().listen(Number(port), "127.0.0.1");
await once(server, "listening");
process.send?.("listening", server);
// The host hangs up once it has the socket, so the agent never has a channel to it.
await once(process, "disconnect");
server.close();

spawn(program, args, { argv0, stdio: "inherit" })
  .on("error", ({ message }) => {
    console.error(`The agent or its interpreter is not in the sandbox (${message}). Add it to fixing.agentPaths.`);
    process.exit(CANNOT_RUN);
  })
  .on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
