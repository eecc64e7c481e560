"""Programs older than absl's own flags use some of their names, most often `log_dir`."""

from absl import flags


def yield_absl_flags() -> None:
    """Let a later definition replace any flag that absl itself has defined so far."""
    for module, defined in flags.FLAGS.flags_by_module_dict().items():
        if module.startswith("absl."):
            for flag in defined:
                flag.allow_override = True
