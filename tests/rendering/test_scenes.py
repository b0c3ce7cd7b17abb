import json
import string
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image

from interleave.rendering.scenes import is_illustrative
from tests.rendering.runs import causes, chain, picture, render, stored, write_run, writer

MEADOW = "A hiker's tent in a meadow at dawn."
SCENE = {"kind": "scene", "prompt": "a tent in a meadow"}


@contextmanager
def image_server(status, answer, png=b""):
    """`answer` may be a function of the request and the port, which gives the status too."""
    requests = []

    class Routes(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/picture":
                return self.send_error(404)
            requests.append((self.path, self.headers["Authorization"]))
            return self.send(200, png)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append((self.path, json.loads(body)))
            made = answer(requests[-1][1], self.server.server_port) if callable(answer) else None
            code, reply = made or (status, answer)
            self.send(code, json.dumps(reply).encode())

        def send(self, code, data):
            self.send_response(code)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Routes) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield {"name": "painter", "base_url": url, "retries": 0}, requests
        finally:
            server.shutdown()


def painted(tmp_path):
    encoded = b64encode(picture(tmp_path / "scene.png").read_bytes()).decode()
    return {"data": [{"b64_json": encoded}], "usage": {"input_tokens": 10, "output_tokens": 1000}}


def test_a_served_scene_is_priced_and_paid_for_once(tmp_path):
    run = write_run(tmp_path / "run", chain("one", MEADOW), chain("two", MEADOW))
    with writer(SCENE) as server, image_server(200, painted(tmp_path)) as (scenes, requests):
        settings = {"scenes": scenes | {"input_price": 0, "output_price": 40}}
        first = render(run, server, render=settings)
        stored(run)["one"][0].path.unlink()
        second = render(run, server, render=settings)
    assert (first.made, second.made) == ({"scene": 2}, {"scene": 2})
    assert first.spent.cost == pytest.approx(0.04)
    body = {"model": "painter", "prompt": SCENE["prompt"], "output_format": "png"}
    assert requests == [("/v1/images/generations", body | {"response_format": "b64_json"})]


@pytest.mark.parametrize(
    ("host", "failures"), [("127.0.0.1", {}), ("localhost", {"spec/scene": 1})]
)
def test_a_url_is_fetched_without_the_key_if_it_is_the_servers(
    tmp_path, monkeypatch, host, failures
):
    def answer(body, port):
        if "response_format" in body:
            return 400, {"error": {"message": "Unknown parameter: 'response_format'."}}
        return 200, {"data": [{"url": f"http://{host}:{port}/picture"}]}

    monkeypatch.setenv("PAINTER_KEY", "a-key")
    run, png = write_run(tmp_path, chain("one", MEADOW)), picture(tmp_path / "a.png").read_bytes()
    with writer(SCENE) as server, image_server(200, answer, png) as (scenes, requests):
        settings = {"scenes": scenes | {"api_key_env": "PAINTER_KEY"}}
        assert causes(render(run, server, render=settings)) == failures
    assert requests[2:] == ([] if failures else [("/picture", None)])


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (400, {"error": {"code": "moderation_blocked", "message": "No."}}, "spec/refusal"),
        (200, {"data": [{"url": "elsewhere"}]}, "spec/scene"),
        (200, {"data": [{"b64_json": "AAAA"}]}, "spec/scene"),
    ],
)
def test_a_scene_that_fails_is_not_ordered_again(tmp_path, status, answer, cause):
    run = write_run(tmp_path, chain("one", MEADOW))
    with writer(SCENE) as server, image_server(status, answer) as (scenes, requests):
        for attempts in (1, 2):
            summary = render(run, server, render={"scenes": scenes, "attempts": attempts})
            assert causes(summary) == {cause: 1}
    assert len(requests) == 1


def test_geometry_never_reaches_the_image_model(tmp_path):
    run = write_run(
        tmp_path / "run", chain("one", "A block on a ramp, with its weight as an arrow.")
    )
    with writer(SCENE) as server, image_server(200, painted(tmp_path)) as (scenes, requests):
        assert causes(render(run, server, render={"scenes": scenes})) == {"spec/invalid": 1}
    assert not requests


@pytest.mark.parametrize(
    "description", ["A 5 kg cat.", "A cat at P.", "A cat, labelled.", "A triangle.", "直角三角形"]
)
def test_what_is_not_illustrative(description):
    assert not is_illustrative(description)


def tiny_pipeline(folder):
    """Stable Diffusion's real classes, with random weights."""
    import diffusers
    import torch
    import transformers

    torch.manual_seed(0)
    words = ["<|startoftext|>", "<|endoftext|>", *string.ascii_lowercase]
    words += [f"{letter}</w>" for letter in string.ascii_lowercase]
    vocabulary = {word: place for place, word in enumerate(words)}
    text = transformers.CLIPTextConfig(
        vocab_size=len(words),
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        bos_token_id=0,
        eos_token_id=1,
    )
    small = {"block_out_channels": (8,), "norm_num_groups": 4, "layers_per_block": 1}
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(**small),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer(vocabulary, [], model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            sample_size=64,
            down_block_types=("CrossAttnDownBlock2D",),
            up_block_types=("CrossAttnUpBlock2D",),
            cross_attention_dim=8,
            attention_head_dim=2,
            **small,
        ),
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return str(folder)


def test_diffusers_paints_a_scene(tmp_path):
    pytest.importorskip("diffusers")
    scenes = {"name": tiny_pipeline(tmp_path / "model"), "size": "32x16", "steps": 2}
    run = write_run(tmp_path / "run", chain("one", MEADOW))
    with writer(SCENE) as server:
        assert render(run, server, render={"scenes": scenes}).made == {"scene": 1}
    assert Image.open(stored(run)["one"][0].path).size == (32, 16)
