// How far apart a loader reads the same memory again, as a broadcast does.
#pragma once

#include "MapLoader.h"
#include "ViewLoader.h"

namespace Eigen::internal::gpu {

// In elements; zero if it does not, or cannot tell.
template <typename Loader>
Index repeatDistance(const Loader& /*loader*/) {
  return 0;
}

// Only if what repeats is as large as the distance.
template <typename Operand, int Capacity>
Index repeatDistance(const ViewLoader<Operand, Capacity>& view) {
  Index distance = 1;
  for (int axis = 0; axis < view.map.count; distance *= view.map.axes[axis++].extent.divisor()) {
    if (view.map.axes[axis].stride == 0) return Operand::kStreams > 0 ? distance : 0;
  }
  return 0;
}

template <typename Result, typename Functor, typename Operand>
Index repeatDistance(const UnaryLoader<Result, Functor, Operand>& loader) {
  return repeatDistance(loader.operand);
}

template <typename Result, typename Functor, typename Left, typename Right>
Index repeatDistance(const BinaryLoader<Result, Functor, Left, Right>& loader) {
  return larger(repeatDistance(loader.left), repeatDistance(loader.right));
}

}  // namespace Eigen::internal::gpu
