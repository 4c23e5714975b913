"""The caller's filters on a result's layer and position."""

from typing import NamedTuple

from resolver.geometry import Box, Located, boxes_around, km_between


class Circle(NamedTuple):
    lat: float
    lon: float
    km: float


class Scope(NamedTuple):
    """A result must pass each filter that is set. If the box's west exceeds its east, it crosses the antimeridian."""

    layers: frozenset[str] = frozenset()
    box: Box | None = None
    circle: Circle | None = None

    def admits(self, layer: str, point: Located) -> bool:
        return self.has_layer(layer) and self.holds(point)

    def has_layer(self, layer: str) -> bool:
        return not self.layers or layer in self.layers

    def holds(self, point: Located) -> bool:
        if self.circle and km_between(self.circle, point) > self.circle.km:
            return False
        return not self.box or any(box.holds(point) for box in self.boxes())

    def boxes(self) -> list[Box]:
        """Boxes that cover the area, or none if it is the whole world."""
        if box := self.box:
            return [box] if box.west <= box.east else [box._replace(east=180), box._replace(west=-180)]
        return boxes_around(self.circle, self.circle.km) if self.circle else []


UNFILTERED = Scope()
