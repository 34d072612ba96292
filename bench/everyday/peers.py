"""The workloads of `fusile-bench everyday`, in the best plain form that each peer has for them.

Each gives a function and its arguments, or nothing if the peer has no way to write it.
"""

import importlib
from collections.abc import Callable

from libraries import Array, CuPy, Jax, Library, Torch

Job = tuple[Callable[..., Array], *tuple[Array, ...]] | None

# These compile a whole function, and so give no result whose length depends on the data.
COMPILERS = ("JAX", "torch.compile")

WORKLOADS: dict[str, Callable[[Library], Job]] = {}


def workload(prepare: Callable[[Library], Job]) -> Callable[[Library], Job]:
    WORKLOADS[prepare.__name__.rstrip("_").replace("_", "-")] = prepare
    return prepare


def softmax_of(lib: Library, x: Array) -> Job:
    if isinstance(lib, Torch):
        return lambda x: lib.xp.softmax(x, 1), x

    def by_hand(x: Array) -> Array:
        powers = lib.xp.exp(x - x.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)

    return by_hand, x


@workload
def softmax(lib: Library) -> Job:
    return softmax_of(lib, lib.uniform(lib.length(17), 1024))


@workload
def softmax_short(lib: Library) -> Job:
    return softmax_of(lib, lib.uniform(lib.length(23), 10))


@workload
def layer_norm(lib: Library) -> Job:
    def run(x: Array, gain: Array, bias: Array) -> Array:
        if isinstance(lib, Torch):
            return lib.xp.layer_norm(x, (768,), gain, bias)
        deviation = lib.xp.sqrt(x.var(1, keepdims=True) + 1e-5)
        return (x - x.mean(1, keepdims=True)) / deviation * gain + bias

    return run, lib.uniform(lib.length(17), 768), lib.uniform(768), lib.uniform(768)


@workload
def log_sum_exp(lib: Library) -> Job:
    def run(x: Array) -> Array:
        top = lib.xp.amax(x, axis=1, keepdims=True)
        return lib.xp.log(lib.xp.exp(x - top).sum(1, keepdims=True)) + top

    return run, lib.uniform(lib.length(15), 4000)


@workload
def cosine_similarity(lib: Library) -> Job:
    def run(a: Array, b: Array) -> Array:
        return (a * b).sum(1) / lib.xp.sqrt((a * a).sum(1) * (b * b).sum(1))

    return run, lib.uniform(lib.length(19), 128), lib.uniform(lib.length(19), 128)


@workload
def standardise(lib: Library) -> Job:
    def run(x: Array) -> Array:
        return (x - x.mean(0)) / (x.std(0, correction=0) if isinstance(lib, Torch) else x.std(0))

    return run, lib.uniform(lib.length(19), 256)


@workload
def nearest_centre(lib: Library) -> Job:
    def run(x: Array, centres: Array) -> Array:
        return ((x - centres) ** 2).sum(2).argmin(1)

    return run, lib.uniform(lib.length(20), 1, 16), lib.uniform(256, 16)


@workload
def n_body(lib: Library) -> Job:
    def run(places: Array, masses: Array) -> Array:
        apart = places - places[:, None]
        squared = (apart * apart).sum(2, keepdims=True) + 0.01
        return (apart * masses / (squared * lib.xp.sqrt(squared))).sum(1)

    return run, lib.uniform(lib.side(14), 3), lib.uniform(lib.side(14), 1)


@workload
def kernel_density(lib: Library) -> Job:
    def run(at: Array, samples: Array) -> Array:
        return lib.xp.exp(-50 * (at - samples) ** 2).mean(1)

    return run, lib.uniform(lib.side(14), 1), lib.uniform(lib.side(16))


@workload
def grey(lib: Library) -> Job:
    image = lib.integers(lib.side(13), lib.side(13), 3, end=256, dtype="uint8")
    return lambda image, weights: (image * weights).sum(2), image, lib.uniform(3)


@workload
def unit_vectors(lib: Library) -> Job:
    return lambda x: x / lib.xp.sqrt((x * x).sum(1, keepdims=True)), lib.uniform(lib.length(25), 3)


@workload
def max_pool(lib: Library) -> Job:
    half = lib.side(13) // 2
    x = lib.uniform(2 * half, 2 * half)
    return lambda x: lib.xp.amax(x.reshape(half, 2, half, 2), axis=(1, 3)), x


@workload
def stack(lib: Library) -> Job:
    columns = [lib.uniform(lib.length(25)) for _ in range(3)]
    return lambda a, b, c: lib.xp.stack((a + b, b * c, c - a), 1), *columns


