"""The first of the two pure steps: samples to an increment."""

from hopfit.axes import Frame
from hopfit.bases.basis import Basis
from hopfit.factor import Factor, centred_frame
from hopfit.moments import Moments
from hopfit.reduction.gram import compress
from hopfit.reduction.panels import panel_rows
from hopfit.reduction.samples import Samples


def reduce(basis: Basis, samples: Samples, frame: Frame) -> Factor:
    """The samples' own factor, centred on them."""
    spreads = {
        name: Moments.of(samples.points[name].offsets, samples.weights, samples.points[name].anchor)
        for name in basis.centred
    }
    factor = Factor(centred_frame(frame.public(), spreads), spreads)
    for rows in panel_rows(basis, samples, factor.frame):
        # Short blocks gain nothing from the shortcut.
        is_tall = len(rows) >= max(3 * basis.size, 256)
        shorter = compress(rows) if is_tall else None
        factor = factor.with_rows(rows if shorter is None else shorter)
    return factor
