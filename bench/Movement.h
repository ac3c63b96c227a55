// The workloads that only move elements. They take tensors of rank 4, and the axes say where they act.
#pragma once

#include "Data.h"

namespace bench {

using Coordinates = Eigen::array<Index, 4>;

inline bool actsOn(const Workload& w, Index axis) { return std::count(w.axes.begin(), w.axes.end(), axis) != 0; }

// A row-major shape of rank 4.
struct Box {
  explicit Box(const Workload& w) {
    if (w.shape.size() != 4) throw Unsupported("the benchmark runs " + w.op + " at rank 4");
    std::copy(w.shape.begin(), w.shape.end(), &shape[0]);
  }

  Index size() const { return shape[0] * shape[1] * shape[2] * shape[3]; }

  Coordinates coordinatesOf(Index i) const {
    Coordinates at{};
    for (int axis = 3; axis >= 0; i /= shape[axis--]) at[axis] = i % shape[axis];
    return at;
  }

  // Negative outside the box.
  Index indexOf(const Coordinates& at) const {
    Index index = 0;
    for (int axis = 0; axis < 4; ++axis) {
      if (at[axis] < 0 || at[axis] >= shape[axis]) return -1;
      index = index * shape[axis] + at[axis];
    }
    return index;
  }

  Coordinates shape{};
};

// The result has `margin` more elements at both ends of the workload's axes, which `expression(x)` fills with zeros.
template <typename T, typename Expression>
Measurement timeMargins(const Workload& w, Harness& harness, Index margin, const Expression& expression) {
  const Box in(w);
  Box out = in;
  for (const Index axis : w.axes) out.shape[axis] += 2 * margin;
  if (*std::min_element(&out.shape[0], &out.shape[0] + 4) < 1) throw Unsupported("nothing would be left");
  const Input<T> input{1, in.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> y(harness.gpu(), out.size());
  const auto expected = [&](Index i) {
    Coordinates at = out.coordinatesOf(i);
    for (const Index axis : w.axes) at[axis] -= margin;
    return in.indexOf(at) < 0 ? 0 : input[in.indexOf(at)];
  };
  return measure(
      harness, std::min(x.bytes(), y.bytes()), y,
      [&] { y.as(out.shape).device(harness.gpu()) = expression(x.as(in.shape), out.shape); }, expected);
}

// Takes one element off both ends of the axes.
template <typename T>
Measurement timeSlice(const Workload& w, Harness& harness) {
  Coordinates offsets{};
  for (Index axis = 0; axis < 4; ++axis) offsets[axis] = actsOn(w, axis) ? 1 : 0;
  return timeMargins<T>(w, harness, -1,
                        [&](const auto& x, const Coordinates& shape) { return x.slice(offsets, shape); });
}

// Adds one.
template <typename T>
Measurement timePad(const Workload& w, Harness& harness) {
  Eigen::array<Eigen::IndexPair<Index>, 4> pairs;
  for (Index axis = 0; axis < 4; ++axis) pairs[axis].first = pairs[axis].second = actsOn(w, axis) ? 1 : 0;
  return timeMargins<T>(w, harness, 1, [&](const auto& x, const Coordinates& /*shape*/) { return x.pad(pairs); });
}

// Joins two tensors of the shape.
template <typename T>
Measurement timeConcatenate(const Workload& w, Harness& harness) {
  if (w.axes.size() != 1) throw Unsupported("concat takes one axis");
  const Index axis = w.axes[0];
  const Box in(w);
  Box out = in;
  out.shape[axis] *= 2;
  const Input<T> first{1, in.size()};
  const Input<T> second{2, in.size()};
  const Buffer<T> a(harness.gpu(), first);
  const Buffer<T> b(harness.gpu(), second);
  const Buffer<T> y(harness.gpu(), out.size());
  const auto left = a.as(in.shape);
  const auto expected = [&](Index i) {
    Coordinates at = out.coordinatesOf(i);
    const Input<T>& source = at[axis] < in.shape[axis] ? first : second;
    at[axis] %= in.shape[axis];
    return source[in.indexOf(at)];
  };
  return measure(
      harness, y.bytes(), y, [&] { y.as(out.shape).device(harness.gpu()) = left.concatenate(b.as(in.shape), axis); },
      expected);
}

// The 3 x 3 patches round each pixel of images whose channels come last.
template <typename T>
Measurement timeImagePatches(const Workload& w, Harness& harness) {
  const Box in(w);
  const Index channels = in.shape[3];
  const Eigen::array<Index, 5> shape{in.shape[0], in.shape[1] * in.shape[2], 3, 3, channels};
  const Input<T> input{1, in.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> y(harness.gpu(), 9 * in.size());
  const auto expected = [&](Index i) {
    const Index tap = i / channels % 9;
    Coordinates at = in.coordinatesOf(i / (9 * channels) * channels + i % channels);
    at[1] += tap / 3 - 1;
    at[2] += tap % 3 - 1;
    return in.indexOf(at) < 0 ? 0 : input[in.indexOf(at)];
  };
  return measure(
      harness, x.bytes(), y, [&] { y.as(shape).device(harness.gpu()) = x.as(in.shape).extract_image_patches(3, 3); },
      expected);
}

}  // namespace bench