@workload
def concat(lib: Library) -> Job:
    parts = [lib.uniform(lib.length(18), width) for width in (192, 64)]
    return lambda a, b: lib.xp.concatenate((a * 2, b + 1), 1), *parts


@workload
def pad(lib: Library) -> Job:
    x = lib.uniform(lib.side(13), lib.side(13))
    if isinstance(lib, Torch):
        return lambda x: lib.xp.nn.functional.pad(x, (2, 2, 2, 2)), x
    return lambda x: lib.xp.pad(x, 2), x


@workload
def blur(lib: Library) -> Job:
    inner = lib.side(13) - 4

    def run(x: Array) -> Array:
        return sum(x[i : inner + i, j : inner + j] for i in range(5) for j in range(5)) / 25

    return run, lib.uniform(inner + 4, inner + 4)


@workload
def laplacian_by_roll(lib: Library) -> Job:
    def run(u: Array) -> Array:
        roll = lib.xp.roll
        return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u

    return run, lib.uniform(lib.side(13), lib.side(13))


@workload
def black_scholes(lib: Library) -> Job:
    def run(spot: Array, strike: Array, years: Array) -> Array:
        spread = 0.3 * lib.xp.sqrt(years)
        d = (lib.xp.log(spot / strike) + 0.065 * years) / spread
        first, second = (0.5 * (1 + lib.erf(z / 2**0.5)) for z in (d, d - spread))
        return spot * first - strike * lib.xp.exp(-0.02 * years) * second

    ranges = ((25, 5), (99, 1), (9, 0.25))
    return run, *(lib.uniform(lib.length(26), dtype="float64") * span + low for span, low in ranges)


@workload
def gelu(lib: Library) -> Job:
    def run(x: Array, bias: Array) -> Array:
        y = x - bias
        return 0.5 * y * (1 + lib.xp.tanh(0.79788456 * (y + 0.044715 * y * y * y)))

    return run, lib.uniform(lib.length(15), 4096), lib.uniform(4096)


@workload
def masked_mean(lib: Library) -> Job:
    def run(x: Array, y: Array) -> Array:
        return lib.xp.where(y > 0.5, x, 0).sum() / (y > 0.5).sum()

    return run, lib.uniform(lib.length(26)), lib.uniform(lib.length(26))


@workload
def add_transposed(lib: Library) -> Job:
    return lambda x: x + x.T, lib.uniform(lib.side(13), lib.side(13))


def product(a: Array, b: Array) -> Array:
    return a @ b


@workload
def small_products(lib: Library) -> Job:
    return product, lib.uniform(lib.length(20), 8, 8), lib.uniform(lib.length(20), 8, 8)


@workload
def rotate_points(lib: Library) -> Job:
    return product, lib.uniform(lib.length(25), 3), lib.uniform(3, 3)


@workload
def half_product(lib: Library) -> Job:
    factors = [lib.uniform(lib.side(13), lib.side(13), dtype="float16") for _ in range(2)]
    if isinstance(lib, CuPy):
        return product, *factors
    # NumPy's own loop for these is a hundred times slower than this detour.
    return lambda a, b: (a.astype("float32") @ b.astype("float32")).astype("float16"), *factors


@workload
def running_totals(lib: Library) -> Job:
    return lambda x: lib.xp.cumsum(x, 1), lib.uniform(lib.length(17), 1024)


@workload
def sort_rows(lib: Library) -> Job:
    x = lib.uniform(lib.length(22), 32)
    if isinstance(lib, Torch):
        return lambda x: x.sort(1).values, x
    return lambda x: lib.xp.sort(x, 1), x


@workload
def argsort_rows(lib: Library) -> Job:
    return lambda x: lib.xp.argsort(x, 1), lib.uniform(lib.length(16), 1000)


def top_of(lib: Library, k: int, x: Array) -> Job:
    if isinstance(lib, Torch):
        return lambda x: x.topk(k).values, x
    if isinstance(lib, Jax):
        return lambda x: lib.jax.lax.top_k(x, k)[0], x
    return lambda x: lib.xp.sort(lib.xp.partition(x, -k)[..., -k:])[..., ::-1], x


@workload
def top_k_rows(lib: Library) -> Job:
    return top_of(lib, 8, lib.uniform(lib.length(17), 1024))


@workload
def top_k(lib: Library) -> Job:
    return top_of(lib, 100, lib.uniform(lib.length(27)))


