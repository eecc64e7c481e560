"""`tf.contrib.image`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.image.components import connected_components
    from tf1compat.contrib.image.flows import dense_image_warp
    from tf1compat.contrib.image.matching import bipartite_match
    from tf1compat.contrib.image.projections import (
        angles_to_projective_transforms,
        compose_transforms,
        flat_transforms_to_matrices,
        matrices_to_flat_transforms,
        rotate,
        transform,
        translate,
        translations_to_projective_transforms,
    )
    from tf1compat.contrib.image.splines import interpolate_spline, sparse_image_warp

__getattr__, __dir__ = lazy(__name__)
