"""NumPy, CuPy, JAX and PyTorch behind one interface. Each is imported when it is asked for."""

import importlib
import math
from collections.abc import Callable
from typing import Any

Array = Any


class Library:
    """NumPy, whose names the others follow as far as they can."""

    name = "NumPy"
    module = "numpy"

    def __init__(self, shrinking: int) -> None:
        self.xp = importlib.import_module(self.module)
        # The library that makes the inputs.
        self.maker = self.xp
        self.shrinking = shrinking
        self.made = 0

    def erf(self, x: Array) -> Array:
        return importlib.import_module("scipy.special").erf(x)

    def compile(self, function: Callable[..., Array]) -> Callable[..., Array]:
        return function

    def wait(self, result: Array) -> None:
        pass

    def adopt(self, made: Array) -> Array:
        return made

    def to_maker(self, result: Array) -> Array:
        return self.maker.asarray(result)

    def release(self) -> None:
        """Gives back the memory that it keeps for later arrays."""

    # The rest gives the numbers that inputs.cpp gives.

    def length(self, power: int) -> int:
        return 1 << max(power - self.shrinking, 0)

    def side(self, power: int) -> int:
        return 1 << (power - self.shrinking // 2)

    def hashed(self, shape: tuple[int, ...], seed: int) -> Array:
        word = self.maker.uint32
        x = self.maker.arange(math.prod(shape), dtype=word) + word(seed * 0x9E3779B9 % 2**32)
        x = (x ^ x >> 16) * word(0x7FEB352D)
        x = (x ^ x >> 15) * word(0x846CA68B)
        return (x ^ x >> 16).reshape(shape)

    def unit_interval(self, shape: tuple[int, ...], seed: int) -> Array:
        return (self.hashed(shape, seed) >> 8).astype("float32") * self.maker.float32(2**-24)

    def uniform(self, *shape: int, dtype: str = "float32") -> Array:
        self.made += 1
        return self.unit_interval(shape, self.made).astype(dtype)

    def integers(self, *shape: int, end: int, dtype: str = "int32") -> Array:
        self.made += 1
        return (self.hashed(shape, self.made) % end).astype(dtype)

    def checksum(self, result: Array) -> float:
        sizes = abs(self.to_maker(result).astype("complex128")).reshape(-1)
        return float((sizes * self.unit_interval(sizes.shape, 0)).mean())


class SciPy(Library):
    name = "SciPy"


class CuPy(Library):
    name = "CuPy"
    module = "cupy"

    def erf(self, x: Array) -> Array:
        return importlib.import_module("cupyx.scipy.special").erf(x)

    def wait(self, result: Array) -> None:
        self.maker.cuda.runtime.deviceSynchronize()

    def release(self) -> None:
        self.maker.get_default_memory_pool().free_all_blocks()


class Jax(CuPy):
    name = "JAX"

    def __init__(self, shrinking: int) -> None:
        super().__init__(shrinking)
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        # Its default would round the factors of a product to 10 bits.
        self.jax.config.update("jax_default_matmul_precision", "highest")
        self.xp = self.jax.numpy

    def erf(self, x: Array) -> Array:
        return self.jax.lax.erf(x)

    def compile(self, function: Callable[..., Array]) -> Callable[..., Array]:
        return self.jax.jit(function)

    def wait(self, result: Array) -> None:
        result.block_until_ready()

    def adopt(self, made: Array) -> Array:
        return self.xp.from_dlpack(made)

    def to_maker(self, result: Array) -> Array:
        return self.maker.from_dlpack(result)


class Torch(CuPy):
    name = "PyTorch"

    def __init__(self, shrinking: int) -> None:
        super().__init__(shrinking)
        self.xp = importlib.import_module("torch")

    def erf(self, x: Array) -> Array:
        return self.xp.erf(x)

    def wait(self, result: Array) -> None:
        self.xp.cuda.synchronize()

    def adopt(self, made: Array) -> Array:
        return self.xp.from_dlpack(made)

    def to_maker(self, result: Array) -> Array:
        return self.maker.from_dlpack(result.contiguous())

    def release(self) -> None:
        super().release()
        self.xp.cuda.empty_cache()


class CompiledTorch(Torch):
    name = "torch.compile"

    def compile(self, function: Callable[..., Array]) -> Callable[..., Array]:
        self.xp.compiler.reset()
        return self.xp.compile(function, dynamic=False)


LIBRARIES = {kind.name: kind for kind in (Library, SciPy, CuPy, Jax, Torch, CompiledTorch)}
