"""From tagged windows to captions.

`analysis` runs the stages in order: `segmentation`, `spans`, `cues`, and `generation`, which is a
`beam_search` under `constraints`. `batches` does that for many files.
"""
