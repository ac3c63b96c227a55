// The workloads that convert a matrix to float and reduce one axis, most of them through a view.
#pragma once

#include "Reductions.h"

namespace bench {

using Pair = Eigen::array<Index, 2>;

struct ReducedMatrix : Reduction {
  explicit ReducedMatrix(const Workload& w) : Reduction(w) {
    if (w.shape.size() != 2 || w.axes.size() != 1) throw Unsupported(w.op + " takes one axis of a matrix");
  }

  Pair ordered(Index along, Index across) const { return axes[0] == 0 ? Pair{along, across} : Pair{across, along}; }

  // Of a flat index, along the reduced axis.
  Index placeOf(Index i) const { return i / reduced.strides[0] % reduced.count; }
};

// With `Transposed` it is transposed first, and the axis is still counted as before that.
template <typename T, bool Transposed>
Measurement timeSumAsFloats(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<float> y(harness.gpu(), m.kept.count);
  const auto call = [&] {
    const auto matrix = x.as(firstOf<2>(m.shape));
    if constexpr (Transposed) {
      y.flat().device(harness.gpu()) =
          matrix.template cast<float>().shuffle(Pair{1, 0}).sum(Eigen::array<Index, 1>{1 - m.axes[0]});
    } else {
      y.flat().device(harness.gpu()) = matrix.template cast<float>().sum(firstOf<1>(m.axes));
    }
  };
  return measure(harness, x.bytes(), y, call,
                 [&](Index line) { return m.sum(line, [&](Index i) { return input[i]; }); });
}

// Reverses three axes and then sums the middle one, so that the result is transposed.
template <typename T>
Measurement timeSumOfReversedAxes(const Workload& w, Harness& harness) {
  if (w.shape.size() != 3 || w.axes != std::vector<Index>{1})
    throw Unsupported(w.op + " takes the middle one of three axes");
  const Reduction r(w);
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<float> y(harness.gpu(), r.kept.count);
  const Pair result{r.shape[2], r.shape[0]};
  const auto call = [&] {
    y.as(result).device(harness.gpu()) = x.as(firstOf<3>(r.shape))
                                             .template cast<float>()
                                             .shuffle(Eigen::array<Index, 3>{2, 1, 0})
                                             .sum(firstOf<1>(r.axes));
  };
  return measure(harness, x.bytes(), y, call, [&](Index at) {
    return r.sum(at % result[1] * result[0] + at / result[1], [&](Index i) { return input[i]; });
  });
}

// Each line is multiplied by one vector, which is broadcast.
template <typename T>
Measurement timeWeightedSum(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  const Input<T> input{1, w.size()};
  const Input<T> weights{2, m.reduced.count};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> v(harness.gpu(), weights);
  const Buffer<float> y(harness.gpu(), m.kept.count);
  const auto call = [&] {
    y.flat().device(harness.gpu()) =
        (x.as(firstOf<2>(m.shape)).template cast<float>() *
         v.as(m.ordered(m.reduced.count, 1)).template cast<float>().broadcast(m.ordered(1, m.kept.count)))
            .sum(firstOf<1>(m.axes));
  };
  const auto term = [&](Index i) { return input[i] * weights[m.placeOf(i)]; };
  return measure(harness, x.bytes() + v.bytes(), y, call, [&](Index line) { return m.sum(line, term); });
}

// Leaves out the first and the last row and column.
template <typename T>
Measurement timeSumOfSlice(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  if (m.reduced.count < 3 || m.kept.count < 3) throw Unsupported("nothing would be left");
  const Pair inside{m.shape[0] - 2, m.shape[1] - 2};
  const Input<T> input{1, w.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<float> y(harness.gpu(), m.kept.count - 2);
  const auto call = [&] {
    y.flat().device(harness.gpu()) =
        x.as(firstOf<2>(m.shape)).template cast<float>().slice(Pair{1, 1}, inside).sum(firstOf<1>(m.axes));
  };
  const auto term = [&](Index i) { return m.placeOf(i) == 0 || m.placeOf(i) == m.reduced.count - 1 ? 0 : input[i]; };
  return measure(harness, sizeof(T) * static_cast<std::size_t>(inside[0] * inside[1]), y, call,
                 [&](Index line) { return m.sum(line + 1, term); });
}

}  // namespace bench
