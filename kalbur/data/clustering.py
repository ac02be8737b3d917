"""k-means over labels, each placed by the mean TF-IDF vector of its texts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, silhouette_score
from sklearn.preprocessing import KernelCenterer, normalize

from kalbur.models.counts.features import TfidfFeatures

MAX_CHOSEN_K = 40
_DENSE_SHARE, _DENSE_COLUMNS = 0.05, 4096


def place_labels(texts: Sequence[str], labels: np.ndarray) -> np.ndarray:
    """Coordinates for labels numbered from 0, on the principal axes of their cosines, the strongest first."""
    membership = sparse.csr_matrix((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
    cosines = _cosines(normalize(membership @ TfidfFeatures().fit_transform(texts), copy=False))
    # A label's likeness to itself is mostly the noise of its few rows, so its nearest label's stands in for it.
    np.fill_diagonal(cosines, 0)
    np.fill_diagonal(cosines, cosines.max(axis=1))
    strengths, axes = np.linalg.eigh(KernelCenterer().fit_transform(cosines))
    return (axes * np.sqrt(strengths.clip(min=0)))[:, ::-1]


def cluster(places: np.ndarray, k: int) -> np.ndarray:
    """A cluster number for each label. k clusters span at most k axes; the weaker ones are noise."""
    if k == len(places):
        return np.arange(k)
    return KMeans(k, n_init=10, random_state=0).fit_predict(normalize(places[:, :k]))


def silhouettes(places: np.ndarray) -> dict[int, float]:
    """How well apart the clusters lie, from -1 to 1, for each k that could be chosen."""
    distances = euclidean_distances(normalize(places))
    trials = {k: cluster(places, k) for k in range(2, min(len(places) - 1, MAX_CHOSEN_K) + 1)}
    return {
        k: float(silhouette_score(distances, clusters, metric="precomputed"))
        for k, clusters in trials.items()
        if len(set(clusters)) == k
    }


def _cosines(vectors: sparse.csr_matrix) -> np.ndarray:
    """The rows' products. Features that many labels share are multiplied as dense blocks, which is far faster."""
    columns = vectors.tocsc()
    is_common = columns.getnnz(axis=0) > _DENSE_SHARE * columns.shape[0]
    rare, common = columns[:, ~is_common], columns[:, is_common]
    products = (rare @ rare.T).toarray().astype(np.float64)
    for start in range(0, common.shape[1], _DENSE_COLUMNS):
        block = common[:, start : start + _DENSE_COLUMNS].toarray()
        products += block @ block.T
    return products
