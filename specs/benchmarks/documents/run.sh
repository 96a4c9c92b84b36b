#!/usr/bin/env bash
# run.sh pipeline|heddle: P1 for one system, after installing what it needs and writing the corpus. Run by bench.mjs.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=$PEERS_CACHE/documents
mkdir -p "$cache"
cd "$cache"

conda() { timeout 900 micromamba create -q -y -p "$cache/$name" -c conda-forge "$@"; }
pip() { timeout 900 "$name/bin/python" -m pip install -q --root-user-action=ignore "$@"; }
need() {
  local name=$1
  [ ! -e "$name/installed" ] || return 0
  rm -rf "$name"
  case $name in
    tools) conda python=3.12.15 ;;
    corpus) tools/bin/python -m venv "$name"; pip reportlab==5.2.0 python-docx==1.2.0 pillow==13.0.0 ;;
    pipeline) # torch is named to pip as well, so that it keeps the CPU build.
      conda python=3.13 pip pytorch-cpu=2.14.1
      pip torch==2.14.1 sentence-transformers==6.3.0 transformers==5.27.1 kreuzberg==4.10.4
      pipeline/bin/python -c 'import sentence_transformers as s, transformers as t
s.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2"); t.pipeline("ner", "dslim/bert-base-NER")' ;;
  esac
  touch "$name/installed"
} >&2

need tools
need corpus
corpus=$(corpus/bin/python "$here/corpus.py" "$cache")
[ "$1" = pipeline ] || exec "$BENCH_NODE" "$here/heddle-cli.mjs" heddle "$corpus"

export HF_HOME=$cache/hf HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1 KREUZBERG_CACHE_DIR=$BENCH_SCRATCH
need pipeline
for dtype in ${DTYPE:-float32 bfloat16}; do
  log=$PEERS_CACHE/logs/pipeline-$dtype.log
  HF_HUB_OFFLINE=1 pipeline/bin/python "$here/pipeline.py" "$dtype" "$corpus" "$BENCH_SCRATCH/$dtype.db" 2>"$log" ||
    { echo "The pipeline failed: see $log" >&2; exit 1; }
done
