"""Calls of SciPy, scikit-learn and NetworkX that current releases refuse or answer differently."""
import warnings

import networkx as nx
import numpy as np
import scipy.interpolate
import scipy.linalg
import scipy.sparse
import scipy.stats
from scipy.spatial import distance
from sklearn import cluster, linear_model, metrics, model_selection, preprocessing
from sklearn.feature_extraction import text
from sklearn.utils import class_weight

warnings.simplefilter("ignore")
grid = np.arange(20.0).reshape(4, 5) ** 2
print(scipy.interpolate.interp2d(range(5), range(4), grid, "cubic")([2.5, 0.5, 9], [1.5, 2]))
print(scipy.interpolate.interp2d(range(5), [3, 2, 1, 0], grid, fill_value=-1)([0.5, 9], 1.5))
print(*scipy.stats.mode([[1, 2], [1, 3], [2, 3]]), *scipy.stats.mode([[True], [True]], axis=None))
print(distance.cosine(np.ones((1, 2)), [[1, 0]]), scipy.linalg.sqrtm(np.eye(2) * 4, disp=False)[0].tolist())
print(scipy.linalg.eigh(np.diag([3.0, 1.0]), eigvals=(0, 0))[0], scipy.sparse.eye(2).A.tolist())

print(metrics.mean_squared_error([0, 0], [3, 3], squared=False), metrics.accuracy_score([0], [0]).round(2))
print(metrics.log_loss([0, 1], [1.0, 1.0]), metrics.log_loss([0, 1], [[1, 1], [0.1, 0.3]], eps=0.01))
print([test.tolist() for _, test in model_selection.KFold(2, shuffle=False).split(range(4))])
print(class_weight.compute_class_weight("balanced", classes=[0, 1], y=[0, 0, 1]))
print(preprocessing.MinMaxScaler([-1, 1]).fit_transform(np.matrix([[0.0], [2.0]])).tolist())
print(preprocessing.OneHotEncoder(sparse=False).fit_transform([[0], [1]]).tolist(), cluster.KMeans(2).n_init)

graph = nx.path_graph(3)
print((nx.to_numpy_matrix(graph) ** 2).tolist(), nx.laplacian_matrix(graph).sum(1).shape)
print(sorted(nx.node_link_data(graph)), nx.node_link_graph(nx.node_link_data(graph)).number_of_edges())
nx.write_gpickle(graph, "graph.pickle")
print(nx.from_scipy_sparse_matrix(nx.to_scipy_sparse_matrix(nx.read_gpickle("graph.pickle"))).number_of_edges())

features, labels = np.random.rand(12, 2), np.arange(12) % 3
model = linear_model.LogisticRegression(penalty="l2", multi_class="ovr", max_iter=1e3, tol=1e-9).fit(features, labels)
print(model.predict_proba(features[:1]).round(3), scipy.interp(0.5, [0, 1], [0, 4]))
print(metrics.roc_curve([0, 1], [0.25, 0.5])[2], text.TfidfVectorizer(min_df=0, use_idf=1).fit(["one"]).idf_)
