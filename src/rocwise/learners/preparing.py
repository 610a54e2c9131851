"""Imputing, one-hot encoding and scaling, learnt from the training rows alone."""

from typing import NamedTuple

import numpy as np

from rocwise.core.types import Array

_MOST_INDICATORS = 200


class Preparation(NamedTuple):
    numeric: Array
    fills: Array
    centres: Array
    scales: Array
    indicators: dict[int, Array]
    """For each nominal attribute its commonest categories, of which the first fills the gaps."""

    @classmethod
    def learn(cls, values: Array, categories: Array, scale: bool) -> "Preparation":
        numeric = np.flatnonzero(categories == 0)
        numbers = values[:, numeric]
        is_known = ~np.isnan(numbers)
        fills = np.nansum(numbers, axis=0) / np.maximum(is_known.sum(axis=0), 1)
        centres, scales = np.zeros(len(numeric)), np.ones(len(numeric))
        if scale:
            spreads = np.where(is_known, numbers, fills).std(axis=0)
            centres, scales = fills, np.where(spreads > 1e-14 * np.abs(fills), spreads, 1)
        indicators = {}
        for attribute in np.flatnonzero(categories).tolist():
            codes = values[:, attribute]
            counts = np.bincount(codes[codes == codes].astype(np.intp), minlength=1)
            kept = min(max(np.count_nonzero(counts), 1), _MOST_INDICATORS)
            indicators[attribute] = np.argsort(-counts, kind="stable")[:kept]
        return cls(numeric, fills, centres, scales, indicators)

    def apply(self, values: Array) -> Array:
        numbers = values[:, self.numeric]
        parts = [(np.where(np.isnan(numbers), self.fills, numbers) - self.centres) / self.scales]
        for attribute, common in self.indicators.items():
            codes = values[:, attribute, None]
            parts.append(np.where(codes == codes, codes, common[0]) == common)
        return np.hstack(parts)
