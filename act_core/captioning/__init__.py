"""From windows of sound to captions, in this order: engine, evidence, segmentation, selection, writing."""
