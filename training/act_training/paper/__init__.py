"""The paper's recipes: tagging, captioning, baselines and comparisons."""
