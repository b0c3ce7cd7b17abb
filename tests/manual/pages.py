"""Does what a page of the manual tells its reader to do."""

import re
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

from bench.audit.browser import chromium

ROOT = Path(__file__).parents[2]
SERVER = "http://localhost:8000/v1"


def blocks(page):
    """The language and the text of each fenced block."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", text)


@dataclass
class Reader:
    """Works in `folder` with the programs in `programs`, and has a model at `base_url`."""

    programs: Path
    folder: Path
    base_url: str = SERVER

    def follow(self, page, more_settings=""):
        """Gives all that was printed. A block that opens with a file's name is that file."""
        printed = []
        for language, block in blocks(page):
            text = block.replace(SERVER, self.base_url)
            if language == "diff":
                self._patch(text)
            elif named := re.match(r"# (\S+\.(?:toml|py))\n", text):
                (self.folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / named[1]).write_text(text + more_settings, encoding="utf-8")
            elif language == "python":
                printed.append(self.run("python", "-c", text))
            elif language == "sh":
                lines = (shlex.split(line, comments=True) for line in text.splitlines())
                printed += [self._type(words) for words in lines if words]
        return "".join(printed)

    def start(self, program, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen([self.programs / program, *arguments], cwd=self.folder, **pipes)

    def run(self, *words, status=0):
        with self.start(*words) as process:
            output, _ = process.communicate()
        assert process.returncode == status, f"{shlex.join(words)}\n{output}"
        return output

    def _type(self, words):
        if words[0] == "make":  # These need a clone, and one of them runs this very test.
            assert re.search(rf"(?m)^{shlex.join(words)}( #.*)?$", (ROOT / ".ci/run").read_text())
            return ""
        return self._accept_all(words) if words[1] == "review" else self.run(*words)

    def _accept_all(self, words):
        with self.start(*words, "--port", "0") as server, chromium() as browser:
            try:
                page = browser.new_page()
                page.goto(re.search(r"http\S+", server.stdout.readline())[0])
                total = int(re.search(r"of (\d+)", page.locator(".place").inner_text())[1])
                for number in range(1, total + 1):
                    expect(page.locator(".place")).to_contain_text(f"{number} of", timeout=20_000)
                    page.wait_for_selector("#item[aria-busy=false]")
                    page.keyboard.press("a")
                expect(page.locator("#saved")).to_have_text("Saved", timeout=20_000)
            finally:
                server.send_signal(signal.SIGTERM)
            return server.communicate()[0]

    def _patch(self, diff):
        """A file's name, then lines to keep and lines to add."""
        name, *lines = diff.splitlines()
        path = self.folder / name.removeprefix("# ")
        before = "".join(f"{line[1:]}\n" for line in lines if line[0] != "+")
        after = "".join(f"{line[1:]}\n" for line in lines if line[0] != "-")
        text = path.read_text(encoding="utf-8")
        assert text.count(before) == 1, diff
        path.write_text(text.replace(before, after), encoding="utf-8")
