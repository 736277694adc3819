"""`act-captioner models`."""

import sys
from argparse import Namespace

from tqdm import tqdm

from act_core.store.catalogue import (
    EFFICIENTAT,
    default_model,
    free_name,
    installed_models,
    remove_model,
    rename_model,
)
from act_resources import sample_sounds


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "list":
            print(*describe_models(), sep="\n")
        case "get":
            _get(arguments)
        case "remove":
            remove_model(arguments.name)
            print(f"Removed {arguments.name}. The default model is {default_model()}.")
        case "rename":
            rename_model(arguments.name, arguments.new_name)
        case "export":
            from act_core.store.archive import export_model

            export_model(arguments.name, arguments.file)
        case "import":
            from act_core.store.archive import import_model

            name = arguments.name or free_name(arguments.source.resolve().stem)
            print(f"Imported {name} into {import_model(arguments.source, name)}.")
        case "import-act":
            _import_act(arguments)
    return 0


def describe_models() -> list[str]:
    models, default = installed_models(), default_model()
    width = max(len(EFFICIENTAT), *(len(model.name) for model in models))
    lines = [
        f"{model.name:{width}}  {model.megabytes:4.0f} MB  {model.summary}"
        + " (default)" * (model.name == default)
        for model in models
    ]
    if default != EFFICIENTAT:
        lines.append(
            f"{EFFICIENTAT:{width}}  not installed; more accurate: act-captioner models get efficientat"
        )
    return lines


def _get(arguments: Namespace) -> None:
    from act_core.store import import_efficientat

    if arguments.source:
        folder = import_efficientat.install_efficientat(arguments.source)
    else:
        with tqdm(total=import_efficientat.MN10.size, unit="B", unit_scale=True, leave=False) as bar:
            folder = import_efficientat.fetch_efficientat(lambda done, _: bar.update(done - bar.n))
    print(f"Installed {EFFICIENTAT} in {folder}. It is now the default model.")


def _import_act(arguments: Namespace) -> None:
    from act_core import Captioner
    from act_core.store.import_act import import_act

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
    print(f"Its caption for the sample {sample.name}: {Captioner(folder).caption(sample).caption}")
