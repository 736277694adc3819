"""Fetch an encoder's initial weights from the model hub, and say so first."""

from pathlib import Path

from act_core.errors import cause_of
from act_core.model_store.download import byte_counter
from act_core.runtime.process import disable_telemetry
from act_training.extras import require
from act_training.progress import Note, ProgressTimer, Report

HUB_FILES = ("model.safetensors", "pytorch_model.bin")


def repository_of(name: str) -> tuple[str, str | None]:
    """The hub id of a timm name or a hub id, and its licence if timm gives one."""
    if "/" in name:
        return name, None
    require("timm", f"the timm model {name}")
    import timm

    config = timm.get_pretrained_cfg(name) if timm.is_model(name) else None
    if config is None or not config.hf_hub_id:
        raise ValueError("it is not a file, folder, installed model, timm model or hub id")
    return config.hf_hub_id, config.license


def fetch_weights(repository: str, report: Report) -> Path:
    disable_telemetry()
    from huggingface_hub import try_to_load_from_cache

    for file in HUB_FILES:
        if isinstance(cached := try_to_load_from_cache(repository, file), str):
            return Path(cached)
    causes = []
    for file in HUB_FILES:
        try:
            return _download(repository, file, report)
        except Exception as error:  # the hub's client raises its transport's errors, which vary by release
            causes.append(cause_of(error).partition("\n")[0])
    raise ValueError(
        f"it could not be fetched from the model hub ({causes[0]}). "
        "To train without it, pass --set encoder.start=scratch"
    )


def _download(repository: str, file: str, report: Report) -> Path:
    from huggingface_hub import hf_hub_download

    megabytes = round((hf_hub_download(repository, file, dry_run=True).file_size or 0) / 1e6)
    report(
        Note(
            f"Downloading {repository} ({megabytes:,} MB) from the model hub, for the encoder's initial "
            "weights. To train without them, stop and pass --set encoder.start=scratch."
        )
    )
    timer = ProgressTimer("Downloading (MB)", megabytes)
    counter = byte_counter(lambda count: report(timer.at(min(round(count / 1e6), megabytes))))
    return Path(hf_hub_download(repository, file, tqdm_class=counter))
