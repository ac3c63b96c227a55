// searchSorted: the search itself, and its work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Primitives/Index/Bisect.h"
#include "../../Primitives/Math/KeyOrder.h"

namespace Eigen::internal::gpu {

template <typename T>
struct FindInSorted {
  EIGEN_GPU_HOST_DEVICE DenseIndex operator()(const T& value) const {
    const auto key = order(value);
    return static_cast<DenseIndex>(firstWhere(0, length, [&](Index i) {
      const auto other = order(sorted[i]);
      return after_equals ? other > key : other >= key;
    }));
  }

  const T* sorted;
  Index length;
  KeyOrder<BitsOf<T>> order;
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
  FindInSorted<T> finder(const T* sorted) const { return {sorted, length, keyOrderOf<T>(), after_equals}; }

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
