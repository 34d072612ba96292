"""The workloads of `fusile-bench toolbox`, for SciPy, for CuPy and for PyTorch.

CuPy and PyTorch call cuFFT, cuSOLVER and cuSPARSE.
"""

import functools
import importlib
from collections.abc import Callable

from libraries import Array, Library, Torch
from peers import Job, workload


def scipy_function(lib: Library, module: str, name: str) -> Callable[..., Array]:
    package = "scipy" if lib.name == "SciPy" else "cupyx.scipy"
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def transform(lib: Library, name: str) -> Callable[..., Array]:
    if lib.name == "SciPy":
        return functools.partial(scipy_function(lib, "fft", name), workers=-1)
    return getattr(lib.xp.fft, name)


def factorisation(lib: Library, name: str, **options: object) -> Callable[..., Array]:
    """NumPy's own would work in f64. The options are SciPy's."""
    if lib.name == "SciPy":
        return functools.partial(scipy_function(lib, "linalg", name), check_finite=False, **options)
    return getattr(lib.xp.linalg, name)


def centred(lib: Library, *shape: int) -> Array:
    return lib.uniform(*shape) - 0.5


def complex_noise(lib: Library, *shape: int) -> Array:
    return (centred(lib, *shape) + 1j * centred(lib, *shape)).astype("complex64")


def definite(lib: Library, count: int, n: int) -> Array:
    x = centred(lib, count, n, n)
    return (x + x.swapaxes(1, 2) + lib.maker.eye(n, dtype="float32") * n).squeeze()


@workload
def fft(lib: Library) -> Job:
    return transform(lib, "fft"), complex_noise(lib, lib.length(24))


@workload
def fft_square(lib: Library) -> Job:
    return transform(lib, "fft2"), complex_noise(lib, lib.side(12), lib.side(12))


@workload
def fft_batched(lib: Library) -> Job:
    return transform(lib, "fft"), complex_noise(lib, lib.length(14), 1000)


@workload
def fft_prime(lib: Library) -> Job:
    return transform(lib, "fft"), complex_noise(lib, lib.length(12), 1009)


@workload
def fft_real(lib: Library) -> Job:
    return transform(lib, "rfft"), centred(lib, lib.length(14), 1024)


@workload
def cholesky(lib: Library) -> Job:
    return factorisation(lib, "cholesky", lower=True), definite(lib, 1, lib.side(12))


@workload
def solve(lib: Library) -> Job:
    a, b = definite(lib, 1, lib.side(12)), lib.uniform(lib.side(12), 1)
    if lib.name != "SciPy":
        return lib.xp.linalg.solve, a, b
    # LAPACK's routine alone, without SciPy's estimate of the condition number.
    gesv = scipy_function(lib, "linalg.lapack", "sgesv")
    return lambda a, b: gesv(a, b)[2], a, b


@workload
def qr(lib: Library) -> Job:
    run = factorisation(lib, "qr")
    return lambda a: run(a)[1], definite(lib, 1, lib.side(12))


@workload
def eigh(lib: Library) -> Job:
    run = factorisation(lib, "eigh", driver="evd")
    return lambda a: run(a)[0], definite(lib, 1, lib.side(10))


@workload
def svd(lib: Library) -> Job:
    run = factorisation(lib, "svd")
    return lambda a: run(a)[1], centred(lib, lib.side(10), lib.side(10))


@workload
def small_systems(lib: Library) -> Job:
    a = definite(lib, lib.length(16), 8)
    return lib.xp.linalg.solve, a, lib.uniform(lib.length(16), 8, 1)


@workload
def small_eigh(lib: Library) -> Job:
    return lambda a: lib.xp.linalg.eigh(a)[0], definite(lib, lib.length(16), 8)


@workload
def convolve(lib: Library) -> Job:
    if isinstance(lib, Torch):
        return None
    run = scipy_function(lib, "signal", "oaconvolve")
    return run, centred(lib, lib.length(22)), centred(lib, 255)


def sparse_product(lib: Library, power: int) -> Job:
    rows = lib.length(22)
    columns, entries = lib.integers(16 * rows, end=rows), lib.uniform(16 * rows)
    shares = (lib.maker.arange(rows + 1) / rows) ** (1 / power)
    offsets = (shares * (16 * rows)).round().astype("int32")
    if isinstance(lib, Torch):
        parts = map(lib.adopt, (offsets, columns, entries))
        matrix = lib.xp.sparse_csr_tensor(*parts, (rows, rows), device="cuda")
    else:
        make = scipy_function(lib, "sparse", "csr_matrix")
        matrix = make((entries, columns, offsets), (rows, rows))
    return lambda x: matrix @ x, lib.uniform(rows)


@workload
def csr_even(lib: Library) -> Job:
    return sparse_product(lib, 1)


@workload
def csr_power_law(lib: Library) -> Job:
    return sparse_product(lib, 4)
