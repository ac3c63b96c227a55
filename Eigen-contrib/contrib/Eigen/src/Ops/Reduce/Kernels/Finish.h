// Work after a reduction, done by the thread that finishes each output. It is a loader with the result as a leaf.
#pragma once

#include "../../../Expr/Epilogue.h"
#include "../../../Primitives/Thread/Reducers.h"

namespace Eigen::internal::gpu {

template <typename Reducer, typename Epilogue>
struct Followed : Reducer {
  using Result = typename Epilogue::Scalar;
  Epilogue epilogue;
};

template <typename Reducer>
const Reducer& withoutEpilogue(const Reducer& reducer) {
  return reducer;
}

template <typename Reducer, typename Epilogue>
const Reducer& withoutEpilogue(const Followed<Reducer, Epilogue>& reducer) {
  return reducer;
}

template <typename Reducer>
EIGEN_GPU_DEVICE auto finishAt(Index /*output*/, const Reducer& reducer, const typename Reducer::Partial& total,
                               const FoldShape& fold) {
  return reducer.finish(total, fold);
}

template <typename Reducer, typename Epilogue>
EIGEN_GPU_DEVICE auto finishAt(Index output, const Followed<Reducer, Epilogue>& reducer,
                               const typename Reducer::Partial& total, const FoldShape& fold) {
  const RunWithValues<typename Reducer::Result, 1> run{oneRun(output), {{reducer.finish(total, fold)}}};
  return reducer.epilogue.get(reducer.epilogue.template fetch<1>(run), 0, 0);
}

}  // namespace Eigen::internal::gpu
