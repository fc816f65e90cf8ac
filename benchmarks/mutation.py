"""Break the code on purpose with mutmut, and show each break that no test notices. Linux only.

    pip install --group mutation
    python benchmarks/mutation.py policy|review|commit SCRATCH [--files PATH ...] [--tests PATH ...] [--share 0.25]

It works on a copy in SCRATCH, and the kernel lets the broken code write nowhere else. Run it again with the same
SCRATCH after adding tests: only the mutants that were not killed, and those of changed functions, are tried.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import tomlkit
from landlockpy import AccessFS, AccessNet, Ruleset, Scope, abi_version
from measure import ROOT, report
from mutmut.mutation.diff_apply import get_diff_for_mutant
from mutmut.mutation.file_mutation import mutate_file_contents
from mutmut.stats import status_by_exit_code
from mutmut.utils.format_utils import get_mutant_name

PRESETS = {
    "policy": {
        "files": [
            *(f"policies/{name}" for name in ("shell", "checkout", "memory_folder.py", "wildcards.py")),
            *(f"policies/{name}.py" for name in ("writes", "reads", "quotes")),
            *(f"policies/secrets/{name}.py" for name in ("filter", "rules", "values", "words")),
            *("sandbox/tools.py", "sandbox/memory_tools.py"),
        ],
        # Only tests that run no helper's command, since a broken policy would let a deny case through.
        "tests": [
            *(f"tests/policies/test_{name}.py" for name in ("commands", "plans", "writes", "reads", "ignores")),
            *("tests/policies/test_repository.py", "tests/sandbox/test_tools.py"),
            "--deselect=tests/sandbox/test_tools.py::test_the_shell_follows_the_settings_and_names_what_is_staged",
            "tests/policies/test_secrets.py",
            # betterleaks is off in mutmut's forked children, so a test that needs it would kill every mutant.
            "--deselect=tests/policies/test_secrets.py::test_the_scanner",
            "--deselect=tests/policies/test_secrets.py::test_no_template",
            "--deselect=tests/policies/test_secrets.py::test_generated",
            "tests/settings/test_layers.py::test_the_choice_of_folders_widens_no_limit_on_reading",
            "tests/settings/test_layers.py::test_an_administrators_pattern_spares_our_own_memory_folders",
        ],
    },
    "review": {
        "files": ["memory/review", "memory/draft.py"],
        "tests": [f"tests/memory/test_{name}.py" for name in ("staging", "holds", "losses", "sources")],
    },
    "commit": {
        "files": ["memory/store.py", "memory/history.py", "memory/commit"],
        "tests": [f"tests/memory/test_{name}.py" for name in ("store", "opening", "swapping", "recovery")],
    },
}
PACKAGE = Path("src/dreamward")
BESIDE = ["tests", "fixtures", "benchmarks"]
UNWRAPPED = ("property", "cached_property", "contextmanager")
"""mutmut passes over decorated functions, so in the copy these decorators are applied by a call."""


def copy_checkout(copy: Path, files: list[Path], tests: list[str]) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    shutil.rmtree(copy, ignore_errors=True)
    skipped = shutil.ignore_patterns("__pycache__")
    for name in BESIDE:
        shutil.copytree(ROOT / name, copy / name, ignore=skipped)
    shutil.copytree(ROOT / ".dev/dreamward", copy / PACKAGE, ignore=skipped)
    for file in files:
        (copy / file).write_text(unwrapped((copy / file).read_text(encoding="utf-8")), encoding="utf-8")
    del project["tool"]["pytest"]["ini_options"]["timeout"]
    project["tool"]["mutmut"] = {
        "source_paths": ["src"],
        "only_mutate": [str(file) for file in files],
        "also_copy": BESIDE,
        "pytest_add_cli_args_test_selection": tests,
        "pytest_add_cli_args": ["--tb=line", "-p", "no:cacheprovider", f"--basetemp={copy.parent}/tmp/pytest"],
        "timeout_multiplier": 4.0,
        "timeout_constant": 10.0,
        "use_git_change_detection": False,
    }
    (copy / "pyproject.toml").write_text(tomlkit.dumps(project), encoding="utf-8")


def functions_in(source: str) -> list[ast.FunctionDef]:
    """Those of the module and of its classes, in order."""
    nodes = []
    for node in ast.parse(source).body:
        nodes += node.body if isinstance(node, ast.ClassDef) else [node]
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


def unwrapped(source: str) -> str:
    lines = source.split("\n")
    for function in reversed(functions_in(source)):
        decorators = [ast.unparse(decorator) for decorator in function.decorator_list]
        if len(decorators) == 1 and decorators[0] in UNWRAPPED:
            indent = " " * function.col_offset
            lines.insert(function.end_lineno, f"{indent}{function.name} = {decorators[0]}({function.name})")
            del lines[function.decorator_list[0].lineno - 1]
    return "\n".join(lines)


def report_unmutated(files: list[Path]) -> None:
    decorated, constants = [], 0
    for file in files:
        source = file.read_text(encoding="utf-8")
        constants += sum(isinstance(node, ast.Assign | ast.AnnAssign) for node in ast.parse(source).body)
        for function in functions_in(source):
            if {ast.unparse(decorator) for decorator in function.decorator_list} - {"staticmethod", "classmethod"}:
                decorated.append(f"{file.stem}.{function.name}")
    report("not mutated: assignments at module level", str(constants))
    report("not mutated: decorated functions", str(len(decorated)), ", ".join(decorated))


def mutants_of(file: Path, share: float) -> dict[str, str]:
    """Each mutant in the sample, with its function's hash. Its name is the seed, so a rerun draws the same."""
    mutated = mutate_file_contents(str(file), file.read_text(encoding="utf-8"))
    return {
        get_mutant_name(file, name): mutated.hash_by_function_name[name.partition("__mutmut_")[0]]
        for name in mutated.mutant_names
        if random.Random(f"{file.name} {name}").random() < share
    }


