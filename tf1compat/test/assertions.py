"""The assertions that `tf.test.TestCase` adds for arrays, errors and messages."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from absl.testing import absltest

import tf1compat

tf: Any = tf1compat


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, tf.Tensor | tf.Variable)


def _as_mapping(value: Any) -> Any:
    return value._asdict() if hasattr(value, "_asdict") else value


class Assertions(absltest.TestCase):
    """absl's assertions and TensorFlow's. Any argument may be a tensor, which is evaluated."""

    assertRaisesRegexp = absltest.TestCase.assertRaisesRegex
    assertItemsEqual = absltest.TestCase.assertCountEqual

    def evaluate(self, tensors: Any) -> Any:
        """Return the values of a structure of tensors."""
        return tf.get_default_session().run(tensors)

    def _array(self, value: Any) -> np.ndarray:
        if _is_symbolic(value):
            value = self.evaluate(value)
        if hasattr(value, "row_splits"):
            value = (self.evaluate(value) if hasattr(value, "components") else value).to_list()
        if isinstance(value, list | tuple):
            value = [self._array(v) if _is_symbolic(v) or isinstance(v, list | tuple) else v for v in value]
        try:
            return np.asarray(value)
        except ValueError:  # ragged
            return np.fromiter(value, object)

    def _pair(self, a: Any, b: Any, msg: Any) -> tuple[np.ndarray, np.ndarray]:
        a, b = self._array(a), self._array(b)
        self.assertEqual(a.shape, b.shape, f"The shapes differ. {msg or ''}")
        return a, b

    def assertAllClose(self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: Any = None) -> None:
        """Check that two arrays, or two nests of them, have the same shapes and close values."""
        a, b = _as_mapping(a), _as_mapping(b)
        if isinstance(a, Mapping) != isinstance(b, Mapping):
            raise ValueError(f"only one of {type(a).__name__} and {type(b).__name__} has keys")
        if isinstance(a, Mapping):
            self.assertCountEqual(a, b, f"The keys differ. {msg or ''}")
            parts = {key: (a[key], b[key]) for key in a}
        else:
            a, b = self._pair(a, b, msg)
            if not (a.ndim and object in (a.dtype, b.dtype)):
                a, b = (x.astype(np.result_type(x.dtype, np.float32)) for x in (a, b))
                np.testing.assert_allclose(a, b, rtol, atol, err_msg=msg or "")
                return
            parts = dict(enumerate(zip(a, b)))
        for key, (left, right) in parts.items():
            self.assertAllClose(left, right, rtol, atol, f"{msg or ''}[{key!r}]")

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-6,
        atol: float = 1e-6,
        float_rtol: float = 1e-6,
        float_atol: float = 1e-6,
        half_rtol: float = 1e-3,
        half_atol: float = 1e-3,
        bfloat16_rtol: float = 1e-2,
        bfloat16_atol: float = 1e-2,
        msg: Any = None,
    ) -> None:
        """Check closeness within the tolerance of the coarser dtype."""
        a, b = self._pair(a, b, msg)
        single = float_rtol, float_atol
        by_dtype = {"float32": single, "complex64": single, "float16": (half_rtol, half_atol)}
        by_dtype["bfloat16"] = bfloat16_rtol, bfloat16_atol
        rtols, atols = zip((rtol, atol), *(by_dtype.get(x.dtype.name, (0, 0)) for x in (a, b)))
        self.assertAllClose(a, b, max(rtols), max(atols), msg)

    def assertNotAllClose(self, a: Any, b: Any, **kwargs: Any) -> None:
        """Check that `assertAllClose` would fail."""
        with self.assertRaises(AssertionError, msg="All the values are close."):
            self.assertAllClose(a, b, **kwargs)

    def assertAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """Check that two arrays have the same shape and values; NaN equals NaN."""
        a, b = self._pair(a, b, msg)
        if "S" in a.dtype.kind + b.dtype.kind:  # NumPy 2 won't compare bytes with text
            a, b = a.astype(object), b.astype(object)
        if any(isinstance(element, np.ndarray) for element in (a.flat if a.dtype == object else ())):
            for left, right in zip(a.flat, b.flat):
                self.assertAllEqual(left, right, msg)
        else:
            np.testing.assert_array_equal(a, b, msg or "")

    def assertNotAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """Check that `assertAllEqual` would fail."""
        with self.assertRaises(AssertionError, msg=f"All the values are equal. {msg or ''}"):
            self.assertAllEqual(a, b)

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        """Check that every element is above the target."""
        self.assertGreater(self._array(a).min(), comparison_target)

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        """Check that no element is below the target."""
        self.assertGreaterEqual(self._array(a).min(), comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        """Check that every element is below the target."""
        self.assertLess(self._array(a).max(), comparison_target)

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        """Check that no element is above the target."""
        self.assertLessEqual(self._array(a).max(), comparison_target)

    def assertAllInRange(
        self,
        target: Any,
        lower_bound: Any,
        upper_bound: Any,
        open_lower_bound: bool = False,
        open_upper_bound: bool = False,
    ) -> None:
        """Check that every element lies between the bounds."""
        values = self._array(target)
        above = values > lower_bound if open_lower_bound else values >= lower_bound
        below = values < upper_bound if open_upper_bound else values <= upper_bound
        if not np.all(above & below):
            self.fail(f"{values[~(above & below)]} not between {lower_bound} and {upper_bound}")

    def assertAllInSet(self, target: Any, expected_set: Any) -> None:
        """Check that every element is one of those expected."""
        if (others := np.setdiff1d(self._array(target), list(expected_set))).size:
            self.fail(f"{others} not in {expected_set}")

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        """Check an array's dtype."""
        self.assertEqual(self._array(target).dtype, getattr(expected_dtype, "as_numpy_dtype", expected_dtype))

    def assertNear(self, f1: Any, f2: Any, err: float, msg: Any = None) -> None:
        """Check that two numbers differ by at most `err`."""
        self.assertTrue(f1 == f2 or abs(f1 - f2) <= err, f"{f1} is not within {err} of {f2}. {msg or ''}")

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: Any = None) -> None:
        """Check `assertNear` along two sequences."""
        self.assertEqual(len(farray1), len(farray2), msg)
        for f1, f2 in zip(farray1, farray2):
            self.assertNear(float(np.squeeze(f1)), float(np.squeeze(f2)), err, msg)

    def assertNDArrayNear(self, ndarray1: Any, ndarray2: Any, err: float, msg: Any = None) -> None:
        """Check that the norm of the difference is below `err`."""
        self.assertLess(np.linalg.norm(self._array(ndarray1) - self._array(ndarray2)), err, msg)

    def assertShapeEqual(self, np_array: Any, tf_tensor: Any, msg: Any = None) -> None:
        """Check that a tensor's static shape is an array's."""
        if not isinstance(np_array, np.ndarray | np.generic) or not isinstance(tf_tensor, tf.Tensor):
            raise TypeError("assertShapeEqual takes a NumPy array and then a tensor")
        self.assertEqual(list(np_array.shape), tf_tensor.shape.as_list(), msg)

    def assertDeviceEqual(self, device1: Any, device2: Any, msg: Any = None) -> None:
        """Check that two spellings name one device."""
        names = [d if isinstance(d, tf.DeviceSpec) else tf.DeviceSpec.from_string(d or "") for d in (device1, device2)]
        self.assertEqual(names[0].to_string(), names[1].to_string(), msg)

    def assertProtoEquals(self, expected_message_maybe_ascii: Any, message: Any, msg: Any = None) -> None:
        """Check a message against another, or against one in text form."""
        from google.protobuf import text_format

        expected = expected_message_maybe_ascii
        if isinstance(expected, str | bytes):
            expected = text_format.Merge(expected, type(message)())
        self.assertIsInstance(expected, type(message), msg)
        self.assertMultiLineEqual(text_format.MessageToString(expected), text_format.MessageToString(message), msg)

    def assertProtoEqualsVersion(
        self, expected: str, actual: Any, producer: int = 134, min_consumer: int = 0, msg: Any = None
    ) -> None:
        """Check a GraphDef against text that leaves its versions out."""
        versions = f"versions {{ producer: {producer} min_consumer: {min_consumer} }}"
        self.assertProtoEquals(f"{versions}\n{expected}", actual, msg)

    @contextlib.contextmanager
    def assertRaisesWithPredicateMatch(  # type: ignore[override]
        self, exception_type: Any, expected_err_re_or_predicate: Any
    ) -> Iterator[None]:
        """Check that a block raises an error whose text matches a pattern, or that a function accepts."""
        with self.assertRaises(exception_type) as caught:
            yield
        error, expected = caught.exception, expected_err_re_or_predicate
        if not (expected(error) if callable(expected) else re.search(expected, str(error))):
            self.fail(f"{error!r} doesn't match {expected!r}")

    def assertRaisesOpError(self, expected_err_re_or_predicate: Any) -> Any:
        """Check that a block raises a matching OpError."""
        return self.assertRaisesWithPredicateMatch(tf.errors.OpError, expected_err_re_or_predicate)
