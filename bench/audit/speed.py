"""Times the review page in Chromium: `python -m bench.audit.speed [DIR]`.

It judges the batch, so give it a copy. Without a folder it makes a run of 115,000 chains.
"""

import sys
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from bench.audit.browser import chromium, served
from bench.audit.runs import made_up, write_run

# From the key to the first frame after the next chain's pictures are decoded.
_NEXT = """async (keys) => {
  const start = performance.now();
  const replaced = new Promise((done) => new MutationObserver(() => queue.shown && done())
    .observe(document.querySelector("#item"), {childList: true}));
  for (const key of keys) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  }
  await replaced;
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
_FILTER = """async (fields) => {
  const form = document.querySelector("#filters"), start = performance.now();
  form.reset();
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  await filter(0);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
_FILTERS = (
    {"source": "openstax"},
    {"gate": "gain"},
    {"low": "0.6", "high": "0.9", "order": "lowest"},
    {"search": "tension kept-7"},
)
_CHAINS = 25
_READING_MILLISECONDS = 1000


def measure(folder: Path) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        inspector = browser.new_browser_cdp_session()

        def processor() -> float:
            found = inspector.send("SystemInfo.getProcessInfo")["processInfo"]
            return 1000 * sum(each["cpuTime"] for each in found)

        def timed(name: str, script: str, argument: object, repeats: int, pause: int = 0) -> None:
            times, before = [], processor()
            for _ in range(repeats):
                page.wait_for_timeout(pause)
                times.append(page.evaluate(script, argument))
            print(
                f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms; "
                f"Chromium's processes work {(processor() - before) / repeats:.0f} ms"
            )

        started = perf_counter()
        with served(folder, "--reviewer", "timer") as (url, server):
            page.goto(url)
            page.wait_for_selector("article")
            print(f"From the command to the first chain: {perf_counter() - started:.1f} s")
            timed("Accept", _NEXT, "a", _CHAINS, _READING_MILLISECONDS)
            page.click("[data-tab=browse]")
            page.wait_for_selector("[name=gate] option:nth-child(2)", state="attached")
            for fields in _FILTERS:
                timed(f"Filter {fields}", _FILTER, fields, 3)
            page.click("[data-tab=batch]")
            timed(
                "Reject, as the shards are rewritten", _NEXT, "r1", _CHAINS, _READING_MILLISECONDS
            )
            server.terminate()
            server.communicate()


def main() -> None:
    if len(sys.argv) > 1:
        return measure(Path(sys.argv[1]))
    sizes = {"openstax": 50_000, "arxiv": 30_000, "design": 20_000, "oogiri": 15_000}
    accepted = chain.from_iterable(map(made_up, sizes, sizes.values()))
    outcomes = chain(accepted, made_up("openstax", 5000, "interleaved/no-image"))
    with TemporaryDirectory() as scratch:
        return measure(write_run(Path(scratch), outcomes))


if __name__ == "__main__":
    main()
