"""A loopback server that answers in vLLM's and SGLang's shapes with a model's real values."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from transformers import AutoModelForCausalLM

from tests.servers import failure


def real_answers(name):
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.no_grad()
    def scored(tokens):
        table = model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        values = table[range(len(tokens) - 1), tokens[1:]].tolist()
        return list(zip(values, tokens[1:], strict=True))

    def choice(tokens):
        places = [{token: {"logprob": value, "rank": 1}} for value, token in scored(tokens)]
        return {"text": "x", "prompt_logprobs": [None, *places]}

    def generation(tokens, start):
        triples = [(None, tokens[start], None), *((*each, None) for each in scored(tokens)[start:])]
        return {"text": "", "meta_info": {"input_token_logprobs": triples}}

    def answer(path, body):
        prompts = body.get("prompt") or body["input_ids"]
        if max(map(len, prompts)) >= model.config.max_position_embeddings:
            return failure(400, "This model's maximum context length is 512 tokens.")
        if path == "/v1/completions" and body["prompt_logprobs"] == 0:
            return 200, {}, {"choices": list(map(choice, prompts))}
        assert path == "/generate" and body["return_logprob"]
        return 200, {}, list(map(generation, prompts, body["logprob_start_len"]))

    return answer


@contextmanager
def scoring_server(answer):
    """Yields the base URL, and a list that gains each request's body and authorization."""
    requests = []

    class Routes(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(200, {}, {"data": [{"id": "served"}]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((body, self.headers["Authorization"]))
            self.send(*answer(self.path, body))

        def send(self, status, headers, body):
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, format, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Routes) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
