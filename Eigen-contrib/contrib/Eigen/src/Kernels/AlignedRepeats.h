// A broadcast of stretches that are not whole runs, such as a bias of 129 columns, has a seam or a misaligned run in
// nearly every warp's load. A small copy, with each stretch laid end to end a few times, has neither.
#pragma once

#include <numeric>

#include "Elementwise.h"
#include "../Expr/ViewLoader.h"

namespace Eigen::internal::gpu {

template <typename Loader>
Loader withAlignedRepeats(const Loader& loader, Queue& /*queue*/) {
  return loader;
}

template <typename T, int Capacity>
auto withAlignedRepeats(const ViewLoader<DenseLoader<T>, Capacity>& view, Queue& queue) {
  const IndexMap<Capacity>& map = view.map;
  constexpr Index kRun = runLengthFor(sizeof(T));
  if (view.size < kElementsPerThreadToAlignRepeats * queue.limits().residentThreads() || map.count < 2 ||
      map.axes[0].stride != 1 || map.axes[1].stride != 0) {
    return view;
  }
  const Index stretch = map.axes[0].extent.divisor();
  const Index repeats = map.axes[1].extent.divisor();
  const Index copies = kRun / std::gcd(stretch, kRun);
  if (copies == 1 || repeats < copies * kInputPartsPerPartial || (map.count > 2 && repeats % copies != 0)) return view;

  ViewLoader<DenseLoader<T>, Capacity> source{view.operand, {}, view.size / repeats * copies};
  source.map.origin = map.origin;
  source.map.append(stretch, 1);
  source.map.append(copies, 0);
  source.map.appendAxes(map, 2);
  const T* copy = queue.computed().recall(source, [&] { return inMemory(queue, source, source.size); });

  ViewLoader<DenseLoader<T>, Capacity> aligned{{copy, source.size}, {}, view.size};
  aligned.map.append(stretch * copies, 1);
  aligned.map.append(divideUp(repeats, copies), 0);
  aligned.map.append(view.size / repeats / stretch, stretch * copies);
  return aligned;
}

template <typename Result, typename Functor, typename Operand>
auto withAlignedRepeats(const UnaryLoader<Result, Functor, Operand>& unary, Queue& queue) {
  return UnaryLoader<Result, Functor, Operand>{unary.functor, withAlignedRepeats(unary.operand, queue)};
}

}  // namespace Eigen::internal::gpu
