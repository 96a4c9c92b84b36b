#!/usr/bin/env bash
# run.sh SYSTEM: the document workloads of one system, after installing what it needs and writing the corpus. Run by bench.mjs.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=$PEERS_CACHE/documents
mkdir -p "$cache"
cd "$cache"
export PYTHONDONTWRITEBYTECODE=1 HF_HOME=$cache/hf KREUZBERG_CACHE_DIR=$BENCH_SCRATCH XBERG_CACHE_DIR=$BENCH_SCRATCH
export SCARF_NO_ANALYTICS=true HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1 UNSTRUCTURED_DISABLE_NOTICE=1

conda() { timeout 900 micromamba create -q -y -p "$cache/$name" -c conda-forge "$@"; }
venv() { tools/bin/python -m venv "$name"; }
pip() { timeout 900 "$name/bin/python" -m pip install -q --root-user-action=ignore "$@"; }
jar() { timeout 900 mvn -q -B dependency:copy -Dartifact="$1" -DoutputDirectory="$cache/$name/java" -Dmaven.repo.local="$cache/m2"; }
need() {
  local name=$1
  [ ! -e "$name/installed" ] || return 0
  rm -rf "$name"
  case $name in # torch is named to pip as well, so that it keeps the CPU build.
    tools) conda python=3.12.15 tesseract=5.5.3 poppler=26.09.0 ;;
    corpus) venv; pip reportlab==5.2.0 python-docx==1.2.0 pillow==13.0.0 ;;
    kreuzberg) venv; pip kreuzberg==4.10.4 ;;
    xberg) venv; pip xberg==1.3.9 ;;
    tika) venv; jar org.apache.tika:tika-app:3.4.0; jar com.github.jai-imageio:jai-imageio-jpeg2000:1.4.0 ;;
    markitdown) venv; pip 'markitdown[all]==0.1.10' ;;
    unstructured)
      conda python=3.12.15 pip libmagic=5.48 pytorch-cpu=2.13.0 'torchvision=0.28.0=cpu*' spacy-model-en_core_web_sm=3.8.0
      pip torch==2.13.0 torchvision==0.28.0 'unstructured[csv,docx,image,md,odt,pdf,pptx,rtf,xlsx]==0.27.35' ;;
    pipeline)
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

peer=$1 python=$1/bin/python
if [ "$peer" = heddle ]; then python=tools/bin/python; else need "$peer"; fi
[[ $peer != tika || tika/java/Tika.class -nt $here/Tika.java ]] || javac -proc:none -cp 'tika/java/*' -d tika/java "$here/Tika.java"

run() { # log script argument...
  local log=$PEERS_CACHE/logs/$peer-$1.log
  HF_HUB_OFFLINE=1 "$python" "$here/$2" "${@:3}" 2>"$log" || { echo "$peer failed: see $log" >&2; exit 1; }
}

if [ "$peer" = pipeline ]; then
  for dtype in ${DTYPE:-int8}; do run "$dtype" pipeline.py "$dtype" "$corpus" "$BENCH_SCRATCH/$dtype.db"; done
  exit
fi
[[ $WORKLOADS != *P1* ]] || "$BENCH_NODE" "$here/heddle-ingest.mjs" heddle "$corpus"

# Tesseract is fastest with one thread a page and one page a core.
export PATH=$cache/tools/bin:$PATH TESSDATA_PREFIX=$cache/tools/share/tessdata OCR_LANGUAGES=eng+deu+fra OMP_THREAD_LIMIT=1
mapfile -t timed < <(grep -o 'E[^,]*' <<<"$WORKLOADS")
[ ${#timed[@]} = 0 ] || run speed speed.py "$peer" "$corpus" "${timed[@]}"
[[ $WORKLOADS != *Q* ]] || run quality quality.py "$peer"
