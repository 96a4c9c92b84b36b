"""Folder in, labelled and searchable out: pipeline.py int8|float32|bfloat16 CORPUS DATABASE"""
import time

STARTED = time.perf_counter()

import json
import os
import resource
import sqlite3
import sys
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import kreuzberg
import torch
import transformers
from sentence_transformers import SentenceTransformer

CHUNK, WINDOW, OVERLAP = 200, int(os.environ.get("WINDOW", 256)), 20  # Word-pieces.
EMBED_BATCH, NER_BATCH = int(os.environ.get("EMBED_BATCH", 8)), int(os.environ.get("NER_BATCH", 4))
BFLOAT16_SECONDS_MAX = 45  # On a CPU without those instructions, all the files would take far too long.
EXTRACTION = kreuzberg.ExtractionConfig(use_cache=False, disable_ocr=True, content_filter=kreuzberg.ContentFilterConfig(
    include_headers=True, include_footers=True, strip_repeating_text=False))
SCHEMA = """
create table documents (id integer primary key, path text, text text);
create table chunks (document integer, start integer, end integer, embedding blob);
create table entities (document integer, start integer, end integer, type text, text text, unique (document, start));
"""

dtype, corpus, database = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
torch.set_num_threads(len(os.sched_getaffinity(0)))
weights = "float32" if dtype == "int8" else dtype
embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu", model_kwargs={"dtype": weights})
tagger = transformers.pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first", device="cpu", dtype=weights)
if dtype == "int8":  # Heddle quantises its linear layers too, so this is the fair comparison.
    torch.ao.quantization.quantize_dynamic(embedder, {torch.nn.Linear}, inplace=True)
    torch.ao.quantization.quantize_dynamic(tagger.model, {torch.nn.Linear}, inplace=True)


def windows(tokenizer, texts, size):
    """(document, start, end, word-pieces) of overlapping windows that cover every text, longest first to save padding."""
    found = []
    encoded = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    for document, offsets in enumerate(encoded["offset_mapping"]):
        for first in range(0, max(1, len(offsets) - OVERLAP), size - OVERLAP):
            if part := offsets[first:first + size]:
                found.append((document, part[0][0], part[-1][1], len(part)))
    return sorted(found, key=lambda window: -window[3])


def ingest(entries, database):
    seconds, tokens = {}, {}

    @contextmanager
    def stage(name):
        start = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - start

    paths = [str(corpus / entry["file"]) for entry in entries]
    with stage("extract"):
        texts = [document.content for document in kreuzberg.batch_extract_files_sync(paths, config=EXTRACTION)]
    with stage("chunk"):
        chunks = windows(embedder.tokenizer, texts, CHUNK)
    with stage("embed"):
        vectors = embedder.encode([texts[d][start:end] for d, start, end, _ in chunks], batch_size=EMBED_BATCH)
        tokens["embed"] = sum(chunk[3] for chunk in chunks)
    with stage("ner"):
        parts = windows(tagger.tokenizer, texts, WINDOW)
        tagged = tagger([texts[d][start:end] for d, start, end, _ in parts], batch_size=NER_BATCH)
        entities = [(d, start + e["start"], start + e["end"], e["entity_group"], e["word"])
                    for (d, start, _, _), found in zip(parts, tagged) for e in found]
        tokens["ner"] = sum(part[3] for part in parts)
    with stage("store"), sqlite3.connect(database) as db:
        db.executescript(SCHEMA)
        db.executemany("insert into documents values (?, ?, ?)", zip(range(len(paths)), paths, texts))
        db.executemany("insert into chunks values (?, ?, ?, ?)", [(*c[:3], v.tobytes()) for c, v in zip(chunks, vectors)])
        stored = db.executemany("insert or ignore into entities values (?, ?, ?, ?, ?)", entities).rowcount
    pages = sum(entry["pages"] for entry in entries)
    return {
        "pagesPerSec": round(pages / sum(seconds.values()), 4), "unit": "documents", "documents": len(paths),
        "pages": pages, "chunks": len(chunks), "entities": stored,
        "unread": sum(entry["reference"] not in text for entry, text in zip(entries, texts)),
        "seconds": {name: round(value, 2) for name, value in seconds.items()},
        "tokens": tokens, "tokensPerSec": {name: round(count / seconds[name]) for name, count in tokens.items()},
    }


def fitting(entries, pages_max):
    """The first files that have no more pages than that, and at least one."""
    return entries[:max(1, sum(pages <= pages_max for pages in accumulate(entry["pages"] for entry in entries)))]


manifest = json.loads((corpus / "manifest.json").read_text())
warm = ingest(manifest["warm-up"], ":memory:")
startup = time.perf_counter() - STARTED
everything = manifest["mixed"]
timed = fitting(everything, BFLOAT16_SECONDS_MAX * warm["pagesPerSec"]) if dtype == "bfloat16" else everything
figures = ingest(timed, database)
print(json.dumps({
    "peer": "pipeline", "workload": "P1",
    "variant": dtype if timed == everything else f"{dtype}, scaled from {len(timed)} of {len(everything)} files",
    "perSec": round(figures["pagesPerSec"] * len(everything) / sum(entry["pages"] for entry in everything), 3),
    **figures, "startupSeconds": round(startup, 1), "peakRssMiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
}))