@workload
def median(lib: Library) -> Job:
    return lambda x: lib.xp.median(x), lib.uniform(lib.length(27) + 1)


@workload
def column_medians(lib: Library) -> Job:
    x = lib.uniform(lib.length(20) + 1, 64)
    if isinstance(lib, Torch):
        return lambda x: x.median(0).values, x
    return lambda x: lib.xp.median(x, 0), x


@workload
def histogram(lib: Library) -> Job:
    x = lib.uniform(lib.length(27))
    if isinstance(lib, Torch):
        return lambda x: lib.xp.histc(x, 256, 0, 1), x
    return lambda x: lib.xp.histogram(x, 256, (0, 1))[0], x


def scatter(lib: Library, shape: tuple[int, ...], indices: Array, values: Array, how: str) -> Job:
    def run(indices: Array, values: Array) -> Array:
        if isinstance(lib, Torch):
            target = values.new_zeros(shape)
            if how == "add":
                return target.index_add_(0, indices, values)
            return target.index_reduce_(0, indices, values, "amax")
        target = lib.xp.zeros(shape, "float32")
        if isinstance(lib, Jax):
            return (target.at[indices].add if how == "add" else target.at[indices].max)(values)
        getattr(lib.xp, how).at(target, indices, values)
        return target

    return run, indices, values


@workload
def scatter_sum(lib: Library) -> Job:
    indices = lib.integers(lib.length(27), end=lib.length(20))
    return scatter(lib, (lib.length(20),), indices, lib.uniform(lib.length(27)), "add")


@workload
def scatter_max(lib: Library) -> Job:
    indices = lib.integers(lib.length(27), end=lib.length(20))
    return scatter(lib, (lib.length(20),), indices, lib.uniform(lib.length(27)), "maximum")


@workload
def scatter_rows(lib: Library) -> Job:
    indices = lib.integers(lib.length(21), end=lib.length(18))
    return scatter(lib, (lib.length(18), 64), indices, lib.uniform(lib.length(21), 64), "add")


@workload
def sparse_product(lib: Library) -> Job:
    rows = lib.length(22)
    columns = lib.integers(16 * rows, end=rows)
    entries, x = lib.uniform(16 * rows), lib.uniform(rows)
    offsets = lib.maker.arange(rows + 1, dtype="int32") * 16
    if lib.name == "NumPy":
        return lambda x: lib.xp.add.reduceat(entries * x[columns], offsets[:-1]), x
    if lib.name == "CuPy":
        sparse = importlib.import_module("cupyx.scipy.sparse")
        matrix = sparse.csr_matrix((entries, columns, offsets), (rows, rows))
    elif lib.name == "PyTorch":
        parts = map(lib.adopt, (offsets, columns, entries))
        matrix = lib.xp.sparse_csr_tensor(*parts, (rows, rows), device="cuda")
    else:
        return None
    return lambda x: matrix @ x, x


@workload
def embedding_bags(lib: Library) -> Job:
    table = lib.uniform(lib.length(18), 128)
    words = lib.integers(lib.length(16), 16, end=lib.length(18))
    if lib.name == "PyTorch":
        bags = lib.xp.nn.functional.embedding_bag
        return lambda table, words: bags(words, table, mode="sum"), table, words
    return lambda table, words: table[words].sum(1), table, words


@workload
def gather(lib: Library) -> Job:
    table = lib.uniform(lib.length(22))
    return lambda table, at: table[at], table, lib.integers(lib.length(26), end=lib.length(22))


@workload
def searchsorted(lib: Library) -> Job:
    ascending = lib.maker.sort(lib.uniform(lib.length(24)))
    return lambda a, b: lib.xp.searchsorted(a, b), ascending, lib.uniform(lib.length(26))


@workload
def filter_(lib: Library) -> Job:
    return None if lib.name in COMPILERS else (lambda x: x[x > 0.5], lib.uniform(lib.length(27)))


@workload
def unique(lib: Library) -> Job:
    x = lib.integers(lib.length(26), end=lib.length(20))
    return None if lib.name in COMPILERS else (lib.xp.unique, x)


@workload
def permutation(lib: Library) -> Job:
    count = lib.length(26)
    if isinstance(lib, Torch):
        return (lambda: lib.xp.randperm(count, device="cuda"),)
    if isinstance(lib, Jax):
        random = lib.jax.random
        return lambda seed: random.permutation(random.key(seed[0]), count), lib.integers(1, end=9)
    return (lambda: lib.xp.random.permutation(count),)
