"""The tagger networks that a model folder can hold, by the `kind` in its config.json."""

from act_core.tagging.act import ActNetwork
from act_core.tagging.efficientat import EfficientAtNetwork
from act_core.tagging.ensemble import EnsembleNetwork
from act_core.tagging.joint import JointNetwork
from act_core.tagging.network import TaggerNetwork

NETWORKS: dict[str, type[TaggerNetwork]] = {
    "act": ActNetwork,
    "efficientat": EfficientAtNetwork,
    "ensemble": EnsembleNetwork,
    "joint": JointNetwork,
}
