"""Save a trained network: as a model for the app if it is ACT, or else as a folder for `evaluate`."""

from collections.abc import Collection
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
from act_core.ontology import ClassId, Ontology, audioset
from act_training.paper.network import Network, NetworkConfig

NETWORK_CONFIG = "network.json"
WEIGHTS = "network.safetensors"


def save_network(network: Network, folder: Path, card: str, trained_ids: Collection[ClassId]) -> None:
    """`trained_ids` are the classes whose scores mean something."""
    if model := _as_model(network):
        model.untrained_ids = [class_id for class_id in model.ontology.ids if class_id not in trained_ids]
        save_model(model, folder, card=card)
        return
    with staged(folder) as partial:
        partial.mkdir()
        weights = {name: weight.cpu().clone() for name, weight in network.state_dict().items()}
        save_file(weights, partial / WEIGHTS)
        (partial / NETWORK_CONFIG).write_text(network.config.model_dump_json(indent=1), encoding="utf-8")
        (partial / CARD).write_text(card, encoding="utf-8")


def is_network(folder: Path) -> bool:
    return (folder / NETWORK_CONFIG).is_file()


def load_network(folder: Path) -> Network:
    try:
        network = Network(NetworkConfig.model_validate_json((folder / NETWORK_CONFIG).read_bytes()))
        load_weights(network, load_file(folder / WEIGHTS))
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"{folder}: damaged model: {cause_of(error)}") from error
    return network.eval()


def _as_model(network: Network) -> Model | None:
    """None if the app cannot run this network."""
    config = network.config
    ontology = Ontology(config.classes)
    if config.encoder.kind != "act":
        return None
    if config.decoder and config.decoder.kind == "transformer":
        decoder_config = config.act_decoder
        writer = CaptionWriter(config.act_decoder, ontology.ids, network.vocabulary)
        writer.bridge.load_state_dict(network.bridge.state_dict())
        writer.decoder.load_state_dict(network.decoder.state_dict())
    elif not config.decoder and ontology.ids == audioset().ids:
        decoder_config = None
        writer = builtin_writer()
    else:
        return None
    model = Model(ModelConfig(tagger=config.act_encoder, decoder=decoder_config), ontology, writer)
    model.get_submodule("tagger.encoder").load_state_dict(network.encoder.state_dict())
    return model