def confine(scratch: Path) -> None:
    if abi_version() < 1:
        sys.exit("This kernel has no Landlock, so broken code could write anywhere. Use one that has.")
    with Ruleset(handled_net=AccessNet(0), scoped=Scope.SIGNAL) as ruleset:
        ruleset.allow_path("/", AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE)
        ruleset.allow_path("/dev/null", AccessFS.WRITE_FILE)
        ruleset.allow_path("/dev/shm", ~AccessFS(0))  # for the semaphores of mutmut's own pool
        ruleset.allow_path(scratch, ~AccessFS(0))
        ruleset.restrict()


def run_mutmut(names: list[str], scratch: Path) -> None:
    mutated = Path("mutants/src").absolute()
    mutated.mkdir(parents=True)  # Python forgets a folder of its path that is missing when it starts
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch / "home"),
        "TMPDIR": str(scratch / "tmp"),
        "PYTHONPATH": str(mutated),
        "LANG": "C.UTF-8",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # Looking for them is slow, and only mutmut may time a test out.
    }
    command = [Path(sys.executable).with_name("mutmut"), "run", "--max-children", "1", *names]
    with (scratch / "mutmut.log").open("wb") as log:
        if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode:
            sys.exit(f"mutmut failed. See {log.name}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("preset", choices=PRESETS)
    parser.add_argument("scratch", type=Path, help="a folder of its own, outside the checkout")
    parser.add_argument("--files", nargs="+", help="files or folders to break, instead of the preset's")
    parser.add_argument("--tests", nargs="+", help="what pytest is given, instead of the preset's")
    parser.add_argument("--share", type=float, default=1.0, help="try only a seeded sample of this size")
    options = parser.parse_args()
    preset, scratch = PRESETS[options.preset], options.scratch.resolve()
    record = scratch / "killed.json"
    if scratch.is_relative_to(ROOT.resolve()) or (any(scratch.glob("*")) and not record.exists()):
        parser.error("SCRATCH must be outside the checkout, and empty or from an earlier run")
    for name in ("home", "tmp"):
        (scratch / name).mkdir(parents=True, exist_ok=True)
    killed = json.loads(record.read_bytes()) if record.exists() else {}
    record.write_text(json.dumps(killed))

    files = []
    for path in (ROOT / name for name in options.files or preset["files"]):
        files += [PACKAGE / file.relative_to(ROOT) for file in (sorted(path.rglob("*.py")) or [path])]
    confine(scratch)
    copy_checkout(scratch / "copy", files, options.tests or preset["tests"])
    os.chdir(scratch / "copy")
    mutants = {file: mutants_of(file, options.share) for file in files}
    hashes = {name: code for found in mutants.values() for name, code in found.items()}
    if pending := [name for name, code in hashes.items() if killed.get(name) != code]:
        print(f"Trying {len(pending)} of {len(hashes)} mutants. Progress is in {scratch}/mutmut.log.", flush=True)
        run_mutmut(pending, scratch)

    outcomes = dict.fromkeys(hashes, "killed")
    for file, found in mutants.items():
        for name in (name for name in found if name in pending):
            codes = json.loads(Path("mutants", f"{file}.meta").read_bytes())["exit_code_by_key"]
            outcomes[name] = status_by_exit_code[codes[name]]
            if outcomes[name] != "killed":
                diff = get_diff_for_mutant(name, path=file).splitlines()[2:]
                print(f"# {name}: {outcomes[name]}", *(line for line in diff if line.startswith(("-", "+"))), sep="\n")
    record.write_text(json.dumps(killed | {name: hashes[name] for name in hashes if outcomes[name] == "killed"}))
    report("mutants", str(len(hashes)))
    counts = Counter(outcomes.values())
    for outcome in dict.fromkeys(["killed", "timeout", "survived", *counts]):
        report(outcome, str(counts[outcome]))
    report_unmutated(files)


if __name__ == "__main__":
    main()
