"""Endless faces and non-faces, varied from the few pictures that scikit-image ships."""

import numpy as np
from network import WINDOW, Floats
from scipy import ndimage
from skimage import color, data, draw, transform, util

FACE_COUNT = 100  # lfw_subset holds the faces first, then as many backgrounds.


def _load_backgrounds() -> list[Floats]:
    """Pictures without a human face. `astronaut` is kept out, as the demo runs on it."""
    pictures = [
        data.brick(),
        data.camera()[200:],  # Below the photographer's head.
        data.chelsea(),
        data.coffee(),
        data.coins(),
        data.grass(),
        data.gravel(),
        data.immunohistochemistry(),
        data.rocket(),
        data.stereo_motorcycle()[0],
        data.text(),
    ]
    greys = (color.rgb2gray(picture) if picture.ndim == 3 else picture for picture in pictures)
    return [util.img_as_float32(grey) for grey in greys]


class Samples:
    """Every method returns [picture, row, column], with brightness from 0 to 1."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        faces = data.lfw_subset()[:FACE_COUNT].astype(np.float32)
        self._faces = np.concatenate([faces, faces[:, :, ::-1]])
        pictures = _load_backgrounds() + [self._clutter() for _ in range(8)]
        self._backgrounds = [
            transform.rescale(picture, scale, anti_aliasing=True)
            for picture in pictures
            for scale in (1, 0.6, 0.35, 0.2)
        ]

    def faces(self, count: int) -> Floats:
        """Faces off centre by up to half a stride, and off size by up to half a pyramid level."""
        zoom = self._rng.uniform(0.88, 1.16, count)
        shift = self._rng.uniform(-2.2, 2.2, (count, 2))
        return self._relight(self._place(zoom, shift, self._rng.normal(0, 0.12, count)))

    def near_misses(self, count: int) -> Floats:
        """Parts of faces and overturned faces, so that being cut from LFW is no clue."""
        kind = self._rng.integers(3, size=count)
        zoom = np.where(kind == 0, self._rng.uniform(1.8, 3, count), 1)
        distance = np.where(kind == 1, self._rng.uniform(7, 13, count), 2 * zoom)
        heading = self._rng.uniform(0, 2 * np.pi, count)
        shift = distance[:, None] * np.stack([np.sin(heading), np.cos(heading)], axis=1)
        angle = np.where(kind == 2, self._rng.uniform(1.2, 2 * np.pi - 1.2, count), 0)
        return self._relight(self._place(zoom, shift, angle))

    def scenes(self, count: int, size: int = WINDOW) -> Floats:
        """Squares that hold no face."""
        scenes = np.empty((count, size, size), np.float32)
        for scene in scenes:
            picture = self._backgrounds[self._rng.integers(len(self._backgrounds))]
            angle = self._rng.integers(4) * np.pi / 2 + self._rng.normal(0, 0.3)
            rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            matrix = rotation * self._rng.uniform(0.6, 1.3, 2)
            origin = self._rng.uniform(0, picture.shape)
            ndimage.affine_transform(picture, matrix, origin, output=scene, order=1, mode="mirror")
        inverted = self._rng.random((count, 1, 1)) < 0.3
        return self._relight(np.where(inverted, 1 - scenes, scenes))

    def _clutter(self, size: int = 512) -> Floats:
        """Overlapping shaded blobs and shards: the hard edges of collars, hands and furniture."""
        picture = np.full((size, size), 0.5, np.float32)
        for _ in range(1500):
            centre = self._rng.uniform(0, size, 2)
            radii = np.exp(self._rng.uniform(1, 3.8, 2))
            if self._rng.random() < 0.5:
                rows, columns = draw.ellipse(
                    *centre, *radii, picture.shape, self._rng.uniform(0, np.pi)
                )
            else:
                corners = centre + radii * self._rng.normal(0, 1, (3, 2))
                rows, columns = draw.polygon(*corners.T, picture.shape)
            slope = self._rng.normal(0, 0.12, 2) / radii
            shade = slope[0] * (rows - centre[0]) + slope[1] * (columns - centre[1])
            picture[rows, columns] = np.clip(self._rng.random() ** 1.5 + shade, 0, 1)
        blurred: Floats = ndimage.gaussian_filter(picture, 0.7)
        return blurred

    def _blend_faces(self, count: int) -> Floats:
        """New people: each fades from one face to another across the picture."""
        first, second = self._faces[self._rng.integers(len(self._faces), size=(2, count))]
        share = np.clip(self._ramps(count, first.shape[1], 0.7) + 0.2, 0, 1)
        blended: Floats = first + share * (second - first)
        return blended

    def _place(self, zoom: np.ndarray, shift: np.ndarray, angle: np.ndarray) -> Floats:
        """Moves faces within the window; what lies beyond a face's picture fades to a scene."""
        count = len(zoom)
        faces = self._blend_faces(count)
        radius = (faces.shape[1] - 1) / 2
        grid = np.indices((WINDOW, WINDOW)) - (WINDOW - 1) / 2
        stretch = zoom[:, None] * self._rng.uniform(0.93, 1.07, (count, 2))
        down, across = np.moveaxis((grid - shift[..., None, None]) / stretch[..., None, None], 1, 0)
        cos, sin = np.cos(angle)[:, None, None], np.sin(angle)[:, None, None]
        rows, columns = cos * down - sin * across, sin * down + cos * across
        index = np.broadcast_to(np.arange(count)[:, None, None], rows.shape)
        placed = ndimage.map_coordinates(
            faces, [index, rows + radius, columns + radius], order=1, mode="nearest"
        )
        edge = radius - self._rng.uniform(0, 3, (count, 1, 1))
        outside = np.clip((np.maximum(abs(rows), abs(columns)) - edge) / 3, 0, 1)
        result: Floats = (placed + outside * (self.scenes(count) - placed)).astype(np.float32)
        return result

    def _relight(self, pictures: Floats) -> Floats:
        """Varies sharpness, side light, gamma, contrast and noise."""
        count, size, _ = pictures.shape
        each = (count, 1, 1)
        detail = pictures - ndimage.gaussian_filter(pictures, (0, 1, 1))
        lit = pictures + self._rng.uniform(-0.6, 1, each) * detail
        lit = np.clip(lit * np.exp(self._ramps(count, size, 0.25)), 0, 1)
        lit **= np.exp(self._rng.uniform(-0.5, 0.6, each))
        mean = lit.mean(axis=(1, 2), keepdims=True)
        lit = mean + (lit - mean) * np.exp(self._rng.uniform(-0.5, 0.7, each))
        lit += self._rng.uniform(0, 0.025, each) * self._rng.standard_normal(lit.shape)
        result: Floats = np.clip(lit, 0, 1).astype(np.float32)
        return result

    def _ramps(self, count: int, size: int, steepness: float) -> Floats:
        """Planes through zero at the centre, each with a random tilt."""
        axis = np.linspace(-1, 1, size)
        down, across = self._rng.normal(0, steepness, (2, count, 1, 1))
        ramps: Floats = (down * axis[:, None] + across * axis).astype(np.float32)
        return ramps
