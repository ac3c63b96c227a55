// The steps of a scan that all its kernels share.
#pragma once

#include "../../Primitives/Thread/Reducers.h"

namespace Eigen::internal::gpu {

template <typename Reducer>
EIGEN_GPU_DEVICE void prepend(typename Reducer::Accumulator earlier, typename Reducer::Accumulator& later,
                              const Reducer& reducer) {
  reducer.merge(earlier, later);
  later = earlier;
}

template <typename Reducer, typename Store>
struct ScanOutput {
  using Scalar = typename Reducer::Result;

  // Takes in one element, and returns the result at its place.
  EIGEN_GPU_DEVICE Scalar advance(typename Reducer::Accumulator& accumulator, const Scalar& value) const {
    auto shown = accumulator;
    reducer.add(accumulator, value, 0);
    // A choice between two objects can put both on the stack, but a user's reducer may not be assignable.
    if constexpr (std::is_copy_assignable_v<typename Reducer::Accumulator>) {
      if (!exclusive) shown = accumulator;
      return reducer.finish(shown, ReducedCount{});
    } else {
      return reducer.finish(exclusive ? shown : accumulator, ReducedCount{});
    }
  }

  // The same, short of finishing the result.
  EIGEN_GPU_DEVICE typename Reducer::Accumulator partAt(typename Reducer::Accumulator& part,
                                                        const Scalar& value) const {
    const auto before = part;
    reducer.add(part, value, 0);
    return exclusive ? before : part;
  }

  template <int N>
  EIGEN_GPU_DEVICE void write(Index at, const Pack<Scalar, N>& values, int count) const {
    count == N ? store.store(at, values) : store.storeFirst(at, values, count);
  }

  Reducer reducer;
  bool exclusive;
  Store store;
};

}  // namespace Eigen::internal::gpu
