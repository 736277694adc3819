"""Train the alert head: python -m act_training.alerts CORPUS RUN. It writes RUN/alerts.safetensors."""

import argparse
import sys
from pathlib import Path

from act_core.errors import CaptionerError
from act_training.alerts.embeddings import SHARD_SIZE
from act_training.alerts.train import train_alert_head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--shards", type=int, default=18, help=f"of {SHARD_SIZE:,} windows each")
    parser.add_argument("--start-from", type=Path, metavar="HEAD", help="an earlier alerts.safetensors")
    arguments = parser.parse_args()
    try:
        train_alert_head(arguments.corpus, arguments.run, arguments.shards, arguments.start_from)
    except CaptionerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
