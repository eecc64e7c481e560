"""TensorFlow's file formats: messages, records, checkpoints and events. Nothing here knows of graphs."""
