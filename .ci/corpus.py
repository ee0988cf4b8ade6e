"""Checks the binary against a folder of real plans, whose expected.tsv gives their counts."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BINARY, CORPUS = sys.argv[1], Path(sys.argv[2])


def run(plan: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [BINARY, "--plan", plan.name, *arguments]
    return subprocess.run(command, cwd=plan.parent, capture_output=True, text=True, check=False)


def differing(before: bytes, after: bytes) -> tuple[bytes, bytes]:
    """What is left of each once their common start and end are cut off."""
    start = len(os.path.commonprefix([before, after]))
    end = len(os.path.commonprefix([before[start:][::-1], after[start:][::-1]]))
    return before[start : len(before) - end], after[start : len(after) - end]


def check_marks(plan: Path, stories: list[dict]) -> None:
    """Each story is flipped and flipped back. Only its own mark may be left spelt differently."""
    original = plan.read_bytes()
    for story in stories:
        there, back = ("reopen", "done") if story["state"] == "done" else ("done", "reopen")
        for command in (there, back):
            result = run(plan, command, "--", story["id"])
            is_fenced_in = command == "reopen" and "stands in a section" in result.stderr
            assert result.returncode == 0 or is_fenced_in, f"{command} {story['id']}: {result.stderr}"
            if command == there and not is_fenced_in:
                assert plan.read_bytes() != original, f"{command} {story['id']} changed nothing"
        old, new = differing(original, plan.read_bytes())
        is_one_mark = all(re.fullmatch(rb"[\w ~/!-]{0,12}", side) for side in (old, new))
        assert is_one_mark, f"{there} and {back} of {story['id']} turned {old[:80]!r} into {new[:80]!r}"
        RESPELT.extend([story["id"]] if plan.read_bytes() != original else [])
        FLIPPED.append(story["id"])
        plan.write_bytes(original)


def check(row: dict[str, str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(shutil.copyfile(CORPUS / row["file"], Path(folder) / Path(row["file"]).name))
        try:
            assert run(plan, "check").returncode in (0, 1), "check could not be carried out"
            result = run(plan, "status", "--json")
            if row["total"] == "?" and result.returncode == 2:
                assert result.stderr.startswith("error: "), result.stderr
                return True
            assert result.returncode == 0, result.stderr
            status = json.loads(result.stdout)
            assert status["total"] > 0, "no stories, and no error"
            if row["total"] != "?":
                counts = (status["total"], status["done"])
                assert counts == (int(row["total"]), int(row["done"])), f"counted {counts}"
                check_marks(plan, status["stories"])
        except AssertionError as error:
            print(f"{row['file']}: {error}")
            return False
    return True


FLIPPED: list[str] = []
RESPELT: list[str] = []
with open(CORPUS / "expected.tsv", encoding="utf-8") as table, ThreadPoolExecutor(2) as pool:
    results = list(pool.map(check, csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)))
print(f"{len(FLIPPED)} stories flipped there and back; {len(RESPELT)} with their own mark respelt")
print(f"corpus: {sum(results)} passed, {len(results) - sum(results)} failed")
sys.exit(0 if results and all(results) else 1)
