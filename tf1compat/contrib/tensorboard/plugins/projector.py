"""`tf.contrib.tensorboard.plugins.projector`: settings for TensorBoard's view of embeddings."""

import os
from typing import Any

from tf1compat.formats.message_file import write_message
from tf1compat.formats.messages import EmbeddingInfo, ProjectorConfig, SpriteMetadata

__all__ = ["EmbeddingInfo", "ProjectorConfig", "SpriteMetadata", "visualize_embeddings"]


def visualize_embeddings(summary_writer: Any, config: Any) -> None:
    """Write a ProjectorConfig into a FileWriter's directory."""
    write_message(os.path.join(summary_writer.get_logdir(), "projector_config.pbtxt"), config, as_text=True)
