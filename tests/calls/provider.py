"""A loopback provider that keeps its own bill, with a Batch API and an off switch."""

import asyncio
import json
import threading
from contextlib import contextmanager

from aiohttp import web

from tests.servers import answer_to_probe

MODEL = "mock"


def completion(body, finish="stop"):
    """Echoes the question. The prompt costs a token for every two bytes, half of them cached."""
    text = body["messages"][-1]["content"]
    prompt = 10 + len(json.dumps(body["messages"])) // 2
    usage = {"prompt_tokens": prompt, "completion_tokens": 20}
    usage["prompt_tokens_details"] = {"cached_tokens": prompt // 2}
    return {"choices": [{"message": {"content": text}, "finish_reason": finish}], "usage": usage}


def error(status, message="Oops", headers=None, **fields):
    return web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


def result(row, status=200, body=None):
    response = {"status_code": status, "request_id": "r", "body": body or completion(row["body"])}
    return {"id": "x", "custom_id": row["custom_id"], "response": response, "error": None}


class Provider:
    def __init__(self, loop):
        self._loop, self._runner, self.port = loop, None, 0
        self.asked, self.billed, self.inside, self.most_inside = [], 0, 0, 0
        self.files, self.jobs, self.probes = {}, [], 0

    @property
    def base_url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    async def answer(self, request, body):
        """Tests replace this."""
        return self.reply(body)

    def finish(self, rows):
        """A job's last state and its lines, or None while it runs. Tests replace this."""
        return {"status": "completed"}, [result(row) for row in reversed(rows)]

    async def created(self, request, job):
        return web.json_response(job)

    def reply(self, body, **options):
        made = completion(body, **options)
        self.billed += made["usage"]["prompt_tokens"] + made["usage"]["completion_tokens"]
        return web.json_response(made)

    def start(self):
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=1 << 28)
        app.add_routes(
            [
                web.get("/v1/models", self._models),
                web.post("/v1/chat/completions", self._chat),
                web.post("/v1/files", self._upload),
                web.get("/v1/files/{id}/content", self._content),
                web.post("/v1/batches", self._create),
                web.get("/v1/batches", self._list),
                web.get("/v1/batches/{id}", self._job),
            ]
        )
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=512).start()
        self.port = self._runner.addresses[0][1]

    async def _models(self, request):
        return web.json_response({"data": [{"id": MODEL}]})

    async def _chat(self, request):
        if probed := answer_to_probe(body := await request.json()):
            self.probes += 1
            self.billed += sum(probed[2]["usage"].values())
            return web.json_response(probed[2])
        self.asked.append(body)
        self.inside += 1
        self.most_inside = max(self.most_inside, self.inside)
        try:
            return await self.answer(request, body)
        finally:
            self.inside -= 1

    def _store(self, data):
        self.files[name := f"file-{len(self.files)}"] = data
        return name

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        assert form["file"].filename.endswith(".jsonl")
        with form["file"].file as file:
            return web.json_response({"id": self._store(file.read())})

    async def _content(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _create(self, request):
        job = await request.json() | {"id": f"batch_{len(self.jobs)}", "status": "validating"}
        assert (job["endpoint"], job["completion_window"]) == ("/v1/chat/completions", "24h")
        self.jobs.append(job)
        return await self.created(request, job)

    async def _list(self, request):
        """One to a page, so that paging is used."""
        names = [job["id"] for job in self.jobs]
        left = self.jobs[
            : names.index(request.query["after"]) if "after" in request.query else None
        ]
        return web.json_response({"data": left[-1:], "has_more": len(left) > 1})

    async def _job(self, request):
        job = next((job for job in self.jobs if job["id"] == request.match_info["id"]), None)
        if job is None:
            return error(404, "No such batch")
        if job["status"] == "validating":
            job["status"] = "in_progress"
        elif job["status"] == "in_progress" and (end := self.finish(self.rows(job))):
            job |= end[0]
            for field, good in (("output_file_id", True), ("error_file_id", False)):
                lines = [each for each in end[1] if _succeeded(each) == good]
                data = "".join(f"{json.dumps(each)}\n" for each in lines).encode()
                job[field] = self._store(data) if lines else None
            for usage in (e["response"]["body"]["usage"] for e in end[1] if _succeeded(e)):
                self.billed += usage["prompt_tokens"] + usage["completion_tokens"]
        return web.json_response(job)

    def rows(self, job):
        return [json.loads(line) for line in self.files[job["input_file_id"]].splitlines()]


def _succeeded(line):
    return bool(line["response"]) and line["response"]["status_code"] == 200


@contextmanager
def provider():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    (made := Provider(loop)).start()
    try:
        yield made
    finally:
        made.stop()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
