"""Train the search head: python -m act_training.search CORPUS RUN. It writes RUN/search.safetensors."""

import argparse
import sys
from pathlib import Path

from act_core.errors import CaptionerError, ModelError
from act_core.meaning.models import sentence_encoder
from act_resources import SEARCH_HEAD
from act_training.search.examples import read_examples, sketch_examples
from act_training.search.fitting import fit_head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    try:
        if not (encoder := sentence_encoder()):
            raise ModelError("this needs MiniLM. Fetch it with: act-captioner models get minilm")
        arguments.run.mkdir(parents=True, exist_ok=True)
        examples = read_examples(arguments.corpus)
        sketches, encoder_hash = sketch_examples(examples, arguments.run)
        fit_head(examples, sketches, encoder.encode, encoder_hash).save(arguments.run / SEARCH_HEAD.name)
    except CaptionerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
