"""A scene painted in squares that are kept, so that panning paints only what comes newly into view."""

import math
from collections.abc import Iterator, Set

from PySide6.QtGui import QImage

from engine.drawing.marks import Placement, raster
from engine.drawing.tree.scene import Scene
from gui.kit.images import image_of

SIDE = 256
_MOST_KEPT = 300
_SMALLEST_READABLE_SCALE = 0.3


class Tiles:
    def __init__(self, scene: Scene, scale: float, lit: Set[int]) -> None:
        """`scale` is in device pixels per point."""
        self.scene, self.scale, self.lit = scene, scale, lit
        self._kept: dict[tuple[int, int], QImage] = {}

    def covering(self, left: int, top: int, width: int, height: int) -> Iterator[tuple[int, int, QImage]]:
        """Each tile with its corner, in device pixels from the layout's origin."""
        for row in range(top // SIDE, math.ceil((top + height) / SIDE)):
            for column in range(left // SIDE, math.ceil((left + width) / SIDE)):
                corner = column * SIDE, row * SIDE
                # Taken out and put back, so that the first is always the one longest unused.
                tile = self._kept.pop(corner) if corner in self._kept else self._painted(*corner)
                self._kept[corner] = tile
                if len(self._kept) > _MOST_KEPT:
                    del self._kept[next(iter(self._kept))]
                yield *corner, tile

    def _painted(self, left: int, top: int) -> QImage:
        scene, scale = self.scene, self.scale
        region = ((left - 2) / scale, (top - 2) / scale, (SIDE + 4) / scale, (SIDE + 4) / scale)
        if scale < _SMALLEST_READABLE_SCALE:
            marks, at = scene.sketch(region, scale, scale), Placement(-left, -top)
        else:
            marks, at = scene.marks(region, self.lit), Placement(-left, -top, scale)
        return image_of(raster(marks, at, SIDE, SIDE, scene.theme.background))
