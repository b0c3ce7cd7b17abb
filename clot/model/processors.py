"""A vision-language model's processor, for still pictures."""

from pathlib import Path
from typing import Any

from transformers import PROCESSOR_MAPPING
from transformers.utils.import_utils import is_torchvision_available

from schemas.pretrained import load_processor, loading


def picture_processor(name: str, config: Any) -> Any:
    """Qwen-VL's and InternVL's would need torchvision, only for videos."""
    if not config.model_type.startswith(("qwen", "internvl")) or is_torchvision_available():
        return load_processor(name)
    with loading(name):
        return without_video(PROCESSOR_MAPPING[type(config)]).from_pretrained(
            name, trust_remote_code=False
        )


def without_video(kind: Any) -> Any:
    parts = [part for part in kind.get_attributes() if part != "video_processor"]

    def save_pretrained(self: Any, folder: Path) -> None:
        kind.save_pretrained(self, folder)
        # Where torchvision is installed, the missing part is loaded from this file.
        self.image_processor.save_pretrained(folder)

    members = {"get_attributes": staticmethod(lambda: parts), "save_pretrained": save_pretrained}
    return type(kind.__name__, (kind,), members)
