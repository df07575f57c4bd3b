"""The speed benchmark runs. What it measures is never asserted: a test machine's times mean nothing."""

import json
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

pytestmark = pytest.mark.outside

SETS = {
    "techqa": ("VPN will not connect", "Quit Tunnel and sign in again.", "Why will my VPN not connect?"),
    "wixqa": ("Release a print job", "Hold your badge to the printer.", "How do I release a print job?"),
}


def write_sets(folder):
    for name, (title, text, question) in SETS.items():
        (folder / name).mkdir()
        (folder / name / "corpus.jsonl").write_text(json.dumps({"_id": name, "title": title, "text": text}))
        (folder / name / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": question}))
        (folder / name / "qrels.tsv").write_text(f"query-id\tcorpus-id\tscore\nq\t{name}\t1\n")


@pytest.mark.timeout(240)
def test_both_bots_answer_everyone_and_only_the_baseline_has_to_search(tmp_path):
    write_sets(tmp_path)
    options = ["tiers", "single", "--people", "2", "--questions", "1", "--sets", tmp_path, "--folder", tmp_path]
    subprocess.run([sys.executable, "-m", "benchmarks.speed", *options], cwd=ROOT, check=True)

    results = json.loads((tmp_path / "results.json").read_text())
    assert results.keys() == {"tiers", "single"}
    figures = {row["name"]: (row["figure"], row["baseline"]) for each in results.values() for row in each["rows"]}
    assert figures["2 how-to turns: unanswered after 90 s"] == (0, 0)
    assert figures["Model calls per how-to turn"] == (1, 2)
