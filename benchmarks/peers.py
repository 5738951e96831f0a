"""What people use today, set up as an expert would. Install them with the `benchmarks` extra."""

import random
import warnings

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import HDBSCAN
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from msnn_gui.clustering.result import Tree

WIDEST = 256


def joined(views, learned_only=True):
    """The learned embeddings if there are any, else every view: centred, of unit length, side by side."""
    if learned := learned_only and "subject" in views:
        views = {name: views[name] for name in ("subject", "concept", "meaning") if name in views}
    parts = []
    for view in views.values():
        array = view.rows
        if array.shape[1] > WIDEST and not learned:
            left, values, _ = randomized_svd(array, WIDEST, n_iter=3, random_state=0)
            array = left * values
        array = array.toarray() if sparse.issparse(array) else array
        parts.append(normalize(array - array.mean(axis=0)))
    return np.hstack(parts).astype(np.float32)


def leiden(vectors, seed=0):
    import igraph

    graph = kneighbors_graph(vectors, 15, metric="cosine")
    edges = sparse.triu(graph + graph.T).tocoo()
    random.seed(seed)
    network = igraph.Graph(len(vectors), np.column_stack([edges.row, edges.col]).tolist())
    return np.array(network.community_leiden("modularity", n_iterations=-1).membership)


def umap_hdbscan(vectors, seed=None):
    """Without a seed, UMAP uses every core."""
    with warnings.catch_warnings(action="ignore"):
        import umap

        embedding = umap.UMAP(n_components=5, metric="cosine", min_dist=0, random_state=seed).fit_transform(vectors)
        return HDBSCAN(min_cluster_size=10, copy=True).fit_predict(embedding)


def evoc(vectors, seed=None):
    from evoc import EVoC

    return EVoC(random_state=seed).fit_predict(normalize(vectors))


def average_linkage(vectors):
    """Its whole dendrogram, as a tree."""
    merges, count = linkage(normalize(vectors), "average", "cosine")[:, :2].astype(int), len(vectors)
    parents, leaves, waiting = [], np.empty(count, dtype=np.int32), [(2 * count - 2, -1)]
    while waiting:
        node, parent = waiting.pop()
        if node < count:
            leaves[node] = len(parents)
        else:
            waiting += [(child, len(parents)) for child in merges[node - count]]
        parents.append(parent)
    return Tree(np.array(parents, dtype=np.int32), leaves)


def torch_siglip(precision):
    """A function that embeds files with SigLIP 2's image encoder through transformers, at 224 px, on every core."""
    import torch
    from PIL import Image
    from transformers import SiglipVisionModel

    from msnn_gui.models.weights import MODELS

    weights, dtype = MODELS["concept"], getattr(torch, precision)
    model = SiglipVisionModel.from_pretrained(weights.repository, revision=weights.revision, dtype=dtype).eval()

    def prepared(file):
        with Image.open(file) as image:
            image.draft("RGB", (224, 224))
            return np.asarray(image.convert("RGB").resize((224, 224))).transpose(2, 0, 1) / 127.5 - 1

    @torch.inference_mode()
    def embed(files):
        batches = (np.stack([*map(prepared, files[start : start + 16])]) for start in range(0, len(files), 16))
        return np.concatenate([model(torch.tensor(batch, dtype=dtype)).pooler_output.float() for batch in batches])

    return embed
