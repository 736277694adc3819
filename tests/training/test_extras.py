import subprocess
import sys

import pytest

PROGRAM = """
import sys

sys.modules.update(dict.fromkeys(["gensim", "mido", "pycocoevalcap", "tensorboard", "timm", "torchvision"]))
import act_app.cli.evaluate, act_app.cli.train
import act_training.data.dry_run, act_training.finetune.train, act_training.paper.train, act_training.train
"""


@pytest.mark.slow
def test_fine_tuning_checking_and_evaluating_import_nothing_of_the_research_extra():
    child = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
