"""SFT on the rows of a `trl` export."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from clot.training import read_record
from interleave.api.training import sft
from interleave.cli import app
from schemas.errors import InterleaveError
from tests.clot.tiny_models import noise, text_model, vision_model

PICTURE = {"type": "image", "text": None}


def turn(role, *parts):
    content = [{"type": "text", "text": it} if isinstance(it, str) else it for it in parts]
    return {"role": role, "content": content}


def write(file, rows):
    file.parent.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows), file)


def test_pictures_are_seen_and_stay_out_of_the_loss(tmp_path):
    base = vision_model(tmp_path / "base")
    messages = [
        turn("user", "Solve ", PICTURE),
        turn("assistant", "[IMAGE] <image>"),
        turn("user", PICTURE),
        turn("assistant", "[TEXT] 4"),
    ]

    def trained(seed):
        path = noise(tmp_path / "a.png", seed)
        image = {"bytes": Path(path).read_bytes(), "path": "a.png"}
        good = {"messages": messages, "images": [image, image]}
        bad = [
            good | {"images": [image, {"bytes": None, "path": path}]},
            good | {"images": [image, {"bytes": b"no picture", "path": None}]},
            good | {"messages": [turn("tool", "x")]},
        ]
        export, out = tmp_path / f"export{seed}", tmp_path / f"out{seed}"
        write(export / "open/train/part-00000.parquet", [good, *bad])
        write(export / "open/validation/part-00000.parquet", [good])
        write(export / "non-commercial/train/part-00000.parquet", [good])
        command = ["clot", "sft", str(export), "--model", base, "--out", str(out)]
        done = CliRunner().invoke(app, command)
        assert done.exit_code == 0, done.exception
        assert "Left out 3 rows: missing picture, unreadable picture, bad row" in done.output
        assert "the non-commercial data is left out" in done.output
        assert not list(out.glob(".training-pictures"))
        return read_record(out)

    first, second = trained(0), trained(1)
    assert first.tokens == len("[IMAGE] <image>[TEXT] 4") + 2
    assert first.losses[1] != pytest.approx(second.losses[1], abs=1e-3)
    assert first.validation_losses[1] < first.validation_losses[0]


def test_an_export_of_descriptions_trains_a_text_model(tmp_path):
    messages = [{"role": "user", "content": "Solve."}, {"role": "assistant", "content": "4"}]
    write(tmp_path / "export/open/train/part-00000.parquet", [{"messages": messages}])
    sft(tmp_path / "export", text_model(tmp_path / "base"), tmp_path / "out")
    assert read_record(tmp_path / "out").tokens == 2


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(InterleaveError, match="holds no trl export"):
        sft(tmp_path, "model", tmp_path / "out")
    write(file := tmp_path / "open/train/part-00000.parquet", [{"text": "a"}])
    with pytest.raises(InterleaveError, match="has no messages"):
        sft(tmp_path, "model", tmp_path / "out")
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InterleaveError, match="not a whole Parquet file"):
        sft(tmp_path, "model", tmp_path / "out")
