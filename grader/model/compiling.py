"""How the loops of `kernels.py` and `walks.py` are compiled and cached, and the pointers that they use."""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Pointer = Any  # to numbers in memory; it is indexed as an array is, and has no length

# Without reference counting, passing an array to a function costs nothing. Numba's rewrites are for array
# expressions, and here they would only lengthen the compiling.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
_SOURCES = ("compiling.py", "operations.py", "tape.py", "walks.py")


class _QuickCache(FunctionCache):
    """Loads compiled code without first importing all that Numba could compile, SciPy among it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba notices a change to a loop's own file, but not to the files that are compiled into it.
        changed = tuple(Path(__file__).with_name(name).stat().st_mtime for name in _SOURCES)
        return super()._index_key(signature, codegen), changed


class _UnoptimisedLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    """Makes no machine code. Numba would otherwise optimise a function again at each level of its callers."""

    def define_pipelines(self) -> Any:
        self.state.library = _UnoptimisedLibrary(self.state.targetctx.codegen(), "part")
        self.state.targetctx = copy(self.state.targetctx)
        # Numba files each result under its entry point, which can be any distinct built-in callable.
        self.state.targetctx.get_executable = lambda *_: [].append
        return super().define_pipelines()


def kernel(function: Callable[..., Any]) -> Any:
    """Marks a loop that Python calls. It is compiled on first use, and kept on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _QuickCache(function)
    return compiled


def c_function(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Compiles a function that C code calls, and that returns a status."""
    compiled: Any = CFunc(function, (arguments, numba.int64), {}, {"no_rewrites": True, "_nrt": False})
    compiled._cache = _QuickCache(function)
    compiled.compile()
    return compiled


_PART = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": _PartCompiler, **_OPTIONS}
# Marks a part of a kernel. It is copied into each call, where a constant argument then removes its branches.
inlined = numba.njit(**_PART)
# The same for a sum whose terms may be added in any order, which lets it use vector instructions.
inlined_sum = numba.njit(fastmath={"reassoc"}, **_PART)


@intrinsic
def at(_context: Any, numbers: Any, offset: Any) -> Any:
    """Points to the element at `offset` of a contiguous array, or that far past another pointer."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = arguments[0]
        if isinstance(numbers, numba.types.Array):
            start = context.make_array(numbers)(context, builder, start).data
        return builder.gep(start, [arguments[1]])

    return numba.types.CPointer(numbers.dtype)(numbers, numba.intp), generate


@intrinsic
def array_at(_context: Any, pointer: Any, shape: Any, dtype: Any) -> Any:
    """Views memory as a contiguous array. `numba.carray` does too, but compiles a function for each use."""
    from numba.np.arrayobj import np_cfarray

    return numba.types.Array(dtype.dtype, len(shape), "C")(pointer, shape, dtype), np_cfarray


@intrinsic
def address(_context: Any, pointer: Any) -> Any:
    """Gives a pointer as a number."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(arguments[0], context.get_value_type(numba.intp))

    return numba.intp(pointer), generate


@intrinsic
def reinterpreted(_context: Any, value: Any) -> Any:
    """Reads the 64 bits of a float as an integer, or those of an integer as a float."""
    other = numba.int64 if value == numba.float64 else numba.float64

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(other))

    return other(value), generate


def kernel_address(compiled: Any) -> int:
    """Gives the address of a kernel's machine code. It must have been called, with one set of types only."""
    [result] = compiled.overloads.values()
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_kernel(_context: Any, where: Any, arguments: Any) -> Any:
    """Calls a kernel that returns a float, by its address. A call by name would compile all of it again."""

    def generate(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        kind = context.call_conv.get_function_type(numba.float64, arguments.types)
        values = [builder.extract_value(given[1], place) for place in range(len(arguments))]
        status, result = context.call_conv.call_function(
            builder, builder.bitcast(given[0], kind.as_pointer()), numba.float64, arguments.types, values
        )
        return builder.select(status.is_error, context.get_constant(numba.float64, float("nan")), result)

    return numba.float64(where, arguments), generate
