// searchSorted: the search itself, and its work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen::internal::gpu {

template <typename T>
struct FindInSorted {
  EIGEN_GPU_HOST_DEVICE DenseIndex operator()(const T& value) const {
    return length == 0 ? 0 : static_cast<DenseIndex>(placesOf(Pack<T, 1>{{value}}, sorted, length)[0]);
  }

  // In a list that is not empty. Every search takes the same steps, so the threads of a warp stay together.
  template <int U, typename List, typename Place>
  EIGEN_GPU_HOST_DEVICE Pack<Place, U> placesOf(const Pack<T, U>& values, List& list, Place count) const {
    Pack<Place, U> places{};
    const auto advance = [&](Place distance, Place step, const auto& precedes) {
      forEachConstant<U>([&](int u) {
        if (precedes(static_cast<Compared<T>>(list[places[u] + distance]), static_cast<Compared<T>>(values[u])))
          places[u] += step;
      });
    };
    const auto search = [&](const auto& precedes) {
      EIGEN_GPU_NO_UNROLL
      for (Place left = count; left > 1; left -= left >> 1) advance(left >> 1, left >> 1, precedes);
      advance(0, 1, precedes);
    };
    // NaN comes after all.
    if (after_equals) {
      search([](auto other, auto wanted) { return other <= wanted || wanted != wanted; });
    } else {
      search([](auto other, auto wanted) { return !(other >= wanted) && other == other; });
    }
    return places;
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
