// The workloads that reduce one axis of a matrix through a view. Their elements are converted to float beneath it.
#pragma once

#include "Data.h"

namespace bench {

using Pair = Eigen::array<Index, 2>;

struct ReducedMatrix {
  explicit ReducedMatrix(const Workload& w) {
    if (w.shape.size() != 2 || w.axes.size() != 1) throw Unsupported(w.op + " takes one axis of a matrix");
    shape = {w.shape[0], w.shape[1]};
    axis = w.axes[0];
  }

  Index length() const { return shape[axis]; }
  Index lines() const { return shape[1 - axis]; }
  Pair ordered(Index along, Index across) const { return axis == 0 ? Pair{along, across} : Pair{across, along}; }

  Index indexOf(Index along, Index line) const {
    const Pair at = ordered(along, line);
    return at[0] * shape[1] + at[1];
  }

  Pair shape{};
  Index axis = 0;
};

// Each line is multiplied by one vector, which is broadcast.
template <typename T>
Measurement timeWeightedSum(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  const Input<T> input{1, w.size()};
  const Input<T> weights{2, m.length()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> v(harness.gpu(), weights);
  const Buffer<float> y(harness.gpu(), m.lines());
  const auto call = [&] {
    y.flat().device(harness.gpu()) =
        (x.as(m.shape).template cast<float>() *
         v.as(m.ordered(m.length(), 1)).template cast<float>().broadcast(m.ordered(1, m.lines())))
            .sum(Eigen::array<Index, 1>{m.axis});
  };
  return measure(harness, x.bytes() + v.bytes(), y, call, [&](Index line) {
    double total = 0;
    for (Index i = 0; i < m.length(); ++i) total += input[m.indexOf(i, line)] * weights[i];
    return total;
  });
}

// Leaves out the first and the last row and column.
template <typename T>
Measurement timeSumOfSlice(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  if (m.length() < 3 || m.lines() < 3) throw Unsupported("nothing would be left");
  const Pair inside{m.shape[0] - 2, m.shape[1] - 2};
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<float> y(harness.gpu(), m.lines() - 2);
  const auto call = [&] {
    y.flat().device(harness.gpu()) =
        x.as(m.shape).template cast<float>().slice(Pair{1, 1}, inside).sum(Eigen::array<Index, 1>{m.axis});
  };
  return measure(harness, sizeof(T) * static_cast<std::size_t>(inside[0] * inside[1]), y, call, [&](Index line) {
    double total = 0;
    for (Index i = 1; i + 1 < m.length(); ++i) total += input[m.indexOf(i, line + 1)];
    return total;
  });
}

}  // namespace bench
