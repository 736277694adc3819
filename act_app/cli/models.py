"""`act-captioner models`."""

import sys
from argparse import Namespace

from act_app.cli.choices import download_bar
from act_core.meaning.models import (
    has_search_model,
    install_search_model,
    installed_search_models,
    remove_search_model,
)
from act_core.model_store.catalogue import (
    CLAP,
    EFFICIENTAT,
    FUSED,
    MINILM,
    SEARCH_MODELS,
    WHISPERS,
    default_model,
    free_name,
    installed_models,
    remove_model,
    rename_model,
)
from act_core.model_store.speakers import (
    SPEAKERS,
    has_speaker_model,
    remove_speaker_model,
    speaker_model_file,
)
from act_core.model_store.whispers import RECOMMENDED, install_whisper, installed_whispers, remove_whisper
from act_resources import sample_sounds

GET = "act-captioner models get"
SEARCH_ADVICE = {
    MINILM: "The window and `search --order relevance` now search by meaning.",
    CLAP: "It hears the library's sounds after the next batch, or while the window is open.",
}


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "list":
            print(*describe_models(), sep="\n")
        case "get" if arguments.name in WHISPERS:
            with download_bar() as progress:
                folder = install_whisper(arguments.name, arguments.source, progress)
            print(f"Installed {arguments.name} in {folder}. By default, --speech uses the largest installed.")
        case "get" if arguments.name in SEARCH_MODELS:
            with download_bar() as progress:
                folder = install_search_model(arguments.name, arguments.source, progress)
            print(f"Installed {arguments.name} in {folder}. {SEARCH_ADVICE[arguments.name]}")
        case "get" if arguments.name == SPEAKERS:
            _get_speakers(arguments)
        case "get":
            _get_efficientat(arguments)
        case "remove" if arguments.name in WHISPERS:
            remove_whisper(arguments.name)
            print(f"Removed {arguments.name}.")
        # A model that the user trained may have one of these names too.
        case "remove" if arguments.name in SEARCH_MODELS and has_search_model(arguments.name):
            remove_search_model(arguments.name)
            print(f"Removed {arguments.name}.")
        case "remove" if arguments.name == SPEAKERS and has_speaker_model():
            remove_speaker_model()
            print(f"Removed {SPEAKERS}.")
        case "remove":
            remove_model(arguments.name)
            print(f"Removed {arguments.name}. The default model is {default_model()}.")
        case "rename":
            rename_model(arguments.name, arguments.new_name)
        case "export":
            from act_core.model_store.archive import export_model

            export_model(arguments.name, arguments.file)
        case "import":
            from act_core.model_store.archive import import_model

            name = arguments.name or free_name(arguments.source.resolve().stem)
            print(f"Imported {name} into {import_model(arguments.source, name)}.")
        case "import-act":
            _import_act(arguments)
    return 0


def describe_models() -> list[str]:
    """A line for each installed model, and for each recommended one that is not installed."""
    models = installed_models()
    whispers = installed_whispers()
    default = default_model()
    width = max(len(name) for name in [RECOMMENDED, default, *(model.name for model in [*models, *whispers])])
    lines = []
    for model in models:
        summary = f"{model.summary} (default)" if model.name == default else model.summary
        lines.append(f"{model.name:{width}}  {model.megabytes:4.0f} MB  {summary}")
    if default == FUSED:
        lines.append(f"{FUSED:{width}}           Both of them together, which is the most accurate (default)")
    else:
        lines.append(f"{EFFICIENTAT:{width}}  not installed; for better captions: {GET} {EFFICIENTAT}")
    lines += [f"{model.name:{width}}  {model.megabytes:4.0f} MB  Spoken words" for model in whispers]
    if not whispers:
        lines.append(f"{RECOMMENDED:{width}}  not installed; for spoken words: {GET} {RECOMMENDED}")
    lines += [f"{one.name:{width}}  {one.megabytes:4.0f} MB  Search" for one in installed_search_models()]
    if not has_search_model(MINILM):
        lines.append(f"{MINILM:{width}}  not installed; to search by meaning: {GET} {MINILM}")
    if has_speaker_model():
        lines.append(f"{SPEAKERS:{width}}  {speaker_model_file().stat().st_size / 1e6:4.0f} MB  Who speaks")
    else:
        lines.append(f"{SPEAKERS:{width}}  not installed; to tell speakers apart: {GET} {SPEAKERS}")
    return lines


def _get_efficientat(arguments: Namespace) -> None:
    from act_core.model_store import import_efficientat

    if arguments.source:
        folder = import_efficientat.install_efficientat(arguments.source)
    else:
        with download_bar() as progress:
            folder = import_efficientat.fetch_efficientat(progress)
    print(f"Installed {EFFICIENTAT} in {folder}. By default, it now works together with the built-in model.")


def _get_speakers(arguments: Namespace) -> None:
    from act_core.model_store import import_speakers

    if arguments.source:
        folder = import_speakers.install_speaker_model(arguments.source)
    else:
        with download_bar() as progress:
            folder = import_speakers.fetch_speaker_model(progress)
    print(f"Installed {SPEAKERS} in {folder}. With --speakers, each spoken line now says who speaks.")


def _import_act(arguments: Namespace) -> None:
    from act_core import Captioner
    from act_core.model_store.import_act import import_act

    folder = import_act(
        arguments.checkpoint, arguments.vocabulary, name=arguments.name, heads=arguments.heads
    )
    print(f"Imported {arguments.name} into {folder}.", flush=True)
    if arguments.vocabulary.is_dir():
        print(
            "The vocabulary was rebuilt. If the caption below is nonsense, its order is wrong.",
            file=sys.stderr,
        )
    sample = sample_sounds()[0]
    print(f"Test caption for {sample.name}: {Captioner(folder).caption(sample).caption}")
