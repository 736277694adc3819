"""A trained network on disk: a model for the app if it is ACT, and else a folder for `evaluate` alone."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import CARD
from act_core.model_store.folder import builtin_writer, save_model
from act_core.model_store.model import Model, ModelConfig
from act_core.models.weights import load_weights
from act_core.models.writer import CaptionWriter
from act_core.ontology import Ontology, audioset
from act_training.paper.network import Design, Network

DESIGN, WEIGHTS = "network.json", "network.safetensors"


def save_network(network: Network, folder: Path, card: str) -> None:
    if model := _as_model(network):
        save_model(model, folder, card=card)
        return
    with staged(folder) as partial:
        partial.mkdir()
        save_file(
            {key: value.cpu().clone() for key, value in network.state_dict().items()}, partial / WEIGHTS
        )
        (partial / DESIGN).write_text(network.design.model_dump_json(indent=1), encoding="utf-8")
        (partial / CARD).write_text(card, encoding="utf-8")


def is_network(folder: Path) -> bool:
    return (folder / DESIGN).is_file()


def load_network(folder: Path) -> Network:
    try:
        network = Network(Design.model_validate_json((folder / DESIGN).read_bytes()))
        load_weights(network, load_file(folder / WEIGHTS))
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"{folder}: damaged model: {cause_of(error)}") from error
    return network.eval()


def _as_model(network: Network) -> Model | None:
    design = network.design
    ontology = Ontology(design.classes)
    if design.encoder.kind != "act":
        return None
    if design.decoder and design.decoder.kind == "transformer":
        config = design.act_decoder
        writer = CaptionWriter(design.act_decoder, ontology.ids, network.vocabulary)
        writer.bridge.load_state_dict(network.bridge.state_dict())
        writer.decoder.load_state_dict(network.decoder.state_dict())
    elif not design.decoder and ontology.ids == audioset().ids:
        config, writer = None, builtin_writer()
    else:
        return None
    model = Model(ModelConfig(tagger=design.act_encoder, decoder=config), ontology, writer)
    model.get_submodule("tagger.encoder").load_state_dict(network.encoder.state_dict())
    return model
