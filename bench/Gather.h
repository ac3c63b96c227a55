// The workload that takes every row or column of a matrix once, in a scattered order.
#pragma once

#include "ViewReductions.h"

namespace bench {

// A permutation of the numbers below `count`, since the factor is a larger prime.
struct Scattered {
  __host__ __device__ int operator()(Index i) const { return static_cast<int>(i * Index{2654435761} % count); }
  Index count;
};

template <typename T>
Measurement timeGather(const Workload& w, Harness& harness) {
  const ReducedMatrix m(w);
  if (m.reduced.count > std::numeric_limits<int>::max()) throw Unsupported("the indices are ints");
  const Input<T> input{1, w.size()};
  const Scattered pick{m.reduced.count};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<int> indices(harness.gpu(), pick.count);
  indices.flat().device(harness.gpu()) = indices.flat().nullaryExpr(pick);
  const Buffer<T> y(harness.gpu(), w.size());
  const Pair shape = firstOf<2>(m.shape);
  const auto call = [&] {
    y.as(shape).device(harness.gpu()) = Eigen::contrib::gather(x.as(shape), indices.flat(), m.axes[0]);
  };
  return measure(harness, x.bytes() + indices.bytes(), y, call,
                 [&](Index i) { return input[i + (pick(m.placeOf(i)) - m.placeOf(i)) * m.reduced.strides[0]]; });
}

}  // namespace bench
