// Work after a reduction, done by the thread that finishes each output. It is a loader with the result as a leaf.
#pragma once

#include "../Loaders/Loader.h"
#include "Reducers.h"

namespace Eigen::internal::gpu {

// Coefficient-wise loaders hand their runs on as they are, so the result travels to its leaf inside them.
template <typename T>
struct RunWithResult : StridedRuns<1> {
  T result;
};

template <typename T>
struct ResultLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N>
  EIGEN_GPU_DEVICE T fetch(const RunWithResult<T>& run) const {
    return run.result;
  }
  EIGEN_GPU_DEVICE T get(const T& result, int /*u*/, int /*k*/) const { return result; }
};

template <typename Reducer, typename Epilogue>
struct Followed : Reducer {
  using Result = typename Epilogue::Scalar;
  Epilogue epilogue;
};

template <typename Reducer>
EIGEN_GPU_DEVICE auto finishAt(Index /*output*/, const Reducer& reducer, const typename Reducer::Partial& total,
                               const FoldShape& fold) {
  return reducer.finish(total, fold);
}

template <typename Reducer, typename Epilogue>
EIGEN_GPU_DEVICE auto finishAt(Index output, const Followed<Reducer, Epilogue>& reducer,
                               const typename Reducer::Partial& total, const FoldShape& fold) {
  const RunWithResult<typename Reducer::Result> run{oneRun(output), reducer.finish(total, fold)};
  return reducer.epilogue.get(reducer.epilogue.template fetch<1>(run), 0, 0);
}

}  // namespace Eigen::internal::gpu
