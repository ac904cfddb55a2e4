"""Runs what the manual shows, page by page, in an empty folder beside the examples.

Blocks of `sh` and `python` are run, and a block after `<!-- file: NAME -->` is saved. A command
must exit 0 unless its comment says otherwise. In a block of `console`, a command must also print
what follows it, where `...` stands for anything. Blocks of `text` need an install or a cluster.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipelines import differential, mutation, report
from tests.support.runs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {"mutation": mutation, "differential": differential, "report": report}
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def run_line(line):
    words = shlex.split(
        line.replace("./run_local.sh", "quantum-transforms mutation"), comments=True
    )
    assert words[0] == "quantum-transforms"
    assert COMMANDS[words[1]].main(words[2:]) == exit_code_of(line), line


def exit_code_of(line):
    return int(code[1]) if (code := re.search(r"# exits (\d)", line)) else 0


def run_session(text):
    for line, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        command = [Path(sys.executable).with_name(program), *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        pattern = ".*".join(re.escape(part.strip("\n")) for part in output.split("..."))
        assert re.search(pattern, done.stdout, re.DOTALL), done.stdout + done.stderr
        assert done.returncode == exit_code_of(line), line


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(sh|python)", page.read_text())],
    ids=lambda page: page.name,
)
def test_what_a_page_shows_works(page, tmp_path, monkeypatch):
    # The tutorial runs pytest, which would collect their tests too.
    if "examples" in page.read_text():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "python":
            exec(text, namespace)
        elif language == "console":
            run_session(text)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run_line(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("command", [mutation, differential])
def test_the_reference_has_every_flag(command, capsys):
    with pytest.raises(SystemExit):
        command.main(["--help"])
    flags = set(re.findall(r"^  (--\w+)", capsys.readouterr().out, re.MULTILINE))
    assert len(flags) > 10
    assert flags <= set(re.findall(r"--\w+", (ROOT / "docs/commands.md").read_text()))


def test_the_architecture_page_names_files_that_exist():
    paths = set(re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text()))
    assert len(paths) > 40
    for path in paths - {"engines/bits.py"}:
        assert (ROOT / path).exists() or (ROOT / "quantum_transforms" / path).exists(), path
