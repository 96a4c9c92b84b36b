#!/usr/bin/env bash
# Usage: make-certificates.sh FOLDER OWNER NAME=IP…
# Creates FOLDER/authority/ca.crt, and node.crt and node.key in FOLDER/NAME, unless they already exist.
# The authority's key is thrown away. To renew, delete ca.crt, run this again, and restart nodes and hosts.
set -euo pipefail
folder=$1 owner=$2 days=1825
[ -e "$folder/authority/ca.crt" ] && exit

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
openssl genrsa -out "$work/ca.key" 2048
openssl req -x509 -key "$work/ca.key" -days $days -subj "/CN=Heddle EventStoreDB authority" \
  -addext keyUsage=critical,keyCertSign,cRLSign -out "$work/ca.crt"

for node in "${@:3}"; do
  name=${node%=*}
  mkdir -p "$folder/$name"
  openssl genrsa -traditional -out "$folder/$name/node.key" 2048
  # Nodes authenticate each other by this common name, and connect to each other as clients too.
  openssl req -x509 -CA "$work/ca.crt" -CAkey "$work/ca.key" -key "$folder/$name/node.key" -days $days \
    -subj /CN=eventstoredb-node -addext basicConstraints=critical,CA:false \
    -addext keyUsage=critical,digitalSignature,keyEncipherment -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext "subjectAltName=DNS:$name,IP:${node#*=},IP:127.0.0.1" -out "$folder/$name/node.crt"
  chown "$owner" "$folder/$name"/node.*
done

install -D -m 644 "$work/ca.crt" "$folder/authority/ca.crt"
