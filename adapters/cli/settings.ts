import type { Setting } from "../kernel/setting.ts";

export const MODULE: Setting = {
  name: "HEDDLE_MODULE",
  topic: "The CLI",
  meaning: "A module whose commands to add, and whose code to run if this command starts the host.",
  details:
    "It is a JavaScript or TypeScript file whose default export is a module, or options for `openMesh` such as " +
    "`{ types: [Order], jobs: [ship] }`.",
  flag: "--module",
};

export const HOST_URL: Setting = {
  name: "HEDDLE_URL",
  topic: "The CLI",
  meaning: "The URL of a host to use instead of a data folder.",
  details: "It needs a token. A command that is given `--data` ignores this variable.",
  flag: "--url",
};

export const TOKEN: Setting = {
  name: "HEDDLE_TOKEN",
  topic: "The CLI",
  meaning:
    "The personal token for a host that is reached by its URL; prefer the variable, since other users can see a command line.",
  details: "Create one with `heddle tokens create`.",
  flag: "--token",
};
