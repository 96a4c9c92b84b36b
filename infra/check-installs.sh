#!/usr/bin/env bash
# Installs this checkout as a user would, from a packed tarball, from a git URL and without its optional packages, and
# checks that each install works.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset "${!HEDDLE_@}"

if grep -m 1 '"resolved":' "$checkout/package-lock.json"; then
  echo "package-lock.json contains a registry URL. Remove its resolved fields." >&2
  exit 1
fi

from_tarball() {
  npm pack "$checkout" --loglevel=warn
  npm install ./heddle-*.tgz
}

# Commit the current files to a temporary repository, so that uncommitted changes are checked too.
from_git() {
  git init --quiet --bare "$scratch/heddle.git"
  local git=(git --git-dir="$scratch/heddle.git" --work-tree="$checkout" -c user.name=check -c user.email=check@localhost)
  "${git[@]}" add --all
  "${git[@]}" commit --quiet --no-gpg-sign --message "As it is now"
  # Both installs have the same dependencies, and unpacking them again would take half a minute.
  rm -r "$scratch/from_tarball/node_modules/heddle"
  mv "$scratch/from_tarball/node_modules" .
  npm install "git+file://$scratch/heddle.git"
}

check() {
  mkdir -p "$scratch/$1/letters"
  cd "$scratch/$1"
  echo '{ "type": "module" }' >package.json
  "$1"

  echo "Our dog ran away last night." >letters/pet.txt
  cp "$checkout/packs/generic/corpus/inbox/contracts/office-lease.pdf" letters
  npx --no heddle ingest letters | grep "2 parsed now, 0 duplicates, 0 unreadable"
  npx --no heddle search "a missing animal" --limit 1 | grep pet.txt

  # The compiler also fails if one of the mistakes in misuse.ts goes unnoticed.
  cp "$checkout/specs/docs/misuse.ts" node_modules/heddle/examples/who-changed-what.ts .
  echo 'export * as client from "heddle/client"; export * as forModules from "heddle/module"; export * as testing from "heddle/testing";' >entries.ts
  npx --no -- tsc --strict --module nodenext ./*.ts
  node entries.js
  node who-changed-what.js | grep "The history is intact"
  echo "The install ${1/_/ } works."
}

LIGHT_MB_MAX=150

check_light() {
  mkdir -p "$scratch/light/letters"
  cd "$scratch/light"
  echo '{ "type": "module" }' >package.json
  npm install --omit=optional "$scratch"/from_tarball/heddle-*.tgz
  local size_mb
  size_mb=$(du -sm node_modules | cut -f1)
  [ "$size_mb" -lt $LIGHT_MB_MAX ]

  cp node_modules/heddle/examples/ledger.ts .
  "$checkout/node_modules/.bin/tsc" --strict --module nodenext ledger.ts
  node ledger.js
  npx --no heddle doctor

  echo "Our dog ran away last night." >letters/pet.txt
  (npx --no heddle ingest letters 2>&1 || true) | grep "Run npm install --include=optional"
  echo "The light install works, and takes $size_mb MB."
}

check from_tarball
check from_git
check_light
