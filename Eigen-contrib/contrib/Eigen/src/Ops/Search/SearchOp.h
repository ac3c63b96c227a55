// searchSorted: the search itself, and its work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen::internal::gpu {

template <typename T>
struct FindInSorted {
  // Every search takes the same steps, so the threads of a warp stay together. NaN comes after all.
  EIGEN_GPU_HOST_DEVICE DenseIndex operator()(const T& value) const {
    const auto wanted = static_cast<Compared<T>>(value);
    if (length == 0) return 0;
    if (wanted != wanted)
      return after_equals ? static_cast<DenseIndex>(length) : countWhile([](auto other) { return other == other; });
    return after_equals ? countWhile([&](auto other) { return other <= wanted; })
                        : countWhile([&](auto other) { return other < wanted; });
  }

  template <typename Holds>
  EIGEN_GPU_HOST_DEVICE DenseIndex countWhile(const Holds& holds) const {
    const T* first = sorted;
    EIGEN_GPU_NO_UNROLL
    for (Index left = length; left > 1; left -= left >> 1) {
      if (holds(static_cast<Compared<T>>(first[left >> 1]))) first += left >> 1;
    }
    return static_cast<DenseIndex>(first - sorted + (holds(static_cast<Compared<T>>(*first)) ? 1 : 0));
  }

  const T* sorted;
  Index length;
  bool after_equals;
};

// Its operands are the values, and then the sorted tensor.
template <typename T, int Rank>
struct SearchSortedOp {
  static_assert(kHasKeys<T>, "searchSorted() takes real numbers.");
  using Scalar = DenseIndex;
  static constexpr int kRank = Rank;

  Shape<Rank> measure(ShapeCheck& /*check*/, bool /*row_major*/, const Shape<Rank>& values, const Shape<1>& sorted) {
    length = sorted[0];
    return values;
  }

  auto fields() const { return referencesTo(after_equals, length); }
  FindInSorted<T> finder(const T* sorted) const { return {sorted, length, after_equals}; }

  template <typename Values, typename Sorted>
  void onCpu(Scalar* output, Index size, const Values& values, const Sorted& sorted) const {
    const auto wanted = coefficientsOf<T>(values);
    const auto among = coefficientsOf<T>(sorted);
    std::transform(wanted.get(), wanted.get() + size, output, finder(among.get()));
  }

  bool after_equals;
  Index length = 0;
};

}  // namespace Eigen::internal::gpu
