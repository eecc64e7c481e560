"""Write docs/api-coverage.md: `python -m conformance.api_coverage`."""

import textwrap
from pathlib import Path

import tf1compat as tf
from conformance import public_api

PAGE = Path(__file__).parent.parent / "docs" / "api-coverage.md"
INTRODUCTION = """\
# API coverage

tf1compat has {have:,} of the {total:,} public names below, which are TensorFlow 1.15's own listing of each namespace.
Of `tf.contrib`, only the parts that tf1compat provides are counted. A name that is present may still refuse an
argument that it does not implement. `tf1compat --check script.py` lists the missing names that a program uses.

`python -m conformance.api_coverage` writes this page.

| namespace | present | of | share |
|---|--:|--:|--:|
"""


def page():
    """Return the page's text."""
    table, gaps, absent, have, total = [], [], [], 0, 0
    for namespace, names in sorted(public_api.read_table().items()):
        label, found = f"tf.{namespace}".rstrip("."), public_api.provided(tf, namespace, names)
        have, total = have + len(found), total + len(names)
        if not found:
            absent.append(f"`{label}` ({len(names)})")
            continue
        table.append(f"| `{label}` | {len(found)} | {len(names)} | {100 * len(found) // len(names)}% |\n")
        if missing := [f"`{name}`" for name in names if name not in found]:
            gaps.append(textwrap.fill(f"**{label}**: {', '.join(missing)}", 120) + "\n")
    return "\n".join(
        [
            INTRODUCTION.format(have=have, total=total) + "".join(table),
            "## Missing names\n",
            *gaps,
            "## Missing namespaces\n\nEach with its number of names.\n",
            textwrap.fill(", ".join(absent), 120) + "\n",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
