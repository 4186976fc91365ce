#!/usr/bin/env bash
# The whole job against llama.cpp's server: tests/benchmarks/local_llm.sh [FOLDER]
# Needs micromamba, and suffice[llm] on the PATH. FOLDER keeps the server and the model between runs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=${1:-${TMPDIR:-/tmp}/suffice-local-llm}
mkdir -p "$folder" && cd "$folder"

[ -x llama/bin/llama-server ] || micromamba create --quiet --yes --prefix "$PWD/llama" -c conda-forge "llama.cpp=*=cpu*"
if [ ! -f small.gguf ]; then
    python -m venv tools
    tools/bin/pip install --quiet gguf huggingface-hub ml_dtypes safetensors
    tools/bin/python "$here/local_llm_model.py" small.gguf
fi

port=$(python -c "import socket; print(socket.create_server(('127.0.0.1', 0)).getsockname()[1])")
llama/bin/llama-server --model small.gguf --host 127.0.0.1 --port "$port" --ctx-size 2048 --parallel 2 >server.log 2>&1 &
trap 'kill $!' EXIT
until curl --silent --fail "http://127.0.0.1:$port/health" >/dev/null; do kill -0 $! && sleep 1; done

rm -f notes.csv*
python - <<'END'
import pandas as pd

moods = {"positive": ["wonderful", "great", "lovely"], "negative": ["terrible", "awful", "broken"]}
things = ["film", "meal", "hotel", "book", "trip"]
rows = [(f"The {thing} was {word}.", mood) for mood, words in moods.items() for word in words for thing in things]
rows.append(("This is far too long. " * 1000, "negative"))
pd.DataFrame(rows, columns=["text", "truth"]).to_csv("notes.csv", index=False)
END
echo "Is the note positive or negative?" >task.txt
guess=(suffice guess notes.csv --url "http://127.0.0.1:$port/v1" --llm small --instructions task.txt)
OPENAI_API_KEY='' "${guess[@]}" --classes positive,negative --ignore truth --max-calls 10
OPENAI_API_KEY='' "${guess[@]}"
python - <<'END'
import json
import sqlite3

import pandas as pd

import suffice

notes = pd.read_csv("notes.csv")
signatures = [json.loads(text) for (text,) in sqlite3.connect("notes.csv.suffice").execute("SELECT value FROM signatures")]
levels = sorted(each["confidence"] for each in signatures if "confidence" in each)
assert (len(signatures), len(levels)) == (31, 30), signatures
print(f"Confidence from {levels[0]:.2f} to {levels[-1]:.2f}")
result = suffice.label(notes, notes["truth"].get, job="notes.csv.suffice", max_error_rate=0.2)
assert (result.labels != notes["truth"]).sum() <= result.error_bound
print(result, result.labellers, sep="\n")
END
