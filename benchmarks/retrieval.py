"""Recall@5 of each search mode on LoCoMo, beside plain BM25.

    python benchmarks/retrieval.py PATH [--split test|dev|all] [--modes keyword semantic deep]

PATH is `locomo10.json`, `locomo10.zip` or a folder that holds either, from github.com/snap-research/locomo (Maharana
et al., 2024). A conversation is a memory folder, a turn a memory, and a question's evidence is what must be found.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean, stdev

from measure import report

from dreamward.memory.search.find import MODES, search
from dreamward.memory.store import Memory

DEV = ("26", "30", "41")
"""The conversations on which the weights were chosen."""


def conversations(path: Path) -> dict[str, dict]:
    if path.is_dir():
        path = next((file for name in ("json", "zip") for file in path.rglob(f"locomo10.{name}")), path)
    if not path.is_file():
        sys.exit(f"{path} is not locomo10.json or locomo10.zip, and holds neither.")
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = sorted(name for name in archive.namelist() if re.search(r"(^|/)\d+\.json$", name))
            return {Path(name).stem: json.loads(archive.read(name)) for name in names}
    samples = json.loads(path.read_bytes())
    return {sample["sample_id"].removeprefix("conv-"): sample["conversation"] | sample for sample in samples}


def turns_of(conversation: dict) -> dict[str, str]:
    sessions = [turns for key, turns in conversation.items() if re.fullmatch(r"session_\d+", key)]
    return {
        _file(turn["dia_id"]): f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip()
        for turns in sessions
        for turn in turns
    }


def questions_of(conversation: dict, turns: dict[str, str]) -> list[tuple[str, set[str]]]:
    """Without category 5, whose questions have no answer, and those that name no turn."""
    asked = [
        (item["question"], set(map(_file, re.findall(r"D\d+:\d+", str(item.get("evidence"))))) & set(turns))
        for item in conversation["qa"]
        if item["category"] != 5
    ]
    return [(question, evidence) for question, evidence in asked if evidence]


def _file(turn: str) -> str:
    return f"{turn.replace(':', '-')}.md"


def plain_bm25(texts: dict[str, str], k1: float = 1.2, b: float = 0.75) -> Callable[[str], list[str]]:
    """Lower-case words, no stemming, and Lucene's formula and constants."""
    counts = {path: Counter(re.findall(r"\w+", text.lower())) for path, text in texts.items()}
    holders = Counter(word for words in counts.values() for word in words)
    idf = {word: math.log(1 + (len(texts) - count + 0.5) / (count + 0.5)) for word, count in holders.items()}
    usual = mean(words.total() for words in counts.values())
    damping = {path: k1 * (1 - b + b * words.total() / usual) for path, words in counts.items()}

    def best(query: str) -> list[str]:
        words = re.findall(r"\w+", query.lower())
        scores = {
            path: sum(idf[word] * held[word] / (held[word] + damping[path]) for word in words if word in held)
            for path, held in counts.items()
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:5]

    return best


def recalls_in(conversation: dict, folder: Path, modes: list[str]) -> dict[str, list[float]]:
    turns = turns_of(conversation)
    folder.mkdir()
    for path, text in turns.items():
        (folder / path).write_text(text, encoding="utf-8")
    baseline, recalls = plain_bm25(turns), {name: list[float]() for name in ("plain BM25", *modes)}
    with Memory(folder) as memory:
        for question, evidence in questions_of(conversation, turns):
            recalls["plain BM25"].append(len(evidence.intersection(baseline(question))) / len(evidence))
            for mode in modes:
                if (found := search(memory, question, mode)).notes:
                    sys.exit(found.notes[0])
                recalls[mode].append(len(evidence & {hit.path for hit in found.hits}) / len(evidence))
    return recalls


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--split", choices=["test", "dev", "all"], default="test")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    asked = parser.parse_args()
    recalls: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DREAMWARD_HOME"] = os.path.join(scratch, "state")
        for name, conversation in conversations(asked.path).items():
            if asked.split in ("all", "dev" if name in DEV else "test"):
                for mode, found in recalls_in(conversation, Path(scratch, name), asked.modes).items():
                    recalls.setdefault(mode, []).extend(found)
    baseline = recalls.pop("plain BM25")
    met = report(f"plain BM25, recall@5 on {len(baseline)} {asked.split} questions", f"{100 * mean(baseline):.1f}")
    for mode, found in recalls.items():
        gains = [100 * (ours - theirs) for ours, theirs in zip(found, baseline, strict=True)]
        gain = f"{mean(gains):+.1f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.1f} on plain BM25"
        floor = {"keyword": mean(baseline), "deep": max(mean(baseline), mean(recalls.get("keyword", [0]))) + 0.05}
        target = f"at least {100 * floor[mode]:.1f}" if mode in floor else ""
        met &= report(f"{mode} ({gain})", f"{100 * mean(found):.1f}", target, mean(found) >= floor.get(mode, 0))
    return met


if __name__ == "__main__":
    sys.exit(not main())
