"""Each added operation beside NumPy or PyTorch, on seeded random cases. BUILD names the folder of the build."""

import ctypes
import os
import unittest
import warnings
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

ROUNDS = int(os.environ.get("ROUNDS", "15"))
BOUNDARIES = [0, 1, 2, 16, 17, 256, 257, 511, 512, 2048, 2049, 4096, 4097, 8193, 16384]  # of the plans


class Array(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("shape", ctypes.c_long * 4)]


class Call(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("subscripts", ctypes.c_char_p),
        ("operands", Array * 4),
        ("numbers", ctypes.c_double * 7),
    ]


class Agreement:
    """The tests for one `dtype` and `order`, of which `tolerance` is the rounding."""

    def setUp(self):
        path = Path(os.environ["BUILD"], f"test/peers/libpeer_{self.dtype}_{self.order}.so")
        self.run_operation = ctypes.CDLL(str(path)).runOperation
        self.run_operation.restype = ctypes.c_bool
        self.random = np.random.default_rng(1)
        self.is_real = self.dtype.startswith("float")
        warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's, of the NaNs that are meant

    def expect(self, expected, name, operands, *numbers, dtype=None, tolerance=0, subscripts=""):
        operands = [np.asarray(operand, order=self.order) for operand in operands]
        arrays = tuple(Array(operand.ctypes.data, operand.shape) for operand in operands)
        call, result = Call(name.encode(), subscripts.encode(), arrays, numbers), Array()
        self.assertTrue(self.run_operation(ctypes.byref(call), ctypes.byref(result)), name)
        shape, dtype = [extent for extent in result.shape if extent >= 0], np.dtype(dtype or self.dtype)
        actual = np.frombuffer(ctypes.string_at(result.data, int(np.prod(shape)) * dtype.itemsize), dtype)
        what = f"{name} {subscripts} of {[operand.shape for operand in operands]} with {numbers}"
        expected = np.asarray(expected).astype(dtype)
        np.testing.assert_allclose(
            actual.reshape(shape, order=self.order), expected, tolerance, tolerance, err_msg=what, strict=True
        )

    def whole(self, *shape):
        return self.random.integers(-3, 4, shape).astype(self.dtype)

    def awkward(self, shape):
        """With ties, and for real types both zeros, infinities and NaNs."""
        x = (self.random.normal(size=shape) * self.random.choice([2, 1000])).round(1)
        if self.is_real:
            special = self.random.choice([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan], shape)
            x = np.where(self.random.random(shape) < self.random.choice([0, 0.05]), special, x)
        return x.astype(self.dtype)

    def lines(self):
        for round in range(ROUNDS):
            shape, axis = self.random.integers(1, 3, 3), int(self.random.integers(3))
            shape[axis] = BOUNDARIES[round] if round < len(BOUNDARIES) else self.random.integers(1, 9000)
            yield self.awkward(shape), axis

    def test_sorts(self):
        for x, axis in self.lines():
            descending = bool(self.random.integers(2))
            values, order = torch.sort(torch.from_numpy(x), dim=axis, descending=descending, stable=True)
            self.expect(values, "sort", [x], axis - 3, descending)
            self.expect(order, "argsort", [x], axis, descending, dtype="int64")
            self.expect(values, "takeAlongAxis", [x, order.numpy()], axis)
            k = min(self.random.choice([1, 10, 256, 257]), x.shape[axis])
            name = "topK" if descending else "bottomK"
            self.expect(values.narrow(axis, 0, k), name, [x], k, axis, False)
            self.expect(order.narrow(axis, 0, k), name, [x], k, axis, True, dtype="int64")

    def test_quantiles(self):
        for x, axis in self.lines():
            x[np.isinf(x)] = 7  # NumPy's own interpolation makes NaN of an infinite neighbour
            q = self.random.choice([0, 0.5, 1, self.random.random()])
            expected = np.quantile(x.astype(float), q, axis) if x.size else np.full(x.sum(axis).shape, np.nan)
            rounding = self.tolerance if self.is_real else 1e-12
            self.expect(
                expected, "quantile", [x], q, axis, dtype=self.dtype if self.is_real else float, tolerance=rounding
            )

    def test_scatters(self):
        for x, axis in self.lines():
            updates = self.whole(*x.shape)
            shape = list(x.shape)
            shape[axis] = self.random.choice([1, 7, 300, 70000])
            base, indices = self.whole(*shape), self.random.integers(0, shape[axis], x.shape[axis])
            where = (slice(None),) * axis + (indices,)
            replaced, added = base.copy(), base.astype(float)
            replaced[where] = updates
            np.add.at(added, where, updates)
            self.expect(replaced, "scatter", [base, indices, updates], axis)
            self.expect(added, "scatterAdd", [base, indices, updates], axis)

    def test_counts_and_searches(self):
        for x, _ in self.lines():
            bins = self.random.choice([1, 10, 30, 8192, 8193])
            indices = self.random.integers(0, bins, x.shape)
            self.expect(np.bincount(indices.ravel(), minlength=bins), "bincount", [indices], bins, dtype="int64")
            low, high = self.random.choice([(-1, 2), (-0.3, 0.7), (-1500, 1500)]).tolist()
            wide = x.astype("float32") if self.dtype == "float16" else x
            self.expect(np.histogram(wide, bins, (low, high))[0], "histogram", [x], bins, low, high, dtype="int64")
            among = np.sort(self.awkward(self.random.integers(300)).astype(float)).astype(self.dtype)
            for right, side in enumerate(["left", "right"]):
                self.expect(np.searchsorted(among, x, side), "searchSorted", [among, x], right, dtype="int64")

    def test_selections(self):
        for x, _ in self.lines():
            mask, flat = self.random.random(x.shape) < self.random.random(), x.ravel(self.order)
            self.expect(flat[mask.ravel(self.order)], "compress", [x, mask])
            self.expect(np.flatnonzero(flat), "nonzero", [x], dtype="int64")
            self.expect(np.unique(x.astype(float)), "unique", [x])

    def test_broadcasts(self):
        for x, _ in self.lines():
            axes = self.random.permutation(3)[:2].tolist()
            t = self.whole(*(x.shape[axis] for axis in axes))
            self.expect(x * np.moveaxis(t[..., None], [0, 1], axes), "along", [x, t], *axes)
            self.expect(np.arange(x.size // 16), "arange", [], x.size // 16)
            self.expect(np.maximum(x, 0), "relu", [x])

    def test_products(self):
        for _ in range(ROUNDS):
            batch, m, k, n = self.random.choice([0, 1, 2, 9, 33, 130], 4, p=[0.02, 0.18, 0.2, 0.3, 0.2, 0.1])
            a, b = self.whole(2, min(batch, self.random.choice([1, 3])), m, k), self.whole(min(batch, 3), k, n)
            self.expect(a.astype(float) @ b, "matmul", [a, b])

        shapes = {"...ij,...j->...i": [(2, 3, 4, 5), (2, 1, 5)], "abc...,bd...->ad...": [(2, 3, 4, 5), (3, 2, 5)]}
        lengths = dict(zip("Aabcdefgijkl", self.random.integers(1, 5, 12), strict=True))
        for text in ["aijk,kjb", "iijk,klj->lij", "abcd,efg->ace", "Aijk,aij"]:
            shapes[text] = [[lengths[letter] for letter in term] for term in text.split("->")[0].split(",")]
        for text, both in shapes.items():
            operands = [self.whole(*shape) for shape in both]
            self.expect(np.einsum(text, *operands), "einsum", operands, subscripts=text)
        x = self.whole(3, 3, 4, 5)
        for text in ["iijk", "iijk->ki", "ijkl->lj", "ij...->...", "...kl->..."]:
            self.expect(np.einsum(text, x), "einsumOfOne", [x], subscripts=text)

    def test_convolutions(self):
        for _ in range(ROUNDS):
            stride, padding, dilation = (self.random.integers(low, 3, 2).tolist() for low in (1, 0, 1))
            groups, channels, filters = self.random.integers(1, [4, 9, 14]).tolist()
            x = self.whole(2, *self.random.integers(5, 12, 2), groups * channels)
            w = self.whole(groups * filters, *self.random.integers(1, 4, 2), channels)
            planar = (torch.from_numpy(each).double().permute(0, 3, 1, 2) for each in (x, w))
            expected = functional.conv2d(*planar, None, stride, padding, dilation, groups).permute(0, 2, 3, 1)
            self.expect(expected, "conv2d", [x, w], *stride, *padding, *dilation, groups)


class OfReals(Agreement):
    def test_activations(self):
        x = (self.random.normal(size=(3, 5, 70)) * 4).astype(self.dtype)
        wide = torch.from_numpy(x).double()
        self.expect(functional.gelu(wide), "erfGelu", [x], tolerance=self.tolerance)
        self.expect(functional.gelu(wide, approximate="tanh"), "tanhGelu", [x], tolerance=self.tolerance)
        self.expect(functional.silu(wide), "silu", [x], tolerance=self.tolerance)

    def test_attention(self):
        for _ in range(ROUNDS):
            queries, keys, depth, width = self.random.choice([1, 5, 32, 33, 64, 65], 4)
            q, k, v = self.whole(1, 2, queries, depth), self.whole(1, 2, keys, depth), self.whole(1, 2, keys, width)
            shape = [self.random.choice([1, extent]) for extent in (1, 2, queries, keys)]
            mask = np.where(self.random.random(shape) < 0.2, -np.inf, self.whole(*shape)).astype(self.dtype)
            causal = bool(self.random.integers(2))
            seen = np.tri(queries, keys, keys - queries, bool) | (not causal)
            tensors = (torch.from_numpy(each).double() for each in (q, k, v, np.where(seen, mask, -np.inf)))
            expected = functional.scaled_dot_product_attention(*tensors)
            self.expect(expected, "attention", [q, k, v, mask], causal, tolerance=10 * self.tolerance)


class WithTransforms(OfReals):
    def test_real_transforms(self):
        for n in [1, 2, 3, 8, 67, 134, 400, *self.random.integers(1, 600, ROUNDS)]:
            shape, axis = self.random.integers(1, 3, 3), int(self.random.integers(3))
            shape[axis] = n
            x, complex_type = self.whole(*shape), np.result_type(self.dtype, 1j)
            self.expect(
                np.fft.rfft(x.astype(float), axis=axis),
                "rfft",
                [x],
                axis,
                dtype=complex_type,
                tolerance=100 * self.tolerance,
            )
            bins, points = (x + 1j * self.whole(*shape)).astype(complex_type), self.random.integers(1, 3 * n + 1)
            self.expect(
                np.fft.irfft(bins.astype(complex), points, axis),
                "irfft",
                [bins],
                axis,
                points,
                tolerance=self.tolerance,
            )


class Float(WithTransforms, unittest.TestCase):
    dtype, order, tolerance = "float32", "C", 1e-6


class DoubleByColumns(WithTransforms, unittest.TestCase):
    dtype, order, tolerance = "float64", "F", 1e-13


class Half(OfReals, unittest.TestCase):
    dtype, order, tolerance = "float16", "C", 1e-3


class ShortByColumns(Agreement, unittest.TestCase):
    dtype, order, tolerance = "int16", "F", 0
