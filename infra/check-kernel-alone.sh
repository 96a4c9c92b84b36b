#!/usr/bin/env bash
# Shows that the kernel stands alone. In a temporary copy, it removes documents and extensions, builds what is left, and
# runs some of the kernel's specs. Arguments go to jest in place of those: `specs/kernel` runs them all.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cd "$checkout"
cp -r package.json tsconfig.json jest.config.js domain projections services adapters infra specs "$copy"
ln -s "$checkout/node_modules" "$copy/node_modules"
cd "$copy"

rm -rf {domain,projections,services,adapters,adapters/console,specs}/{documents,extensions}
composition_root=(adapters/modules.ts adapters/sdk/{index,module,testing}.ts adapters/console/sections.ts infra/bundle.mjs)
for file in "${composition_root[@]}"; do
  grep -vE '["/](documents|extensions)/' "$checkout/$file" >"$file"
done

npm run -s build
npx --no -- tsc --project adapters/console

[ $# -gt 0 ] || set -- specs/kernel/{access/access,audit/questions,jobs/running,nodes/cli,queries/synced}.spec.ts
npm run -s jest -- "$@"
echo "The kernel stands alone."
